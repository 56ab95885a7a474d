import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createHooks, deny, openHooks } from "hookplane";
import { compare, duration, quick, result } from "./harness.mjs";

const folder = mkdtempSync(join(tmpdir(), "hookplane-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

function withLimit(hooks) {
  hooks.guard("tool_start", { name: "limit" }, (_, { state, session }) => {
    state.set("seen", (state.get("seen") ?? 0) + 1);
    if (session.count("step") > 1e9) return deny("Enough");
  });
  return hooks;
}

/** One run of `count` calls. */
const calls = (hooks, sessionId, count) =>
  hooks.run({ sessionId }, async (run) => {
    for (let n = 0; n < count; n++) assert.equal((await run.tool({ tool: "step", args: { n } }, () => n)).status, "ok");
  });

for (const [where, rounds, hooks] of [
  ["in memory", 300, createHooks()],
  ["with the store", 30, await openHooks({ policy: false, store: join(folder, "long.db") })],
]) {
  const young = Array.from({ length: quick ? 3 : 2 * rounds }, (_, at) => `young-${at}`);
  withLimit(hooks);
  await calls(hooks, "old", quick ? 200 : 10_000);
  for (const id of young) await calls(hooks, id, 100);
  const ms = await compare(
    { old: () => calls(hooks, "old", 20), young: () => calls(hooks, young.pop(), 20) },
    { rounds },
  );
  const detail = `${duration(ms.old / 20)} against ${duration(ms.young / 20)}`;
  result({
    work: `the 10,000th call of a session, ${where}`,
    beside: "the 100th",
    value: ms.old / ms.young,
    atMost: 1.5,
    detail,
  });
  await hooks.close();
}

const hooks = withLimit(createHooks());
hooks.observe("*", { name: "reader" }, () => {});
async function heapAfter(from, to) {
  for (let n = from; n < to; n++) {
    const controller = new AbortController();
    const run = hooks.run({ sessionId: `session-${n}`, signal: controller.signal }, async (run) => {
      await run.tool({ tool: "step" }, () => n % 10 || controller.abort());
      await run.stop({});
    });
    await run.catch((error) => assert.equal(error.name, "AbortError"));
  }
  await hooks.flush();
  globalThis.gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}
const [few, many] = quick ? [100, 1000] : [10_000, 100_000];
const [early, late] = [await heapAfter(0, few), await heapAfter(few, many)];
result({
  work: "heap after 100,000 runs, each in a new session, a tenth aborted",
  beside: "after 10,000",
  value: late / early,
  atMost: 1.1,
  detail: `${late.toFixed(1)} MB against ${early.toFixed(1)} MB`,
});
