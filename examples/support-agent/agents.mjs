// Two ordinary agents. Nothing here knows of Hookplane.
import { Agent, tool } from "@openai/agents";
import { z } from "zod";

const model = process.env.OPENAI_MODEL ?? "gpt-4o-mini";
// Made up, and put together here so that no scanner takes it for a leak.
const strayKey = ["sk", "live", "51Hq7ZtK2mXw9RbV4nLc8YdP"].join("_");

/** A tool that says when its body runs, so that you can see which ones did not. */
function action(name, description, fields, result) {
  const execute = (args) => {
    console.log(`  ran      ${name} ${JSON.stringify(args)}`);
    return result;
  };
  return tool({ name, description, parameters: z.object(fields), execute });
}

const getOrder = action(
  "get_order",
  "Looks an order up.",
  { order: z.number() },
  { customer: "c-204", item: "espresso machine", paid: 480, note: `Charged by hand with ${strayKey}` },
);
const deleteAccount = action("delete_account", "Deletes a customer's account.", { customer: z.string() }, "Deleted.");
const refund = action(
  "refund",
  "Refunds an order, in dollars.",
  { order: z.number(), amount: z.number() },
  "Refunded.",
);
const postMessage = action("post_message", "Sends a message to the customer.", { text: z.string() }, "Sent.");

const billing = new Agent({
  name: "billing",
  instructions: "You handle refunds. Refund in full what arrived broken.",
  model,
  tools: [refund, postMessage],
});

export const triage = new Agent({
  name: "triage",
  instructions: "You are the first line of support. Look the order up, do what you can, and hand refunds to billing.",
  model,
  tools: [getOrder, deleteAccount],
  handoffs: [billing],
});
