import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { names, parseArgs } from "./args.js";
import type { Command } from "./command.js";
import { searchOf } from "./finders.js";
import { DEEP, DOWNLOAD, firstMark, UNKNOWN } from "./marks.js";

export const downloaders = names("curl wget fetch http https xh aria2c lynx nc ncat netcat");
const lineFilters = names("grep egrep fgrep sort uniq head tail tac");
const silent = names(": true false cd pushd popd export set unset mkdir rm sleep test [");
/** What these print for `eval` only sets up the shell. */
const setUp = /^(ssh-agent|(py|rb|nod)env init|(conda|mamba|micromamba) shell|fnm env|brew shellenv|opam env)\b/;

/** What a command prints, as far as that can be told. `contentOf` knows the files that the script has written. */
export function outputOf(command: Command, contentOf: (file: string) => string | undefined): string {
  const { program, args, input, cwds } = command;
  if (downloaders.has(program)) return DOWNLOAD;
  if (silent.has(program)) return "";
  if (setUp.test(`${program} ${args[0]}`)) return ":\n";
  const search = searchOf(command);
  if (search) return search.lists ? `${search.found.join("\n")}\n` : UNKNOWN;
  switch (program) {
    case "echo":
      return echo(args);
    case "printf":
      return printf(args);
    case "tee":
      return input ?? UNKNOWN;
    case "cat": {
      const files = args.length > 0 ? args : ["-"];
      return files.map((file) => (file === "-" ? input : contentOf(file)) ?? UNKNOWN).join("");
    }
    case "pwd":
      return cwds.length === 1 ? `${cwds[0]}\n` : UNKNOWN;
    case "which":
      return args.length === 1 ? `/usr/bin/${args[0]}\n` : UNKNOWN;
    case "mktemp":
      return temporaryName(args);
    case "git":
      if (args[0] === "merge-base") return `${"0".repeat(40)}\n`;
      if (args.join(" ") === "rev-parse --show-toplevel") return repositoryOf(cwds);
  }
  if (input?.includes(DOWNLOAD) || args.some((arg) => arg.includes(DOWNLOAD))) return DOWNLOAD;
  return input !== undefined && lineFilters.has(program) ? filtered(command, input) : UNKNOWN;
}

function temporaryName(args: readonly string[]): string {
  const { operands, has, value } = parseArgs(args, "-p --suffix");
  const folder = value("-p", "--tmpdir") || (operands.length === 0 || has("-t", "--tmpdir") ? "/tmp" : undefined);
  return `${folder === undefined ? "" : `${folder}/`}${operands[0] ?? "tmp.XXXXXXXXXX"}\n`;
}

function repositoryOf([cwd = UNKNOWN, ...others]: readonly string[]): string {
  if (others.length > 0 || firstMark(cwd) >= 0) return UNKNOWN;
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(`${folder}/.git`)) return `${folder}\n`;
  }
  return UNKNOWN;
}

/** Some of the paths that `find` listed are still below the same folders. */
function filtered({ program, args }: Command, input: string): string {
  if (!input.includes(DEEP)) return UNKNOWN;
  if (!program.endsWith("grep")) return input;
  if (parseArgs(args).has("-o", "-r", "-R", "-c", "-v")) return UNKNOWN;
  // A search narrows a whole tree as a test of `find` does.
  return `${input
    .split("\n")
    .filter((line) => line.includes(DEEP))
    .join("\n")}\n`;
}

function echo(args: readonly string[]): string {
  const start = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
  return start < 0 ? "" : `${decodeEscapes(args.slice(start).join(" "))}${args[0] === "-n" ? "" : "\n"}`;
}

function printf(args: readonly string[]): string {
  const [format = "", ...values] = args[0] === "--" ? args.slice(1) : args;
  if (format === "-v") return "";
  if (/^%s(\\[n0]| )?$/.test(format)) return values.map((value) => value + decodeEscapes(format.slice(2))).join("");
  let used = 0;
  const text = decodeEscapes(format).replace(/%(.)/gs, (_, kind: string) =>
    kind === "s" ? (values[used++] ?? "") : kind === "%" ? "%" : UNKNOWN,
  );
  return values.length > used ? text + UNKNOWN : text;
}

/** Whether `echo` decodes depends on the shell. A newline is assumed, and a character code is unknown. */
function decodeEscapes(text: string): string {
  return text.replace(
    /\\(n|t|0(?!\d)|[xuU0-7])/g,
    (_, code: string) => ({ n: "\n", t: "\t", 0: "\n" })[code] ?? UNKNOWN,
  );
}
