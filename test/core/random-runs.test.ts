import fc from "fast-check";
import { allow, ask, block, createHooks, deny, type Hooks, inject, respond, rewrite } from "hookplane";
import { expect, it } from "vitest";
import { never, sleep, stored, watch } from "../support/engine.js";

const behaviours: Record<string, (ctx: any) => unknown> = {
  nothing() {},
  allow,
  counts: (ctx) => ctx.state.set("n", (ctx.state.get("n") ?? 0) + ctx.session.count()),
  deny: () => deny("no"),
  halt: () => deny("no", { halt: true }),
  ask: () => ask("sure?"),
  block: () => block("again"),
  inject: () => inject("more"),
  rewrite: () => rewrite({ args: { changed: true } }),
  respond: () => respond({ result: "canned" }),
  junk: () => "yes",
  throws() {
    throw undefined;
  },
  hangs: never,
};
const harmless = ["nothing", "allow", "counts"];
const events = ["run_start", "agent_start", "llm_start", "llm_end", "tool_start", "tool_end", "handoff", "stop"];

const hook = fc.record({
  kind: fc.constantFrom("guard", "transform", "observe"),
  event: fc.oneof(fc.constant("tool_start"), fc.constantFrom(...events)),
  behaviour: fc.oneof(fc.constantFrom(...harmless), fc.constantFrom(...Object.keys(behaviours))),
  slow: fc.boolean(),
  shadow: fc.constantFrom(false, false, true),
});
const action = fc.constantFrom(
  "tool",
  "tool",
  "failing tool",
  "model",
  "failing model",
  "handoff",
  "nested",
  "stop",
  "abort",
);
const plan = fc.array(
  fc.record({ actions: fc.array(action, { maxLength: 3 }), awaited: fc.constantFrom(true, true, false) }),
  {
    maxLength: 4,
  },
);

/** Whether this hook, which answers the same every time, must keep its event's action from happening. */
function forbids({ kind, behaviour, shadow, event }: any) {
  if (kind === "observe" || shadow || harmless.includes(behaviour)) return false;
  const permitted = event === "tool_start" ? ["rewrite"] : event === "handoff" ? [] : ["inject"];
  return !(kind === "transform" && permitted.includes(behaviour));
}

async function play(hooks: Hooks, specs: any[], steps: any[]) {
  const { records } = watch(hooks);
  for (const [at, { kind, event, behaviour, slow, shadow }] of specs.entries()) {
    const act = (_: unknown, ctx: any) =>
      slow ? sleep(1).then(() => behaviours[behaviour]!(ctx)) : behaviours[behaviour]!(ctx);
    (hooks as any)[kind](event, { name: `hook-${at}`, shadow, timeoutMs: 8 }, act);
  }
  const happened = new Set<string>();
  const loose: Promise<unknown>[] = [];
  const controller = new AbortController();
  const body = (event: string, fails: boolean) => async () => {
    happened.add(event);
    await sleep(1);
    if (fails) throw new Error("boom");
    return {};
  };
  const act = async (run: any, name: string): Promise<unknown> => {
    if (name.endsWith("tool")) return run.tool({ tool: "t" }, body("tool_start", name !== "tool"));
    if (name.endsWith("model")) return run.llm({ model: "m" }, body("llm_start", name !== "model"));
    if (name === "handoff") return (await run.handoff({ to: "next" })).status === "ok" && happened.add("handoff");
    if (name === "nested") return run.agent({ agent: "inner" }, (inner: any) => act(inner, "tool"));
    return name === "stop" ? run.stop({}) : controller.abort();
  };
  await hooks
    .run({ signal: controller.signal }, async (run) => {
      happened.add("run_start").add("agent_start");
      for (const { actions, awaited } of steps) {
        loose.push(Promise.allSettled(actions.map((name: string) => act(run, name))));
        if (awaited) await loose.at(-1);
      }
    })
    .catch(() => {});
  await Promise.all(loose);
  await hooks.close();

  for (const spec of specs) if (forbids(spec)) expect(happened).not.toContain(spec.event);
  const spans = (suffix: string) =>
    records.filter((r) => r.type.endsWith(suffix)).map((r) => r.type.split("_")[0] + r.spanId);
  expect(spans("_end").sort()).toEqual(spans("_start").sort());
  expect(new Set(spans("_start")).size).toBe(spans("_start").length);
  expect(records.at(-1).type).toBe("run_end");
}

const options = { askTimeoutMs: 2, onAsk() {}, onHookError() {} };

// Vitest fails the file on an unhandled rejection.
it.each([
  ["in memory", 600, async () => createHooks(options)],
  ["with a store", 80, () => stored(options)],
])("never lets a refused action happen or leaves a start without one end, %s", async (_, numRuns, open) => {
  const property = fc.asyncProperty(fc.array(hook, { maxLength: 4 }), plan, async (specs, steps) =>
    play(await open(), specs, steps),
  );
  await fc.assert(property, { seed: Number(process.env.SEED ?? 2), numRuns });
});
