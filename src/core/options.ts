import type { HooksOptions, RunOptions } from "./api.js";
import { HookplaneError } from "./errors.js";
import type { Tags } from "./events.js";
import { maxTimerMs } from "./limits.js";
import { didYouMean } from "./text.js";

export interface EngineOptions extends HooksOptions {
  /** `strict`: no tool runs before its record is durable. Default `async`. */
  audit?: "async" | "strict";
  /** How long an event waits for the store before it fails closed. Default 5,000. */
  storeTimeoutMs?: number;
}

type Check = readonly [valid: (value: unknown) => boolean, expected: string];

const callback: Check = [(value) => typeof value === "function", "a function"];
const milliseconds = (least: number): Check => [
  (value) => typeof value === "number" && value >= least && value <= maxTimerMs,
  `a number of milliseconds from ${least} to ${maxTimerMs}`,
];
const priceKeys = ["input", "output", "cacheRead", "cacheWrite", "cacheWrite1h"];

function isPrice(price: unknown): boolean {
  const entries = Object.entries(price ?? {}).filter(([, usd]) => usd !== undefined);
  const valid = entries.every(([key, usd]) => priceKeys.includes(key) && Number.isFinite(usd) && usd >= 0);
  return valid && ["input", "output"].every((needed) => entries.some(([key]) => key === needed));
}

const memoryChecks: Record<keyof HooksOptions, Check> = {
  maxSessions: [(value) => Number.isInteger(value) && (value as number) > 0, "a whole number from 1"],
  capture: [
    (value) => value === "default" || value === "originals" || value === "metadata",
    '"default", "originals" or "metadata"',
  ],
  prices: [
    (value) => typeof value === "object" && value !== null && Object.values(value).every(isPrice),
    `dollars for a million tokens by model, such as { "my-model": { input: 2, output: 8 } }, with the keys ${priceKeys.join(", ")}`,
  ],
  onAsk: callback,
  askTimeoutMs: milliseconds(0),
  onHookError: callback,
  onWarning: callback,
  onLog: callback,
};

const storeChecks: Record<string, Check> = {
  policy: [(value) => value === false || (typeof value === "string" && value !== ""), "a path, or false for none"],
  store: [
    (value) => value === false || (typeof value === "string" ? value !== "" : "connect" in Object(value)),
    "a SQLite path, a postgres:// URL, a pg Pool, or false for none",
  ],
  audit: [(value) => value === "async" || value === "strict", '"async" or "strict"'],
  storeTimeoutMs: milliseconds(1),
};

export function checkOptions(caller: "createHooks" | "openHooks", options: object): void {
  const checks: Record<string, Check> = caller === "openHooks" ? { ...memoryChecks, ...storeChecks } : memoryChecks;
  const refuse = (problem: string) => new HookplaneError("invalid_option", `${caller}: ${problem}`);
  if (typeof options !== "object" || options === null) throw refuse("the options must be an object.");
  for (const [key, value] of Object.entries(options)) {
    if (value === undefined) continue;
    const check = Object.hasOwn(checks, key) ? checks[key] : undefined;
    if (!check && key in storeChecks) throw refuse(`it does no I/O, so it takes no ${key}. Use await openHooks().`);
    if (!check) throw refuse(`there is no option "${key}".${didYouMean(key, Object.keys(checks))}`);
    if (!check[0](value)) throw refuse(`${key} must be ${check[1]}.`);
  }
}

/** A misspelt session would be a new one each time, in which no limit is ever reached. */
export function checkCall(usage: string, options: unknown, known: readonly string[], fn: unknown): void {
  if (typeof options !== "object" || options === null || typeof fn !== "function") {
    throw new HookplaneError("invalid_option", `Call it as ${usage}.`);
  }
  const stray = Object.keys(options).find((key) => !known.includes(key));
  if (stray !== undefined) {
    throw new HookplaneError("invalid_option", `${usage} has no option "${stray}". It takes ${known.join(", ")}.`);
  }
}

const noTags: Tags = Object.freeze({});

/** A tag without a value is left out, so that it fails as missing instead of sharing a total called "undefined". */
export function mergeTags(base: Tags | undefined, more: RunOptions["tags"]): Tags {
  if (!more) return base ?? noTags;
  const entries = Object.entries(more).filter(([, value]) => value !== undefined && value !== null);
  for (const [name, value] of entries) {
    if (typeof value === "object" || typeof value === "function") {
      throw new HookplaneError("invalid_option", `The tag "${name}" must be a string, a number or a boolean.`);
    }
  }
  return Object.freeze({ ...base, ...Object.fromEntries(entries.map(([name, value]) => [name, String(value)])) });
}
