import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openHooks } from "../../index.js";
import { call, callLookup, callRefund, done } from "../cast.js";
import { type Played, same } from "../played.js";
import { Probe } from "../probe.js";
import type { Scenario } from "../trial.js";

const text = `version: 1
hooks:
  - name: house-rules
    event: run_start
    inject: Refunds are in euros.
  - name: look-first
    event: tool_start
    tool: refund
    when: '!run.succeeded("lookup")'
    deny: Look the order up first.
  - name: cap-refunds
    event: tool_start
    tool: refund
    when: args.amount > 600
    rewrite: { args.amount: 600 }
  - name: must-refund
    event: stop
    when: '!run.succeeded("refund")'
    block: Send the refund before you finish.
`;

function check(p: Played): void {
  p.finished();
  p.ran(["lookup", { id: "17" }], ["refund", { amount: 600 }]);
  for (const told of ["Refunds are in euros.", "Look the order up first.", "Send the refund before"]) p.read(told);
  const [llm, tool] = [
    ["llm_start", "llm_end"],
    ["tool_start", "tool_end"],
  ];
  const inside = [llm, tool, llm, tool, llm, "stop", llm, tool, llm, "stop"].flat();
  same(p.sequence(), ["run_start", "agent_start", ...inside, "agent_end", "run_end"], "Events");
  const decisions = p.probe.records.flatMap((e) => e.decisions.map((d) => `${d.hook} ${d.decision}`));
  same(decisions, ["house-rules inject", "look-first deny", "must-refund block", "cap-refunds rewrite"], "Decisions");
}

export const policy: Scenario[] = [
  {
    name: "one policy file gives the same decisions and events",
    async run(t) {
      const folder = await mkdtemp(join(tmpdir(), "hookplane-coverage-"));
      try {
        await writeFile(join(folder, "hookplane.yaml"), text);
        const hooks = await openHooks({ policy: join(folder, "hookplane.yaml"), store: join(folder, "record.db") });
        const script = [callRefund, callLookup, "A first draft.", call("refund", { amount: 900 }), done];
        check(await t.play({ script, hooks: [new Probe(undefined, {}, hooks)] }).finally(() => hooks.close()));
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    },
  },
];
