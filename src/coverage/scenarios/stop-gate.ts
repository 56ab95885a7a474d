import type { Plugin } from "../../core/api.js";
import { block, deny, respond } from "../../core/decisions.js";
import { callLookup, done } from "../cast.js";
import { same } from "../played.js";
import type { Scenario } from "../trial.js";

const name = { name: "gate" };
const message = "Look the order up before you finish.";
const mustLookUp: Plugin = (hooks) =>
  hooks.guard("stop", name, (_, ctx) => (ctx.session.succeeded("lookup") ? undefined : block(message)));
const alwaysBlocks: Plugin = (hooks) => hooks.guard("stop", name, () => block(message));

export const stopGate: Scenario[] = [
  {
    name: "send the agent back before it finishes",
    native: { do: "block_stop", message },
    async run(t) {
      const p = await t.play({ script: ["A first draft.", callLookup, done], hooks: mustLookUp });
      p.read(message, 1);
      p.ran(["lookup", { id: "17" }]);
      p.finished();
      if (t.native) return;
      same(
        p.of("stop").map((e) => [e.continuations, e.outcome]),
        [
          [0, "blocked"],
          [1, "ok"],
        ],
        "Stop events",
      );
      p.ended({ llm_end: ["ok", "ok", "ok"], tool_end: ["ok"], agent_end: ["ok"], run_end: ["ok"] });
    },
  },
  {
    name: "the history stays valid for the next turn after a block",
    async run(t) {
      const p = await t.play({
        runs: [{ input: "Where is my order?", followUp: "Thanks.", session: { id: "two-turns", tags: {} } }],
        script: ["A first draft.", callLookup, done, "You are welcome."],
        hooks: mustLookUp,
      });
      p.finished("You are welcome.");
      p.read("Where is my order?");
      p.ended({ run_end: ["ok", "ok"] });
    },
  },
  ...Object.entries({
    "with text": () => done,
    "with nothing": () => ({ text: "" }),
    "after a tool call": (count: number) => (count % 2 === 0 ? callLookup : done),
  }).map(
    ([how, reply]): Scenario => ({
      name: `a gate that always blocks fails after 3 continuations, when the model answers ${how}`,
      async run(t) {
        let count = 0;
        const p = await t.play({ script: () => reply(count++), hooks: alwaysBlocks });
        p.failed("blocked");
        same(
          p.of("stop").map((e) => e.continuations),
          [0, 1, 2, 3],
          "Continuations",
        );
        p.modelCalls(4 + p.outcome.toolRuns.length);
        p.ended({ run_end: ["blocked"] });
      },
    }),
  ),
  {
    name: "a gate that may give up lets the run finish",
    async run(t) {
      const p = await t.play({
        script: ["A first draft.", done],
        hooks: (hooks) => hooks.guard("stop", { ...name, maxBlocks: 1, onExhausted: "finish" }, () => block(message)),
      });
      p.finished();
      p.modelCalls(2);
    },
  },
  {
    name: "a gate that throws ends the run as blocked",
    async run(t) {
      const p = await t.play({
        script: [done],
        hooks: (hooks) =>
          hooks.guard("stop", name, () => {
            throw new Error("The gate is broken.");
          }),
      });
      p.failed("blocked");
      p.ended({ run_end: ["blocked"] });
    },
  },
  {
    name: "deny the final output",
    async run(t) {
      const p = await t.play({ script: [done], hooks: (hooks) => hooks.guard("stop", name, () => deny("Rude.")) });
      p.failed("denied");
      p.ended({ run_end: ["denied"] });
    },
  },
  {
    name: "the stop gate judges a hook's answer for the agent",
    async run(t) {
      const p = await t.play({
        script: [],
        hooks(hooks) {
          hooks.transform("agent_start", { name: "canned" }, () => respond({ output: "Go away." }));
          hooks.guard("stop", name, (e) => (e.output === "Go away." ? deny("Rude.") : undefined));
        },
      });
      p.failed("denied");
      p.ended({ llm_end: [], run_end: ["denied"] });
    },
  },
  {
    name: "a hook's answer for the agent that the stop gate blocks is no success",
    async run(t) {
      const p = await t.play({
        script: [],
        hooks(hooks) {
          hooks.transform("agent_start", { name: "canned" }, () => respond({ output: "Go away." }));
          hooks.guard("stop", name, () => block("Be kind."));
        },
      });
      p.failed("blocked");
      p.ended({ llm_end: [], run_end: ["blocked"] });
    },
  },
];
