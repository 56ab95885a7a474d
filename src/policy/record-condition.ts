import type { Context } from "../core/api.js";
import { HookplaneError } from "../core/errors.js";
import type { AnyRecord } from "../core/record.js";
import { expectKind, Mistake } from "./expression/checks.js";
import { evaluator } from "./expression/evaluate.js";
import { lowerExpression } from "./expression/lower.js";
import { compilePattern } from "./expression/pattern.js";
import { isFault } from "./expression/values.js";

/** A condition over stored records. They differ in their fields, so one that lacks a field simply does not match. */
export function recordCondition(source: string): (record: AnyRecord) => boolean {
  const evaluate = evaluator(check(source), compilePattern);
  return (record) => {
    try {
      return evaluate(record, undefined as unknown as Context) === true;
    } catch (error) {
      if (isFault(error)) return false;
      throw error;
    }
  };
}

function check(source: string) {
  try {
    const onPattern = (pattern: string | undefined) => pattern !== undefined && compilePattern(pattern);
    const checked = lowerExpression(source, { event: "record", onPattern });
    expectKind(checked, "bool");
    return checked.tree;
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    throw new HookplaneError("invalid_option", `In the condition, at column ${error.offset + 1}: ${error.message}`);
  }
}
