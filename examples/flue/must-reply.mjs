// Loads the customer once for each conversation, and sends the agent back until it has posted.
// It needs Node 22.19 or later, and no key:
//   node examples/flue/must-reply.mjs
import { anthropicProvider } from "@earendil-works/pi-ai/providers/anthropic";
import { init, useModel, useTool } from "@flue/runtime";
import { start } from "@flue/runtime/node";
import { block, createHooks, inject } from "hookplane";
import { useHooks } from "hookplane/flue";
import { startScriptedModel } from "hookplane/testing";
import * as v from "valibot";

async function loadCustomer() {
  console.log("Loading the customer");
  return "The customer is on the Pro plan.";
}

const postMessage = {
  name: "post_message",
  description: "Posts a message to the customer.",
  input: v.object({ text: v.string() }),
  run: ({ data }) => console.log(`Posted: ${data.text}`),
};

const hooks = createHooks();
hooks.transform("run_start", { name: "customer" }, async (_, ctx) => inject(await ctx.once("customer", loadCustomer)));
hooks.guard("stop", { name: "must-reply", maxBlocks: 2 }, (_, ctx) => {
  if (!ctx.run.succeeded("post_message")) return block("Call post_message before you finish.");
});

function Support() {
  useHooks(hooks);
  useModel("anthropic/claude-sonnet-4-6");
  useTool(postMessage);
  return "Answer the customer with post_message.";
}

// Stands in for Anthropic. It posts once it is sent back, and for the second message never does.
const server = await startScriptedModel([
  "It ships today.",
  { toolCalls: [{ tool: "post_message", args: { text: "It ships today." } }] },
  "I have told the customer.",
  ...Array(3).fill("There is nothing to say."),
]);
process.env.ANTHROPIC_API_KEY = "unused";
const anthropic = anthropicProvider();
const models = anthropic.getModels().map((model) => ({ ...model, baseUrl: server.url }));
const flue = await start({ agents: [Support], providers: [{ ...anthropic, getModels: () => models }] });

const agent = init(Support, { id: "ticket-17" });
for (const message of ["Where is my order?", "Thanks."]) {
  try {
    const reply = await agent.read(await agent.dispatch(message));
    console.log(reply.metadata?.acceptedText ?? reply.text);
  } catch (error) {
    console.log(`Failed: ${error.cause.meta.code}`);
  }
}

await flue.stop();
await hooks.close();
await server.close();
