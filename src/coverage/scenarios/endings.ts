import assert from "node:assert/strict";
import { once } from "node:events";
import { deny } from "../../core/decisions.js";
import { agent, callLookup, callRefund, done, lookup, never, refund } from "../cast.js";
import { same } from "../played.js";
import type { Case, Scenario } from "../trial.js";

const aborted = { llm_end: ["aborted" as const], agent_end: ["aborted" as const], run_end: ["aborted" as const] };
/** It stalls one chunk after the reader leaves, since some clients read one ahead. */
const stalling = {
  ...callRefund,
  text: [..."abcde"],
  afterChunk: (sent: number) => (sent === 3 ? never() : undefined),
};

const pausing: Case = {
  agent: agent("support", { tools: [lookup, { ...refund, needsApproval: true }] }),
  script: [callLookup, callRefund, done],
};

export const endings: Scenario[] = [
  ...(["abort", "break"] as const).map(
    (by): Scenario => ({
      name: `${by === "abort" ? "an abort" : "a reader that stops"} after the second chunk ends every span`,
      stream: true,
      async run(t) {
        const p = await t.play({
          script: [stalling],
          interrupt: { afterChunks: 2, by },
          // The reader gets its chunks only if a guard in shadow does not hold the stream.
          hooks: (hooks) => hooks.guard("llm_end", { name: "trial", shadow: true }, () => deny("Only a trial.")),
        });
        same(p.result.chunks.slice(0, 2), ["a", "b"], "Streamed text");
        p.ran();
        p.ended(aborted);
      },
    }),
  ),
  {
    name: "an abort during a model call ends every span",
    async run(t) {
      const caller = new AbortController();
      const script = () => {
        caller.abort();
        return never();
      };
      const p = await t.play({ script, signal: caller.signal });
      p.modelCalls(1);
      p.ended(aborted);
    },
  },
  {
    name: "an abort during a tool call ends every span",
    async run(t) {
      const p = await t.play({
        agent: agent("support", { tools: [{ ...lookup, aborts: true, waitsMs: 100 }] }),
        script: [callLookup],
      });
      p.ran(["lookup", { id: "17" }]);
      p.ended({ agent_end: ["aborted"], run_end: ["aborted"] });
    },
  },
  {
    name: "an abort while a guard decides keeps the tool from running",
    async run(t) {
      const caller = new AbortController();
      const p = await t.play({
        script: [callRefund],
        signal: caller.signal,
        hooks: (hooks) =>
          hooks.guard("tool_start", { name: "slow", timeoutMs: 60_000 }, async (_, ctx) => {
            setImmediate(() => caller.abort());
            await once(ctx.signal, "abort");
          }),
      });
      p.ran();
      p.ended({ tool_end: ["aborted"], run_end: ["aborted"] });
    },
  },
  {
    name: "the framework's own approval pauses and resumes the run",
    async run(t) {
      const counts: number[] = [];
      const p = await t.play({
        ...pausing,
        approval: "approve",
        hooks: (hooks) =>
          hooks.guard("stop", { name: "counts" }, (_, ctx) => void counts.push(ctx.run.count("lookup"))),
      });
      p.finished();
      same(p.result.pauses, 1, "Pauses");
      p.ran(["lookup", { id: "17" }], ["refund", { amount: 500 }]);
      p.ended({ run_end: ["paused", "ok"] });
      const [first, second] = p.of("run_start");
      same([second?.resumedFrom, second?.sessionId], [first?.runId, first?.sessionId], "The resumed run's origin");
      same(counts, [1], "Lookups that the resumed run remembers");
    },
  },
  {
    name: "the framework's own refusal still stops the tool",
    async run(t) {
      const p = await t.play({ ...pausing, approval: "reject" });
      p.finished();
      p.ran(["lookup", { id: "17" }]);
      assert.ok(
        p.of("run_end").some((e) => e.status === "paused"),
        "No run is recorded as paused.",
      );
      const succeeded = p.of("tool_end").some((e) => e.tool === "refund" && e.status === "ok");
      assert.ok(!succeeded, "The record says that the refused tool succeeded.");
    },
  },
  {
    name: "the framework's own approval does not get past a guard",
    async run(t) {
      const p = await t.play({
        ...pausing,
        approval: "approve",
        hooks: (hooks) => hooks.guard("tool_start", { name: "no-refunds", tool: "refund" }, () => deny("No refunds.")),
      });
      p.ran(["lookup", { id: "17" }]);
      p.readResult("No refunds.");
      p.finished();
    },
  },
];
