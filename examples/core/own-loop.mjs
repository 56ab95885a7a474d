import { block, createHooks, deny } from "hookplane";

const hooks = createHooks();
hooks.guard("tool_start", { name: "small-refunds", tool: "refund" }, (e) => {
  if (e.args.amount > 100) return deny("Refunds stop at $100.");
});
hooks.guard("stop", { name: "must-refund" }, (_, ctx) => {
  if (!ctx.run.succeeded("refund")) return block("The customer has no refund yet.");
});

// Stands in for a model.
const replies = [
  { toolCalls: [{ callId: "1", tool: "refund", args: { amount: 500 } }] },
  { text: "Sorry." },
  { toolCalls: [{ callId: "2", tool: "refund", args: { amount: 100 } }] },
  { text: "Refunded $100." },
];
const callModel = async (_request) => replies.shift();
const tools = { refund: async ({ amount }) => `Paid ${amount}` };

const output = await hooks.run({ agent: "support", input: "Refund order 17" }, async (run) => {
  const messages = [{ role: "user", parts: [{ type: "text", content: run.input }] }];
  for (;;) {
    const reply = await run.llm({ model: "gpt-4.1", messages }, callModel);
    for (const { callId: id, tool, args } of reply.toolCalls) {
      const { result } = await run.tool({ tool, callId: id, args }, tools[tool]);
      messages.push({ role: "assistant", parts: [{ type: "tool_call", id, name: tool, arguments: args }] });
      messages.push({ role: "tool", parts: [{ type: "tool_call_response", id, response: result }] });
    }
    if (reply.toolCalls.length > 0) continue;
    const again = await run.stop({ output: reply.text });
    if (!again) return reply.text;
    messages.push({ role: "user", parts: [{ type: "text", content: again.message }] });
  }
});
console.log(output);
