import { AgentTool, type BaseAgent, type Context, FunctionTool, InMemoryRunner, node, Workflow } from "@google/adk";
import { createHooks, deny } from "hookplane";
import { withHooks } from "hookplane/adk";
import { expect, test, vi } from "vitest";
import { calling } from "../support/scripted.js";
import { callRefund, send, stage } from "./support.js";

const ways: Record<string, (agent: BaseAgent, toolContext: Context) => Promise<unknown>> = {
  "an AgentTool that it calls": (agent, toolContext) =>
    new AgentTool({ agent }).runAsync({ args: { request: "Go." }, toolContext }),
  "a bare runner": (agent) => send(new InMemoryRunner({ agent })),
  "a runner with other hooks": (agent) => send(withHooks(new InMemoryRunner({ agent }), createHooks())),
};

test.each(Object.keys(ways))("an agent that a tool runs through %s is guarded", async (way) => {
  const s = await stage([calling("delegate"), callRefund, "Refused.", "Done."], (hooks) =>
    hooks.guard("tool_start", { name: "no", tool: "refund" }, () => deny("No.")),
  );
  const execute = (_: unknown, context?: Context) => ways[way]!(s.agent("clerk"), context!);
  const agent = s.agent("support", { tools: [new FunctionTool({ name: "delegate", description: "Asks.", execute })] });
  expect(await send(withHooks(new InMemoryRunner({ agent }), s.hooks))).toEqual(["Done."]);
  expect([s.refunds, await s.agents()]).toEqual([[], [" > support ok", " > clerk ok"]]);
  expect([s.probe.of("llm_end").length, s.probe.of("run_end").length]).toEqual([4, 1]);
});

test("the tool node of a workflow that a tool runs through a bare runner is guarded", async () => {
  const s = await stage([calling("delegate"), "Done."], (hooks) =>
    hooks.guard("tool_start", { name: "no", tool: "refund" }, () => deny("No.")),
  );
  const amount = node(() => ({ amount: 500 }), { name: "amount" });
  const flow = new Workflow({ name: "flow", edges: [["START", amount, node(s.refund)]] });
  const execute = () => send(new InMemoryRunner({ agent: flow }));
  const agent = s.agent("support", { tools: [new FunctionTool({ name: "delegate", description: "Asks.", execute })] });
  expect(await send(withHooks(new InMemoryRunner({ agent }), s.hooks))).toEqual(["Done."]);
  expect([s.refunds, await s.agents()]).toEqual([[], [" > support ok", " > flow ok"]]);
});

test("no node of a workflow starts after a hook has ended the run", async () => {
  const s = await stage([], (hooks) => hooks.guard("llm_start", { name: "no" }, () => deny("No.")));
  const publish = vi.fn(() => "published");
  const edges = [["START", s.agent("writer"), node(publish, { name: "publish" })]] as never;
  const runner = withHooks(new InMemoryRunner({ agent: new Workflow({ name: "flow", edges }) }), s.hooks);
  await expect(send(runner)).rejects.toMatchObject({ code: "denied" });
  expect(publish).not.toHaveBeenCalled();
});

test("a runner whose runAsync is bound to itself is refused", async () => {
  const s = await stage([]);
  const runner = new InMemoryRunner({ agent: s.agent("support") });
  runner.runAsync = runner.runAsync.bind(runner);
  expect(() => withHooks(runner, s.hooks)).toThrow("runAsync of its own");
});
