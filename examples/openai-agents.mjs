// An OpenAI Agents SDK agent, and an agent that it uses as a tool, under one guard. The model is scripted.
import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from "@openai/agents";
import { createHooks, deny } from "hookplane";
import { withHooks } from "hookplane/openai-agents";
import { startScriptedModel } from "hookplane/testing";
import { z } from "zod";

setTracingDisabled(true);
const model = await startScriptedModel([
  { toolCalls: [{ tool: "clerk", args: { input: "Refund order 17." } }] },
  { toolCalls: [{ tool: "refund", args: { amount: 500 } }] },
  "I may not refund that much.",
  "A colleague will look at your refund.",
]);
const modelProvider = new OpenAIProvider({ baseURL: `${model.url}/v1`, apiKey: "none" });
const refund = tool({
  name: "refund",
  description: "Sends money back.",
  parameters: z.object({ amount: z.number() }),
  execute: ({ amount }) => console.log(`Sent $${amount}.`),
});

const hooks = createHooks();
hooks.guard("tool_start", { name: "big-refunds", tool: "refund" }, (e) => {
  if (e.args.amount > 100) return deny("Refunds over $100 need a person.");
});
hooks.observe("tool_end", { name: "log" }, (e) => console.log(`${e.agent}: ${e.tool} ${e.status}`));

const clerk = new Agent({ name: "clerk", tools: [refund] });
const support = new Agent({
  name: "support",
  tools: [withHooks(clerk, hooks).asTool({ toolDescription: "Handles refunds." })],
});

const runner = withHooks(new Runner({ modelProvider }), hooks);
const result = await runner.run(support, "Please refund order 17.");

await hooks.close();
await model.close();
console.log(result.finalOutput);
