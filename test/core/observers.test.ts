import { createHooks, deny } from "hookplane";
import { expect, it } from "vitest";
import { callTool, collect, never, newStorePath, sleep, stored, watch, watched } from "../support/engine.js";
import { root, runProcess } from "../support/environment.js";

it("lets a throwing observer harm neither the run nor the next observer, and records it", async () => {
  const told: string[] = [];
  const hooks = await stored({ onHookError: (error) => told.push(error.message) });
  hooks.observe("*", { name: "broken" }, () => Promise.reject(new Error("boom")));
  const { records } = watch(hooks);
  expect((await callTool(hooks)).status).toBe("ok");
  await hooks.flush();
  expect(records).toHaveLength(6);
  expect(told).toEqual(Array(6).fill("boom"));
  expect(await collect(hooks.records({ type: "hook_error" }))).toHaveLength(6);
});

it("does not wait for an observer, which gets its records in order and cannot decide or write", async () => {
  const { hooks, failures } = watched();
  const seen: string[] = [];
  let release = () => {};
  const gate = new Promise<void>((resolve) => {
    release = resolve;
  });
  hooks.observe(["tool_start", "tool_end"], { name: "slow" }, async (record) => {
    await gate;
    seen.push(record.type);
    return deny("ignored");
  });
  hooks.observe("run_end", { name: "writer" }, (_, ctx) => ctx.state.set("x", 1));
  expect((await callTool(hooks)).status).toBe("ok");
  release();
  await hooks.flush();
  expect(seen).toEqual(["tool_start", "tool_end"]);
  expect(failures).toMatchObject([{ hook: "writer", error: { code: "read_only" } }]);
});

it("captures a payload before the agent goes on", async () => {
  const { hooks, of } = watched();
  const result = { n: 1 };
  await hooks.run({}, async (run) => {
    await run.tool({ tool: "t" }, () => result);
    result.n = 2;
  });
  expect((await of("tool_end"))[0].result).toEqual({ n: 1 });
});

it("drops new records when its queue is full, and reports the gap", async () => {
  const { hooks, failures } = watched();
  const seen: unknown[] = [];
  hooks.observe("tool_start", { name: "small", maxQueue: 4 }, (record) => sleep(5, seen.push(record.args.n)));
  await hooks.run({}, async (run) => {
    for (let n = 0; n < 20; n++) await run.tool({ tool: "t", args: { n } }, () => 0);
  });
  await hooks.flush();
  expect(seen).toEqual([0, 1, 2, 3, 4]);
  expect(failures).toMatchObject([{ error: { code: "observer_gap", message: expect.stringContaining("15 records") } }]);
});

it("goes on to the next record after a timeout", async () => {
  const { hooks, failures } = watched();
  hooks.observe("*", { name: "stuck", timeoutMs: 5 }, never);
  await callTool(hooks);
  await hooks.flush();
  expect(failures.map(({ error }) => error.code)).toEqual(Array(6).fill("timeout"));
});

it("streams records live without a store, and from a cursor with one", async () => {
  const memory = createHooks();
  const live = collect(memory.records({ type: "tool_end" }));
  await callTool(memory, "a");
  await memory.close();
  expect(await live).toMatchObject([{ tool: "a", cursor: 1 }]);

  const hooks = await stored();
  await callTool(hooks, "a");
  const after = (await collect(hooks.records())).at(-1).cursor;
  const following = hooks.records({ after, type: "tool_start", follow: true });
  const next = following.next();
  await callTool(hooks, "b");
  expect((await next).value).toMatchObject({ tool: "b" });
  await following.return?.();
});

it("keeps the process alive for a pending decision, and not for a stuck observer", async () => {
  const script = `
    import { createHooks } from "hookplane";
    const hooks = createHooks({ onHookError() {} });
    hooks.observe("*", { name: "stuck", timeoutMs: 600000 }, () => new Promise(() => {}));
    hooks.guard("tool_start", { name: "hangs", timeoutMs: 50 }, () => new Promise(() => {}));
    hooks.run({}, (run) => run.tool({ tool: "t" }, () => 1)).then((call) => console.log(call.status));`;
  const done = await runProcess(process.execPath, ["--input-type=module", "-e", script], { cwd: root });
  expect(done).toEqual({ code: 0, stdout: "denied\n", stderr: "" });
});

it("flushes what has happened so far, however much comes after", async () => {
  const hooks = createHooks();
  let seen = 0;
  hooks.observe("run_end", { name: "feeds-itself" }, () =>
    sleep(1).then(() => hooks.run({}, () => seen++).catch(() => {})),
  );
  await hooks.run({}, () => {});
  await hooks.flush();
  await hooks.close();
  expect(seen).toBeLessThan(5);
});

it("ends the runs in flight when it closes, and runs nothing unrecorded", async () => {
  const store = newStorePath();
  const hooks = await stored({ store });
  await hooks.fork().close();
  const run = hooks.run({}, async (run) => {
    await run.tool({ tool: "first" }, () => hooks.close());
    await run.tool({ tool: "second" }, () => expect.unreachable());
  });
  await expect(run).rejects.toMatchObject({ code: "closed" });
  const ends = (await collect((await stored({ store })).records())).filter((record) => record.status);
  expect(ends.map((end) => end.status)).toEqual(["aborted", "aborted", "aborted"]);
});
