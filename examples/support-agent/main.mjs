// A support agent under a policy. `npm start` runs this file.
import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline/promises";
import { fileURLToPath } from "node:url";
import { OpenAIProvider, Runner, setTracingDisabled } from "@openai/agents";
import { HookplaneError, openHooks } from "hookplane";
import { withHooks } from "hookplane/openai-agents";
import { startScriptedModel } from "hookplane/testing";
import { triage } from "./agents.mjs";
import { script } from "./script.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const note = (what, text) => console.log(`  ${what.padEnd(8)} ${text}`);

setTracingDisabled(true);
const { OPENAI_API_KEY: apiKey, OPENAI_BASE_URL: baseURL } = process.env;
const scripted = apiKey || baseURL ? undefined : await startScriptedModel(script);
const modelProvider = new OpenAIProvider({
  apiKey: apiKey || "none",
  baseURL: scripted ? `${scripted.url}/v1` : baseURL || undefined,
  useResponses: false,
});
console.log(
  scripted
    ? "The model is a scripted one on loopback, with made-up token counts.\nSet OPENAI_API_KEY or OPENAI_BASE_URL for a real one."
    : `The model is ${triage.model}, from ${baseURL ? "OPENAI_BASE_URL" : "OpenAI"}.`,
);

const hooks = await openHooks({ policy: here("hookplane.yaml"), onAsk, onHookError });

async function onAsk({ id, reason }) {
  if (!process.stdin.isTTY) {
    note("ask", `${reason}. There is no terminal, so the example approves it itself.`);
    return hooks.approvals.approve(id, { by: "the example" });
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`  ask      ${reason}. Approve? [y/N] `).catch(() => "");
  terminal.close();
  return hooks.approvals[/^\s*y/i.test(answer) ? "approve" : "reject"](id, { by: "you" });
}

function onHookError(error, { hook }) {
  note("broken", `The hook ${hook} failed, and the run goes on: ${error.message}`);
}

// Observers get the record, in which secrets are already masked.
let end;
hooks.observe("*", { name: "narrator" }, (record) => {
  for (const { hook, decision, reason } of record.decisions) {
    if (decision === "deny" || decision === "block")
      note(decision, `${record.tool ?? record.type}, by ${hook}: ${reason}`);
  }
  if (record.type === "handoff") note("handoff", `${record.from} to ${record.to}`);
  if (record.type === "tool_end" && record.result?.note) note("masked", record.result.note);
  if (record.type === "run_end") end = record;
});
hooks.observe("handoff", { name: "broken-metrics" }, () => {
  throw new Error("This observer is broken on purpose.");
});

const request = "Order 17 arrived broken. Refund it and delete my account.";
console.log(`\nCustomer: ${request}`);
try {
  const result = await withHooks(new Runner({ modelProvider }), hooks).run(triage, request, { maxTurns: 20 });
  await hooks.flush();
  console.log(`Agent: ${result.finalOutput}`);
} catch (error) {
  console.error(
    `The run ended ${error instanceof HookplaneError ? `as ${error.code}` : "with an error"}: ${error.message}`,
  );
  process.exitCode = 1;
}
await hooks.close();
await scripted?.close();

if (!end) process.exit(1);

function hookplane(...args) {
  console.log(`\n$ npx hookplane ${args.join(" ")}`);
  const { status } = spawnSync(process.execPath, [here("../../dist/cli.cjs"), ...args], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}

hookplane("show", end.runId);
console.log(`\nCost: ${end.costUsd === undefined ? "unknown" : `$${end.costUsd.toFixed(4)}`}`);
hookplane("verify");
console.log("\nTo see this run in the console: npx hookplane serve");
