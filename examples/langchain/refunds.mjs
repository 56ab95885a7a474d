// A guard denies an agent's refund. It needs no key:
//   node examples/langchain/refunds.mjs
import { ChatOpenAI } from "@langchain/openai";
import { createHooks, deny } from "hookplane";
import { withHooks } from "hookplane/langchain";
import { startScriptedModel } from "hookplane/testing";
import { createAgent, tool } from "langchain";
import { z } from "zod";

// Stands in for OpenAI. Use `new ChatOpenAI("gpt-4.1")`, and set OPENAI_API_KEY, for the real one.
const server = await startScriptedModel([
  { toolCalls: [{ tool: "refund", args: { amount: 500 } }] },
  "A manager has to approve that refund.",
]);
const model = new ChatOpenAI("gpt-4.1", { apiKey: "unused", configuration: { baseURL: `${server.url}/v1` } });

const refund = tool(({ amount }) => console.log(`Refunded $${amount}`), {
  name: "refund",
  description: "Sends money back.",
  schema: z.object({ amount: z.number() }),
});

const hooks = createHooks();
hooks.guard("tool_start", { name: "big-refunds", tool: "refund" }, (e) => {
  if (e.args.amount > 100) return deny("Refunds over $100 need a manager.");
});
hooks.observe("tool_end", { name: "log" }, (e) => console.log(`${e.agent}: ${e.tool} ${e.status}`));

const agent = withHooks(createAgent({ name: "support", model, tools: [refund] }), hooks);
const { messages } = await agent.invoke({ messages: "Refund order 17." });

await hooks.close();
console.log(messages.at(-1).text);
await server.close();
