import { readFileSync, statSync } from "node:fs";
import { describeError } from "../core/errors.js";
import { checkSize } from "./limits.js";
import { fileStart, PolicyError } from "./problems.js";

const reasons = new Map([
  ["ENOENT", 'There is no such policy file. Check the path, or write one with "hookplane init".'],
  ["ERR_ENCODING_INVALID_ENCODED_DATA", "The policy is not UTF-8 text. Save it as UTF-8."],
]);

/** A policy file's text. One that is too large is refused unread. */
export function readPolicy(path: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("it is not a file. Name the YAML file itself.");
    checkSize(stats.size, path);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (error instanceof PolicyError) throw error;
    const { message, code = "" } = describeError(error);
    throw new PolicyError(
      path,
      [{ ...fileStart, message: reasons.get(code) ?? `The policy cannot be read: ${message}` }],
      error,
    );
  }
}
