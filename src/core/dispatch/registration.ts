import type { Context, GuardOptions, Matcher, ObserverOptions, TransformOptions } from "../api.js";
import { HookplaneError } from "../errors.js";
import { type EventType, eventMap, eventTypes, hasField } from "../events.js";
import { compileMatcher } from "../glob.js";
import { maxTimerMs } from "../limits.js";
import { didYouMean } from "../text.js";

export type HookKind = "transform" | "guard" | "observer";
export type Handler = (event: unknown, ctx: Context) => unknown;
type AnyOptions = TransformOptions & GuardOptions & ObserverOptions;
type Matches = (name: string) => boolean;

/** A checked registration, with its defaults filled in. */
export interface HookSpec extends Required<Omit<AnyOptions, "tool" | "agent" | "model">> {
  kind: HookKind;
  events: readonly EventType[];
  handler: Handler;
  matchers: { tool?: Matcher; agent?: Matcher; model?: Matcher };
  tool: Matches | undefined;
  agent: Matches | undefined;
  model: Matches | undefined;
}

type Check = readonly [valid: (value: unknown) => boolean, expected: string];

const flag: Check = [(value) => typeof value === "boolean", "true or false"];
const oneOf = (...values: string[]): Check => [
  (value) => values.includes(value as string),
  values.map((value) => `"${value}"`).join(" or "),
];
const wholeFrom = (least: number): Check => [
  (value) => Number.isInteger(value) && (value as number) >= least,
  `a whole number from ${least}`,
];
/** Regular expressions, negations and stray or nested braces would be taken as names, and then never match. */
const isPattern = (value: unknown) =>
  typeof value === "string" && /^[^!^[\]|]+$/.test(value) && !/[{}]/.test(value.replace(/\{[^{}]*\}/g, ""));
const matcher: Check = [
  (value) => (Array.isArray(value) ? value.length > 0 && value.every(isPattern) : isPattern(value)),
  'a name, a glob with *, ? or {a,b}, or a list of them, such as ["refund", "cancel_*"]',
];

const checks: Record<keyof AnyOptions, Check> = {
  name: [(value) => typeof value === "string", "a string"],
  tool: matcher,
  agent: matcher,
  model: matcher,
  order: [Number.isFinite, "a number"],
  timeoutMs: [
    (value) => typeof value === "number" && value > 0 && value <= maxTimerMs,
    `a number of milliseconds from 1 to ${maxTimerMs}`,
  ],
  onError: oneOf("open", "closed"),
  shadow: flag,
  parallel: flag,
  maxBlocks: wholeFrom(0),
  onExhausted: oneOf("fail", "ask", "finish"),
  maxQueue: wholeFrom(1),
};

export function checkRegistration(kind: HookKind, event: unknown, given: unknown, handler: unknown): HookSpec {
  const options = given as AnyOptions;
  if (typeof options !== "object" || typeof options?.name !== "string" || options.name.trim() === "") {
    const call = `hooks.${kind === "observer" ? "observe" : kind}(event, { name: "my-hook" }, handler)`;
    throw new HookplaneError("invalid_hook", `Every hook needs options with a name: ${call}.`);
  }
  const refuse = (problem: string): never => {
    throw new HookplaneError("invalid_hook", `Hook "${options.name}": ${problem}`, { hook: options.name });
  };
  if (typeof handler !== "function") refuse("the third argument must be the handler, a function.");
  const events = checkEvents(kind, event, refuse);
  for (const [key, value] of Object.entries(options)) {
    const problem = value === undefined ? undefined : optionProblem(kind, events, key, value);
    if (problem) refuse(problem);
  }
  const { tool, agent, model } = options;
  return {
    kind,
    events: events.filter((type) => (!tool || hasField(type, "tool")) && (!model || hasField(type, "model"))),
    handler: handler as Handler,
    name: options.name,
    matchers: structuredClone({ tool, agent, model }),
    tool: tool ? compileMatcher(tool) : undefined,
    agent: agent ? compileMatcher(agent) : undefined,
    model: model ? compileMatcher(model) : undefined,
    order: options.order ?? 0,
    timeoutMs: options.timeoutMs ?? 5000,
    onError: options.onError ?? (kind === "observer" ? "open" : "closed"),
    shadow: options.shadow ?? false,
    parallel: options.parallel ?? false,
    maxBlocks: options.maxBlocks ?? 3,
    onExhausted: options.onExhausted ?? "fail",
    maxQueue: options.maxQueue ?? 10_000,
  };
}

function checkEvents(kind: HookKind, event: unknown, refuse: (problem: string) => never): readonly EventType[] {
  if (event === "*" || Array.isArray(event)) {
    if (kind !== "observer") refuse(`a ${kind} sits on one event. Register it once for each, under different names.`);
    if (event === "*") return eventTypes;
    if (event.length === 0) refuse('the list of events is empty. Name one, or use "*".');
  }
  const events = [...new Set([event].flat())] as EventType[];
  for (const type of events) {
    if (!eventTypes.includes(type)) {
      const hint = didYouMean(String(type), eventTypes);
      refuse(`there is no event "${String(type)}".${hint} The events are ${eventTypes.join(", ")}.`);
    }
    if (kind === "guard" && eventMap[type].guard.length === 0) {
      refuse(`a guard cannot stop ${type}. Guard "stop" to judge the final answer, or observe ${type}.`);
    }
  }
  return events;
}

function optionProblem(kind: HookKind, events: readonly EventType[], key: string, value: unknown): string | undefined {
  if (!Object.hasOwn(checks, key)) return `there is no option "${key}".${didYouMean(key, Object.keys(checks))}`;
  const [valid, expected] = checks[key as keyof AnyOptions];
  if (!valid(value)) return `${key} must be ${expected}.`;
  if ((key === "tool" || key === "model") && !events.some((type) => hasField(type, key))) {
    const fitting = eventTypes.filter((type) => hasField(type, key)).join(" or ");
    return `${events.join(", ")} has no ${key}, so it would never fire. Remove ${key}, or use ${fitting}.`;
  }
  if ((key === "maxBlocks" || key === "onExhausted") && (kind !== "guard" || events[0] !== "stop")) {
    return `${key} is for a guard on "stop". Remove it.`;
  }
  if (key === "parallel" && value && kind !== "transform") return "parallel is for transforms. Remove it.";
  if (key === "maxQueue" && kind !== "observer") return "maxQueue is for observers. Remove it.";
  if (key === "onError" && value === "closed" && kind === "observer") {
    return "an observer runs after the decision, so it cannot fail closed. Make it a guard.";
  }
  return undefined;
}
