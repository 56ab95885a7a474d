import { fail, kindOf, lookUp } from "./expression/values.js";

function stepInto(value: unknown, step: string): unknown {
  return lookUp(value, Array.isArray(value) ? Number(step) : step);
}

export function readPath(value: unknown, steps: readonly string[]): unknown {
  return steps.reduce(stepInto, value);
}

/** A copy with one value replaced. Only what lies on the path is copied, and missing maps are made. */
export function withPath(target: unknown, [step, ...rest]: readonly string[], value: unknown): unknown {
  if (step === undefined) return value;
  const inner = withPath(stepInto(target, step), rest, value);
  if (Array.isArray(target)) {
    if (!/^\d+$/.test(step) || Number(step) >= target.length) fail(`The list has no item ${step}.`);
    return target.with(Number(step), inner);
  }
  if (target instanceof Map) return new Map(target).set(step, inner);
  if (!["map", "null"].includes(kindOf(target))) fail(`"${step}" cannot be set inside a ${kindOf(target)}.`);
  return { ...(target as object), [step]: inner };
}
