import * as v from "valibot";
import type { PastCall, Plugin } from "../core/api.js";
import { ask, deny } from "../core/decisions.js";
import { digest } from "../shared/values.js";
import { checkOptions, common, hookOn, refusal, refuseIdle, wholeNumber } from "./shared/options.js";
import { runValue } from "./shared/run-value.js";

/** The most steps in a loop that is still recognised. */
const longestCycle = 4;

export const schema = v.strictObject({
  ...common,
  maxRepeats: v.optional(wholeNumber(1), 3),
  maxErrors: v.optional(wholeNumber(1), 3),
  maxHandoffs: v.optional(wholeNumber(1), 3),
  action: refusal,
});
export type LoopGuardOptions = v.InferInput<typeof schema>;

/** Stops an agent that repeats a call, meets the same error again and again, or hands off in a circle. */
export function loopGuard(given?: LoopGuardOptions): Plugin {
  const options = checkOptions("loop-guard", schema, given);
  refuseIdle("loop-guard", options, "model", "it judges tool calls and handoffs");
  const { name, maxRepeats, maxErrors, maxHandoffs } = options;
  const refuse = { deny, ask }[options.action];
  return (hooks) => {
    hooks.guard("tool_start", hookOn("tool_start", options), (e, ctx) => {
      // History holds masked arguments, which the live ones would never equal, so digests are kept instead.
      const trail = runValue<string[]>(ctx, name, e.runId);
      const steps = [...(trail.value ?? []), digest([e.tool, e.args]).slice(0, 16)];
      if (endsInLoop(steps, maxRepeats)) {
        return refuse(`This call to ${e.tool} has been repeated ${maxRepeats} times. Try something else.`);
      }
      if (failsAlike(ctx.run.calls().slice(-maxErrors), e.tool, maxErrors)) {
        return refuse(`${e.tool} has failed ${maxErrors} times in a row with the same error. Try something else.`);
      }
      trail.save(steps.slice(-maxRepeats * longestCycle));
    });
    hooks.guard("handoff", hookOn("handoff", options, "handoffs"), (e, ctx) => {
      const trail = runValue<Record<string, number>>(ctx, `${name}:handoffs`, e.runId);
      const move = JSON.stringify([e.from, e.to]);
      const count = trail.value?.[move] ?? 0;
      if (count >= maxHandoffs) {
        return refuse(`${e.from} has handed off to ${e.to} ${count} times in this run. Finish the task yourself.`);
      }
      trail.save({ ...trail.value, [move]: count + 1 });
    });
  };
}

/** Whether the last step begins another round of a cycle that has already gone round `rounds` times. */
function endsInLoop(steps: readonly string[], rounds: number): boolean {
  // One round of several steps is no repetition yet.
  for (let period = 1; period <= (rounds === 1 ? 1 : longestCycle); period++) {
    const tail = steps.slice(-period * rounds - 1);
    if (tail.length > period * rounds && tail.every((step, at) => step === tail[at % period])) return true;
  }
  return false;
}

function failsAlike(latest: readonly PastCall[], tool: string, times: number): boolean {
  if (latest.length < times || latest.some((call) => call.tool !== tool || call.status !== "error")) return false;
  return new Set(latest.map((call) => JSON.stringify(call.result))).size === 1;
}
