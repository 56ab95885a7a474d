import type { Matcher } from "./api.js";
import { HookplaneError } from "./errors.js";

const maxAlternatives = 1000;

/** Whether the matcher is one plain name, which a map can look up. */
export function isName(matcher: Matcher | undefined): matcher is string {
  return typeof matcher === "string" && !/[*?{]/.test(matcher);
}

/** Names are not paths, so `*` crosses slashes and dots: `openai/*` and `*gpt*` both work. */
export function compileMatcher(matcher: Matcher): (name: string) => boolean {
  const patterns = (typeof matcher === "string" ? [matcher] : matcher).flatMap(expandBraces);
  const names = new Set(patterns.filter(isName));
  const globs = patterns.filter((pattern) => !names.has(pattern));
  return (name) => names.has(name) || globs.some((glob) => matchesGlob(glob, name));
}

export function expandBraces(pattern: string): string[] {
  let expanded = [""];
  for (const [index, piece] of pattern.split(/\{([^{}]*)\}/).entries()) {
    const choices = index % 2 ? piece.split(",").map((choice) => choice.trim()) : [piece];
    expanded = expanded.flatMap((start) => choices.map((choice) => start + choice));
    if (expanded.length > maxAlternatives) {
      throw new HookplaneError("limit", `The glob "${pattern}" has over ${maxAlternatives} alternatives. Use a list.`);
    }
  }
  return expanded;
}

/** Backs up only to the latest star, so that no name can make it slow. */
function matchesGlob(glob: string, name: string): boolean {
  let g = 0;
  let n = 0;
  let star = -1;
  let resume = 0;
  while (n < name.length) {
    if (glob[g] === "*") [star, resume] = [g++, n];
    else if (glob[g] === "?" || glob[g] === name[n]) [g, n] = [g + 1, n + 1];
    else if (star >= 0) [g, n] = [star + 1, ++resume];
    else return false;
  }
  while (glob[g] === "*") g++;
  return g === glob.length;
}
