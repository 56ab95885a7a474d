import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { duration, quick, result } from "./harness.mjs";

const cli = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "hookplane-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const [small, large] = quick ? [1100, 11_000] : [100_000, 1_000_000];

/** A model call, a refund and a reply: 11 events in either format. One refund in ten is over the limit. */
const eventsEach = 11;
const amountOf = (n) => (n % 10 === 0 ? 500 : 20);

function conversation(n) {
  const call = {
    id: "call_1",
    type: "function",
    function: { name: "refund", arguments: JSON.stringify({ amount: amountOf(n) }) },
  };
  return {
    id: `conversation-${n}`,
    model: "gpt-4o",
    messages: [
      { role: "system", content: "You handle refunds for a shop. ".repeat(10) },
      { role: "user", content: `Please refund order ${n}.` },
      { role: "assistant", content: null, tool_calls: [call] },
      { role: "tool", tool_call_id: "call_1", content: JSON.stringify({ order: n, state: "refunded" }) },
      { role: "assistant", content: `Order ${n} is refunded.` },
    ],
  };
}

function trace(n) {
  const chat = {
    "operation.name": "chat",
    "request.model": "gpt-4o",
    "usage.input_tokens": 900,
    "usage.output_tokens": 40,
  };
  const args = JSON.stringify({ amount: amountOf(n) });
  const tool = { "operation.name": "execute_tool", "tool.name": "refund", "tool.call.arguments": args };
  const spans = [{ "operation.name": "invoke_agent", "agent.name": "shop" }, chat, tool, chat].map(
    (attributes, at) => ({
      traceId: (n + 1).toString(16).padStart(32, "0"),
      spanId: `${at + 1}`.padStart(16, "0"),
      parentSpanId: at === 0 ? "" : "1".padStart(16, "0"),
      startTimeUnixNano: `${1_770_000_000_000 + n * 100 + at * 10}000000`,
      endTimeUnixNano: `${1_770_000_000_000 + n * 100 + (at === 0 ? 50 : at * 10 + 9)}000000`,
      attributes: Object.entries(attributes).map(([key, value]) => ({
        key: `gen_ai.${key}`,
        value: typeof value === "number" ? { intValue: value } : { stringValue: value },
      })),
    }),
  );
  return { scopeSpans: [{ spans }] };
}

const formats = {
  "chat messages in JSON Lines": { item: conversation, open: "", between: "\n", close: "\n" },
  "one OTLP document": { item: trace, open: '{"resourceSpans":[', between: ",", close: "]}" },
};

writeFileSync(
  join(folder, "hookplane.yaml"),
  `version: 1
hooks:
  - { name: big-refunds, event: tool_start, tool: refund, when: args.amount > 100, deny: Too much }
  - { name: one-refund, event: tool_start, tool: refund, when: session.count("refund") > 0, deny: Only one }
`,
);

/** Runs the command as a user would, and gives its answer, its time and its peak resident memory. */
function measure(...args) {
  const peak = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
  const started = performance.now();
  const run = spawnSync(process.execPath, ["--import", peak, cli, ...args, "--json", "--store", "store/hookplane.db"], {
    cwd: folder,
    encoding: "utf8",
  });
  assert.equal(run.status, 0, run.stderr);
  const megabytes = (Number(run.stderr.trim().split("\n").at(-1)) * 1024) / 1e6;
  return { answer: JSON.parse(run.stdout), ms: performance.now() - started, megabytes };
}

function importAndReplay({ item, open, between, close }, events) {
  const count = Math.ceil(events / eventsEach);
  const file = openSync(join(folder, "trace.json"), "w");
  for (let n = 0; n < count; n++) writeSync(file, (n === 0 ? open : between) + JSON.stringify(item(n)));
  writeSync(file, close);
  closeSync(file);
  rmSync(join(folder, "store"), { recursive: true, force: true });
  const runs = { import: measure("import", "trace.json"), replay: measure("replay") };
  assert.equal(runs.import.answer.added, count * eventsEach);
  assert.equal(runs.replay.answer.changed, Math.ceil(count / 10));
  return runs;
}

const counted = (events) => `${events.toLocaleString("en-US")} events`;
for (const [name, format] of Object.entries(formats)) {
  const [few, many] = [importAndReplay(format, small), importAndReplay(format, large)];
  for (const job of ["import", "replay"]) {
    const work = `\`${job}\`, ${counted(large)} from ${name}`;
    result({
      work: `${work}: time for each`,
      beside: counted(small),
      value: many[job].ms / large / (few[job].ms / small),
      atMost: 1.5,
      detail: `${duration(many[job].ms)} and ${duration(few[job].ms)}`,
    });
    const detail = `${Math.round(few[job].megabytes)} MB for ${counted(small)}`;
    result({ work: `${work}: peak memory`, beside: "", value: many[job].megabytes, unit: "MB", atMost: 300, detail });
  }
}
