import { RE2JS } from "re2js";
import { describeError } from "../../core/errors.js";
import { fail } from "./values.js";

/** RE2 takes time linear in the text, which a model writes. JavaScript's own engine backtracks. */
export function compilePattern(source: string): (text: string) => boolean {
  try {
    const pattern = RE2JS.compile(source);
    return (text) => pattern.test(text);
  } catch (error) {
    return fail(`Not an RE2 pattern (${describeError(error).message}). RE2 has no lookaround or backreferences.`);
  }
}
