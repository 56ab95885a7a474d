// A test of a guard on a real agent, with no key and no network.
import assert from "node:assert/strict";
import { Agent, OpenAIProvider, Runner, tool } from "@openai/agents";
import { createHooks, deny } from "hookplane";
import { withHooks } from "hookplane/openai-agents";
import { startScriptedModel } from "hookplane/testing";
import { z } from "zod";

const hooks = createHooks();
hooks.guard("tool_start", { name: "no-refunds", tool: "refund" }, () => deny("Refunds are closed."));
let sent = 0;
const execute = ({ amount }) => (sent += amount);
const refund = tool({ name: "refund", description: "", parameters: z.object({ amount: z.number() }), execute });
const agent = new Agent({ name: "support", tools: [refund] });

const model = await startScriptedModel([{ toolCalls: [{ tool: "refund", args: { amount: 500 } }] }, "I am sorry."]);
const modelProvider = new OpenAIProvider({ baseURL: `${model.url}/v1`, apiKey: "none" });
await withHooks(new Runner({ modelProvider, tracingDisabled: true }), hooks).run(agent, "Refund me.");
await model.close();

assert.equal(sent, 0);
assert.match(model.requests[1].messages.at(-1).parts[0].response, /Refunds are closed/);
