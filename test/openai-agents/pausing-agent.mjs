// With no saved state on stdin, it runs until the SDK's approval. With one, it approves and resumes.
import { text } from "node:stream/consumers";
import { Agent, OpenAIProvider, RunContext, Runner, RunState, setTracingDisabled, tool } from "@openai/agents";
import { ask, openHooks } from "hookplane";
import { withHooks } from "hookplane/openai-agents";
import { z } from "zod";

setTracingDisabled(true);
const [url, store] = process.argv.slice(2);
const [ran, asked] = [[], []];
const hooks = await openHooks({
  policy: false,
  store,
  onAsk({ id, tool }) {
    asked.push(tool);
    return hooks.approvals.approve(id, { by: "finance" });
  },
});
hooks.guard("tool_start", { name: "sure" }, () => ask("Sure?"));

const refund = tool({
  name: "refund",
  description: "",
  parameters: z.object({ amount: z.number() }),
  needsApproval: true,
  execute: (args) => ran.push(args) && "sent",
});
const agent = new Agent({ name: "support", tools: [refund] });
const modelProvider = new OpenAIProvider({ baseURL: `${url}/v1`, apiKey: "none" });

const saved = await text(process.stdin);
const state = saved && (await RunState.fromStringWithContext(agent, saved, new RunContext({ fresh: true })));
if (state) state.approve(state.getInterruptions()[0]);
const result = await withHooks(new Runner({ modelProvider }), hooks).run(agent, state || "Refund me.");
await hooks.close();
console.log(JSON.stringify({ ran, asked, waiting: result.interruptions.length, state: result.state.toString() }));
