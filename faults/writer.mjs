// An agent that works until it is killed: node writer.mjs STORE JOURNAL
// The journal is the outside world. It notes what really happened, whatever the record says.
import { appendFileSync } from "node:fs";
import { ask, block, openHooks } from "hookplane";

const [store, journal] = process.argv.slice(2);
const note = (entry) => appendFileSync(journal, `${JSON.stringify(entry)}\n`);

const hooks = await openHooks({
  store,
  policy: false,
  audit: "strict",
  storeTimeoutMs: 60_000,
  askTimeoutMs: 0,
  // Another writer may have answered first.
  onAsk: ({ id }) => hooks.approvals.approve(id).catch(() => {}),
});
hooks.transform("run_start", { name: "load" }, async (e, ctx) => {
  note({ session: e.sessionId, loaded: await ctx.once("customer", () => crypto.randomUUID()) });
});
hooks.guard("tool_start", { name: "count" }, (_, { state }) => state.set("admitted", (state.get("admitted") ?? 0) + 1));
// Every writer asks for the same action, so they compete for each approval.
hooks.guard("tool_start", { name: "approve", tool: "pay" }, () => ask("Pay?"));
hooks.guard("stop", { name: "twice" }, (e) => (e.continuations < 2 ? block("Again") : undefined));

for (let turn = 0; ; turn++) {
  const runId = await hooks.run({ agent: "writer", sessionId: `session-${turn % 3}` }, async (run) => {
    const call = (tool) => {
      const callId = crypto.randomUUID();
      return run.tool({ tool, callId }, () => note({ ran: callId }));
    };
    await run.llm({ model: "none" }, () => ({ text: "Go" }));
    await Promise.all([call("look"), call("pay"), call("look")]);
    while (await run.stop({}));
    return run.runId;
  });
  note({ finished: runId });
  if (turn === 0) process.send("working");
}
