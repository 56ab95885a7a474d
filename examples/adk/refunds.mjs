// A triage agent hands over to billing, whose refund a guard denies. It needs no key:
//   node examples/adk/refunds.mjs
import { FunctionTool, InMemoryRunner, isFinalResponse, LlmAgent, LogLevel, setLogLevel } from "@google/adk";
import { createHooks, deny } from "hookplane";
import { withHooks } from "hookplane/adk";
import { startScriptedModel } from "hookplane/testing";
import { z } from "zod";

// Stands in for Gemini. Remove it, and set GEMINI_API_KEY, to use the real one.
const server = await startScriptedModel([
  { toolCalls: [{ tool: "transfer_to_agent", args: { agentName: "billing" } }] },
  { toolCalls: [{ tool: "refund", args: { amount: 500 } }] },
  "A manager has to approve that refund.",
]);
Object.assign(process.env, { GOOGLE_GEMINI_BASE_URL: server.url, GOOGLE_GENAI_API_KEY: "unused" });
setLogLevel(LogLevel.ERROR);

const refund = new FunctionTool({
  name: "refund",
  description: "Sends money back.",
  parameters: z.object({ amount: z.number() }),
  execute: ({ amount }) => console.log(`Refunded $${amount}`),
});
const billing = new LlmAgent({ name: "billing", description: "Handles refunds.", tools: [refund] });
const triage = new LlmAgent({ name: "triage", model: "gemini-2.5-flash", subAgents: [billing] });

const hooks = createHooks();
hooks.guard("tool_start", { name: "big-refunds", tool: "refund" }, (e) => {
  if (e.args.amount > 100) return deny("Refunds over $100 need a manager.");
});
hooks.observe("tool_end", { name: "log" }, (e) => console.log(`${e.agent}: ${e.tool} ${e.status}`));

const runner = withHooks(new InMemoryRunner({ agent: triage }), hooks);

const newMessage = { role: "user", parts: [{ text: "Refund order 17." }] };
for await (const event of runner.runEphemeral({ userId: "customer", newMessage })) {
  if (isFinalResponse(event)) console.log(event.content.parts[0].text);
}

await hooks.close();
await server.close();
