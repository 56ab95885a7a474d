import { deny } from "../../core/decisions.js";
import { agent, callLookup, callRefund, done } from "../cast.js";
import { same } from "../played.js";
import { Probe } from "../probe.js";
import type { Scenario } from "../trial.js";

/** Hooks that deny one tool, and note each call that they are asked about. */
function denying(tool: string, judged: string[]): Probe {
  return new Probe((hooks) =>
    hooks.guard("tool_start", { name: `no-${tool}`, tool: ["lookup", "refund"] }, (e) => {
      judged.push(`no-${tool} on ${e.agent} ${e.tool}`);
      if (e.tool === tool) return deny(`No ${tool}.`);
    }),
  );
}

export const wrapping: Scenario[] = [
  {
    name: "wrapping twice with the same hooks fires each once",
    async run(t) {
      const judged: string[] = [];
      const p = await t.play({
        agent: agent("support", { wrap: [0, 0] }),
        script: [callLookup, callRefund, done],
        hooks: [denying("refund", judged)],
      });
      p.ran(["lookup", { id: "17" }]);
      same(judged, ["no-refund on support lookup", "no-refund on support refund"], "Guard calls");
      p.ended({ llm_end: ["ok", "ok", "ok"], tool_end: ["ok", "denied"], agent_end: ["ok"], run_end: ["ok"] });
    },
  },
  {
    name: "wrapping with two sets of hooks drops neither",
    async run(t) {
      const hooks = [denying("refund", []), denying("lookup", [])];
      const p = await t.play({
        agent: agent("support", { wrap: [0, 1] }),
        script: [callLookup, callRefund, done],
        hooks,
      });
      p.ran();
      p.readResult("No lookup.");
      p.readResult("No refund.");
      for (const probe of hooks) same([probe.of("run_end").length, probe.of("tool_end").length], [1, 2], "Runs, calls");
    },
  },
  {
    name: "a nested agent is under its own hooks and the outer ones",
    async run(t) {
      const judged: string[] = [];
      const p = await t.play({
        agent: agent("support", { delegates: [agent("clerk", { wrap: [1] })] }),
        script: { support: [t.delegate("clerk"), callLookup, done], clerk: [callLookup, callRefund, "I could not."] },
        hooks: [denying("refund", judged), denying("lookup", [])],
      });
      p.ran(["lookup", { id: "17" }]);
      // Whether it is also asked about the lookup that the inner guard denies depends on their order.
      const calls = judged.filter((call) => call !== "no-refund on clerk lookup");
      same(calls, ["no-refund on clerk refund", "no-refund on support lookup"], "Calls of the outer guard");
      p.ended({ agent_end: ["ok", "ok"], run_end: ["ok"] });
    },
  },
];
