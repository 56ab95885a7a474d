// A guard denies a refund, first in an agent and then in a plain call. It needs no key:
//   node examples/ai-sdk/refunds.mjs
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs, ToolLoopAgent, tool } from "ai";
import { createHooks, deny } from "hookplane";
import { withHooks } from "hookplane/ai";
import { startScriptedModel } from "hookplane/testing";
import { z } from "zod";

// Stands in for OpenAI. Use `openai("gpt-4.1")`, and set OPENAI_API_KEY, for the real one.
const turn = [{ toolCalls: [{ tool: "refund", args: { amount: 500 } }] }, "A manager has to approve that refund."];
const server = await startScriptedModel([...turn, ...turn]);
const model = createOpenAI({ baseURL: `${server.url}/v1`, apiKey: "unused" })("gpt-4.1");

const tools = {
  refund: tool({
    description: "Sends money back.",
    inputSchema: z.object({ amount: z.number() }),
    execute: ({ amount }) => console.log(`Refunded $${amount}`),
  }),
};

const hooks = createHooks();
hooks.guard("tool_start", { name: "big-refunds", tool: "refund" }, (e) => {
  if (e.args.amount > 100) return deny("Refunds over $100 need a manager.");
});
hooks.observe("tool_end", { name: "log" }, (e) => console.log(`${e.agent}: ${e.tool} ${e.status}`));

const agent = withHooks(new ToolLoopAgent({ id: "support", model, tools }), hooks);
const first = await agent.generate({ prompt: "Refund order 17." });

const second = await generateText(withHooks({ model, tools, stopWhen: stepCountIs(5), prompt: "Try again." }, hooks));

await hooks.close();
console.log(`${first.text}\n${second.text}`);
await server.close();
