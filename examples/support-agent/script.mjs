// What the scripted model says. It reads only whether the refund went through.
const call = (tool, args) => ({ toolCalls: [{ tool, args }] });

function repliesTo(request) {
  const refunded = JSON.stringify(request.messages).includes("Refunded.");
  const news = refunded ? "We have refunded $480." : "The refund was not approved.";
  return [
    call("get_order", { order: 17 }),
    call("delete_account", { customer: "c-204" }),
    call("transfer_to_billing"),
    call("refund", { order: 17, amount: 480 }),
    { text: "That is all." },
    call("post_message", { text: `${news} Our privacy team can close your account.` }),
    { text: `${news} The customer has been told.` },
  ];
}

export function script(request) {
  const turn = request.messages.filter(({ role }) => role === "assistant").length;
  return { ...repliesTo(request)[turn], delayMs: 40, usage: { inputTokens: 900 + 120 * turn, outputTokens: 45 } };
}
