// The README's first example. The model is scripted, and nobody is there to approve.
import { Agent, OpenAIProvider, Runner, setDefaultModelProvider, setTracingDisabled, tool } from "@openai/agents";
import { ask, openHooks } from "hookplane";
import { withHooks } from "hookplane/openai-agents";
import { startScriptedModel } from "hookplane/testing";
import { z } from "zod";

setTracingDisabled(true);
const model = await startScriptedModel([
  { toolCalls: [{ tool: "refund", args: { amount: 500 } }] },
  "It needs approval.",
]);
setDefaultModelProvider(new OpenAIProvider({ baseURL: `${model.url}/v1`, apiKey: "none" }));
const refund = tool({
  name: "refund",
  description: "",
  parameters: z.object({ amount: z.number() }),
  execute: () => "Paid.",
});
const agent = new Agent({ name: "support", tools: [refund] });

const hooks = await openHooks({ askTimeoutMs: 0 }); // reads ./hookplane.yaml, records to .hookplane/

hooks.guard("tool_start", { name: "big-refunds", tool: "refund" }, (e) => {
  if (e.args.amount > 100) return ask("Refund over $100");
});

await withHooks(new Runner(), hooks).run(agent, "Refund order 17");

console.log((await hooks.approvals.list()).map(({ tool, reason }) => `${tool} waits: ${reason}`).join());
await Promise.all([hooks.close(), model.close()]);
