// A stop guard sends a hand-built graph back until it has looked the order up. It needs no key:
//   node examples/langgraph/must-look-up.mjs
import { tool } from "@langchain/core/tools";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { block, createHooks } from "hookplane";
import { guardModel, stopGate, withHooks } from "hookplane/langgraph";
import { startScriptedModel } from "hookplane/testing";
import { z } from "zod";

// Stands in for OpenAI. Use `new ChatOpenAI("gpt-4.1")`, and set OPENAI_API_KEY, for the real one.
const server = await startScriptedModel([
  "It has probably shipped.",
  { toolCalls: [{ tool: "lookup", args: { id: "17" } }] },
  "Order 17 shipped on Monday.",
]);
const chat = new ChatOpenAI("gpt-4.1", { apiKey: "unused", configuration: { baseURL: `${server.url}/v1` } });

const tools = [
  tool(() => "shipped on Monday", {
    name: "lookup",
    description: "Looks up an order.",
    schema: z.object({ id: z.string() }),
  }),
];

const hooks = createHooks();
hooks.guard("stop", { name: "must-look-up" }, (_, ctx) => {
  if (!ctx.run.succeeded("lookup")) return block("Look the order up before you answer.");
});
hooks.observe("stop", { name: "log" }, (e) => console.log(`stop: ${e.outcome}`));

const model = guardModel(chat).bindTools(tools);
const builder = new StateGraph(MessagesAnnotation)
  .addNode("agent", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
  .addNode("tools", new ToolNode(tools))
  .addNode("stop", stopGate("agent"), { ends: ["agent", END] })
  .addEdge(START, "agent")
  .addConditionalEdges("agent", toolsCondition, { tools: "tools", [END]: "stop" })
  .addEdge("tools", "agent");

const graph = withHooks(builder.compile({ name: "support" }), hooks);
const { messages } = await graph.invoke({ messages: "Where is order 17?" });

await hooks.close();
console.log(messages.at(-1).text);
await server.close();
