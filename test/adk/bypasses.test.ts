import { AgentTool, type BaseAgent, type Context, FunctionTool, InMemoryRunner } from "@google/adk";
import { createHooks, deny } from "hookplane";
import { withHooks } from "hookplane/adk";
import { expect, test } from "vitest";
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
