import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openHooks } from "hookplane";
import { compare, duration, result } from "./harness.mjs";

const { PolicyEngine } = createRequire(new URL("peers/", import.meta.url))("@microsoft/agent-governance-sdk");
const folder = mkdtempSync(join(tmpdir(), "hookplane-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

/** Each rule denies an amount over its limit. */
const rules = (count, toolOf) =>
  Array.from({ length: count }, (_, at) => ({ name: `rule-${at}`, tool: toolOf(at), limit: 1000 + at }));
const oneRule = rules(1, () => "tool_50");
const ownTools = rules(100, (at) => `tool_${at}`);
const oneTool = rules(100, () => "tool_50");
const batch = 200;

/** Gives a function that makes a batch of tool calls in one run, and counts those that are allowed. */
async function hookplane(list) {
  const policy = join(folder, "hookplane.yaml");
  const lines = list.map(
    ({ name, tool, limit }) =>
      `  - { name: ${name}, event: tool_start, tool: ${tool}, when: args.amount > ${limit}, deny: Too much }`,
  );
  writeFileSync(policy, ["version: 1", "hooks:", ...lines].join("\n"));
  const hooks = await openHooks({ policy, store: false });
  const execute = () => "done";
  return (amount) =>
    hooks.run({}, async (run) => {
      let allowed = 0;
      for (let call = 0; call < batch; call++) {
        const { status } = await run.tool({ tool: "tool_50", args: { amount } }, execute);
        if (status === "ok") allowed++;
      }
      return allowed;
    });
}

/** The SDK has no matchers, so the tool is part of the condition, unless every rule is for the same one. */
function microsoft(list) {
  const engine = new PolicyEngine();
  const lines = list.map(({ name, tool, limit }) => {
    const condition = `${list === oneTool ? "" : `tool == '${tool}' and `}args.amount > ${limit}`;
    return `  - { name: ${name}, condition: "${condition}", ruleAction: deny }`;
  });
  engine.loadYaml(["name: bench", 'agents: ["*"]', "default_action: allow", "rules:", ...lines].join("\n"));
  return (amount) => {
    let allowed = 0;
    for (let call = 0; call < batch; call++) {
      if (engine.evaluatePolicy("did:agent", { tool: "tool_50", args: { amount } }).allowed) allowed++;
    }
    return allowed;
  };
}

const contenders = {
  oneRule: { calls: await hookplane(oneRule), limit: 1000 },
  ownTools: { calls: await hookplane(ownTools), limit: 1050 },
  oneTool: { calls: await hookplane(oneTool), limit: 1000 },
  peerOwnTools: { calls: microsoft(ownTools), limit: 1050 },
  peerOneTool: { calls: microsoft(oneTool), limit: 1000 },
};
const work = {};
for (const [name, { calls, limit }] of Object.entries(contenders)) {
  assert.equal(await calls(limit + 1), 0, `${name} must deny an amount over the limit`);
  work[name] = async () => assert.equal(await calls(limit), batch, `${name} must allow an amount at the limit`);
}
const ms = await compare(work, { rounds: 40, calls: 5 });

const ratio = (a, b) => ({ value: a / b, detail: `${duration(a / batch)} against ${duration(b / batch)} a call` });
result({ work: "100 rules on 100 tools", beside: "1 rule", ...ratio(ms.ownTools, ms.oneRule), atMost: 1.5 });
result({
  work: "Microsoft's agent-governance-sdk, deciding under 100 YAML rules, each for its own tool",
  beside: "a whole `run.tool` under them",
  ...ratio(ms.peerOwnTools, ms.ownTools),
  atLeast: 40,
});
result({
  work: "the same, with all 100 conditions applying",
  beside: "a whole `run.tool` under them",
  ...ratio(ms.peerOneTool, ms.oneTool),
  atLeast: 5,
});
