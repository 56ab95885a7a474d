import { writeFileSync } from "node:fs";
import { ask, deny, openHooks } from "hookplane";

const [store, job] = process.argv.slice(2);
const { amount = 5, runs = 1, text = "support", marker } = JSON.parse(job);
const hooks = await openHooks({ store, policy: false, askTimeoutMs: 120_000 });
hooks.guard("tool_start", { name: "big-refunds", tool: "refund" }, (e) => {
  if (e.args.amount > 100) return ask(`Over the limit: ${text}`);
});
hooks.guard("tool_start", { name: "no-lookups", tool: "lookup", shadow: true }, () => deny(`Not now: ${text}`));

const messages = [{ role: "user", parts: [{ type: "text", content: `Asked: ${text}` }] }];
const reply = { text: `Said: ${text}`, usage: { inputTokens: 1000, outputTokens: 100 } };
let outcome;
for (let count = 0; count < runs; count++) {
  await hooks.run({ agent: text, input: `Input: ${text}`, tags: { team: text } }, async (run) => {
    await run.llm({ model: "gpt-4.1", messages }, () => reply);
    await run.tool({ tool: "lookup" }, () => `Found: ${text}`);
    outcome = await run.tool({ tool: "refund", args: { amount, memo: text } }, () => {
      if (marker) writeFileSync(marker, "");
      return "refunded";
    });
  });
}
await hooks.close();
console.log(JSON.stringify(outcome));
