import * as v from "valibot";
import type { Context, Hooks, Plugin, Totals, Window } from "../core/api.js";
import { type Ask, ask, type Deny, deny } from "../core/decisions.js";
import type { HookEvent } from "../core/events.js";
import {
  atLeast,
  checkOptions,
  common,
  hookOn,
  oneOf,
  optionError,
  refusal,
  refuseIdle,
  text,
  wholeNumber,
} from "./shared/options.js";

const whenUnknown = v.optional(oneOf("deny", "ask", "allow"), "deny");

export const schema = v.strictObject({
  ...common,
  usd: v.optional(atLeast(0)),
  tokens: v.optional(wholeNumber(0)),
  calls: v.optional(wholeNumber(0)),
  per: v.optional(text, "session"),
  window: v.optional(oneOf("hour", "day", "month")),
  action: refusal,
  onUnpriced: whenUnknown,
  onMissingTag: whenUnknown,
});
export type BudgetOptions = v.InferInput<typeof schema>;
type Options = v.InferOutput<typeof schema> & { name: string };
type Call = HookEvent<"llm_start" | "tool_start">;
type Verdict = Deny | Ask | undefined;
type Spent = Record<"costUsd" | "tokens" | "unpricedCalls" | "unmeteredCalls" | "calls", number>;

/** Stops a run, a session or all sessions with one tag's value from spending past a limit. */
export function budget(given: BudgetOptions): Plugin {
  const options = checkOptions("budget", schema, given);
  const { usd, tokens, calls, tool } = options;
  const metered = usd !== undefined || tokens !== undefined;
  if (!metered && calls === undefined) throw optionError("budget", 'give a limit: "usd", "tokens" or "calls".');
  if (tool !== undefined && calls === undefined) {
    throw optionError("budget", '"tool" chooses what "calls" counts, so give "calls" too.');
  }
  if (tool !== undefined && !metered) refuseIdle("budget", options, "model", 'with "tool", "calls" counts tool calls');
  if (options.per === "run" && options.window) {
    throw optionError("budget", 'a "window" needs "per" to be session or the name of a tag.');
  }
  return (hooks) => {
    if (metered || tool === undefined) {
      guardModelCalls(hooks, { ...options, tool: undefined, calls: tool === undefined ? calls : undefined });
    }
    if (tool !== undefined) {
      const hook = hookOn("tool_start", options, metered ? "calls" : undefined);
      const limits = { ...options, name: hook.name, usd: undefined, tokens: undefined };
      hooks.guard("tool_start", hook, (e, ctx) => judge(e, ctx, limits));
    }
  };
}

function guardModelCalls(hooks: Hooks, options: Options): void {
  const needsPrice = options.usd !== undefined && options.onUnpriced !== "allow";
  hooks.guard("llm_start", hookOn("llm_start", options), (e, ctx) => {
    if (!needsPrice) return judge(e, ctx, options);
    const probe = { provider: e.provider, model: e.model, time: e.time, usage: { inputTokens: 1, outputTokens: 1 } };
    return hooks.cost(probe).then(async (cost) => {
      const verdict = await judge(e, ctx, options);
      if (cost !== undefined) return verdict;
      const reason = `The model "${e.model}" has no price, so the budget cannot be kept. Add it under "prices".`;
      return strictest(refuse(options.onUnpriced, reason), verdict);
    });
  });
}

function judge(e: Call, ctx: Context, options: Options): Verdict | Promise<Verdict> {
  const { per, window } = options;
  if (per === "run" || per === "session") {
    const spent = spentOf(ctx[per], options);
    return compare(window ? sinceWindowBegan(spent, windowOf(e.time, window), ctx, options) : spent, ctx[per], options);
  }
  if (!Object.hasOwn(e.tags, per)) {
    return refuse(options.onMissingTag, `The budget is per "${per}", and this run has no such tag. Add it to "tags".`);
  }
  return ctx.totals({ tag: per, window }).then((totals) => compare(spentOf(totals, options), totals, options));
}

const unread = { costUsd: 0, tokens: 0, unpricedCalls: 0, unmeteredCalls: 0 };

/** A limit on calls alone reads no usage, so that a replay can decide it on a trace that has none. */
function spentOf(totals: Totals, options: Options): Spent {
  const { tool } = options;
  const metered = options.usd !== undefined || options.tokens !== undefined;
  const { costUsd, tokens, unpricedCalls, unmeteredCalls } = metered ? totals : unread;
  return { costUsd, tokens, unpricedCalls, unmeteredCalls, calls: tool ? totals.count(tool) : totals.modelCalls };
}

function windowOf(time: number, window: Window): string {
  return new Date(time).toISOString().slice(0, { month: 7, day: 10, hour: 13 }[window]);
}

/** A session's totals have no window, so the first call in each window notes where they stood. */
function sinceWindowBegan(spent: Spent, window: string, ctx: Context, { name }: Options): Spent {
  let start = ctx.state.get<{ window: string; spent: Spent }>(name);
  if (start === undefined || start.window < window) {
    start = { window, spent };
    ctx.state.set(name, start);
  }
  const since = { ...spent };
  for (const key of Object.keys(spent) as (keyof Spent)[]) since[key] -= start.spent[key];
  return since;
}

function compare(spent: Spent, totals: Totals, options: Options): Verdict {
  const scope = `for this ${options.per}${options.window ? ` in this ${options.window}` : ""}`;
  const reached = limitReached(spent, options);
  const over = reached && refuse(options.action, `The budget of ${reached.limit} ${scope} is used up${reached.used}.`);
  const unknown =
    (options.usd !== undefined && spent.unpricedCalls > 0) ||
    (options.tokens !== undefined && spent.unmeteredCalls > 0);
  if (!unknown) return over;
  const reason = `The budget ${scope} cannot be kept: calls to ${totals.unpricedModels.join(", ")} had no usage or no price.`;
  return strictest(over, refuse(options.onUnpriced, reason));
}

function limitReached(spent: Spent, { usd, tokens, calls, tool }: Options) {
  // Sums of prices are floats: ten calls at $0.10 must reach $1.
  const costUsd = Number(spent.costUsd.toFixed(9));
  if (usd !== undefined && costUsd >= usd) return { limit: `$${usd}`, used: ` ($${costUsd} spent)` };
  if (tokens !== undefined && spent.tokens >= tokens) return { limit: `${tokens} tokens`, used: ` (${spent.tokens})` };
  if (calls === undefined || spent.calls < calls) return undefined;
  return { limit: tool ? `${calls} calls to ${[tool].flat().join(", ")}` : `${calls} model calls`, used: "" };
}

function refuse(action: Options["onUnpriced"], reason: string): Verdict {
  return action === "allow" ? undefined : { deny, ask }[action](reason);
}

function strictest(first: Verdict, second: Verdict): Verdict {
  return first?.kind !== "deny" && second?.kind === "deny" ? second : (first ?? second);
}
