import { parseArgs } from "./args.js";
import type { Command } from "./command.js";
import { firstMark, isUnknown, markGlobs, matchesGlob, STAR } from "./marks.js";

/** A user's pattern, such as `git push --tags`: a program, then words with `*` and `?`. */
export class Pattern {
  readonly text: string;
  readonly #program: string;
  readonly #words: readonly string[];
  readonly #flags: readonly [string, string][];
  readonly #operands: readonly string[];

  constructor(text: string) {
    const words = text.match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
    const [program = "", ...rest] = words.map((word) => markGlobs(word.replace(/^(["'])(.*)\1$/s, "$2")));
    const { flags, operands } = parseArgs(rest);
    this.text = text;
    this.#program = program.slice(program.lastIndexOf("/") + 1).toLowerCase();
    this.#words = rest;
    this.#flags = [...flags];
    this.#operands = operands.at(-1) === STAR ? operands.slice(0, -1) : operands;
  }

  /** For `deny` and `ask`, loosely: its flags in any order, and its other words in order with anything between. */
  catches({ program, args }: Command): "yes" | "maybe" | "no" {
    if (!matchesGlob(this.#program, program)) return "no";
    const { flags, operands } = parseArgs(args, "--message");
    const hasFlag = ([name, value]: [string, string]) =>
      [...flags].some(([flag, given]) => matchesGlob(name, flag) && (!value || gives(value, given, flag, args)));
    if (!this.#flags.every(hasFlag)) return "no";
    let matched = 0;
    for (const operand of operands) matched += Number(matchesGlob(this.#operands[matched] ?? "\0", operand));
    if (matched === this.#operands.length) return "yes";
    const differs = this.#operands.findIndex((word, at) => !matchesGlob(word, operands[at] ?? "\0"));
    // With none of the pattern's other words in sight, an unknown first word is no reason to ask.
    const rest = this.#operands.slice(differs + 1);
    if (differs === 0 && !rest.every((word) => operands.some((operand) => matchesGlob(word, operand)))) return "no";
    return firstMark(operands[differs] ?? "") >= 0 ? "maybe" : "no";
  }

  /** For `allow`, strictly: word for word from the start. A last `*` stands for the rest. */
  covers({ program, args }: Command): "whole" | "start" | "no" {
    const open = this.#words.at(-1) === STAR;
    const words = open ? this.#words.slice(0, -1) : this.#words;
    const fits = (word: string, at: number) => {
      const arg = args[at];
      return word === arg || (arg !== undefined && !isUnknown(arg) && !arg.includes("..") && matchesGlob(word, arg));
    };
    if (!matchesGlob(this.#program, program) || !words.every(fits)) return "no";
    if (open || args.length === words.length) return "whole";
    // `topic/*` says which targets are meant, so a further one must be such a one too.
    const last = words.at(-1) ?? "";
    const stray = (arg: string, at: number) => at >= words.length && !arg.startsWith("-") && !fits(last, at);
    return last.includes(STAR) && args.some(stray) ? "no" : "start";
  }

  /** Whether it allows a kind of command, as `git reset --hard` does, and not one on certain targets. */
  get namesNoTarget(): boolean {
    return this.#operands.length <= (this.#program === "git" ? 1 : 0);
  }

  /** The command without the arguments that follow this pattern's words. */
  startOf(command: Command): Command {
    return { ...command, args: command.args.slice(0, this.#words.length) };
  }
}

/** `--env=prod` in a pattern catches `--env prod` too. */
function gives(wanted: string, given: string, flag: string, args: readonly string[]): boolean {
  return matchesGlob(wanted, given || (args[args.indexOf(flag) + 1] ?? ""));
}
