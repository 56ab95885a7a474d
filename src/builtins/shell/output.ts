import { names, parseArgs } from "./args.js";
import type { Command } from "./command.js";
import { readFind } from "./find.js";
import { DEEP, DOWNLOAD, UNKNOWN } from "./marks.js";

export const downloaders = names("curl wget fetch http https xh aria2c lynx nc ncat netcat");
const lineFilters = names("grep egrep fgrep sort uniq head tail tac");
const silent = names(": true false cd pushd popd export set unset mkdir rm sleep test [");

/** What a command prints, as far as that can be told. `contentOf` knows the files that the script has written. */
export function outputOf(command: Command, contentOf: (file: string) => string | undefined): string {
  const { program, args, input, cwds } = command;
  if (downloaders.has(program)) return DOWNLOAD;
  if (silent.has(program)) return "";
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
      return args.every((arg) => /^-[dqut]+$/.test(arg)) ? "/tmp/tmp.XXXXXXXXXX\n" : UNKNOWN;
    case "find": {
      const { found, lists } = readFind(args);
      return lists ? `${found.join("\n")}\n` : UNKNOWN;
    }
  }
  if (input?.includes(DOWNLOAD) || args.some((arg) => arg.includes(DOWNLOAD))) return DOWNLOAD;
  return input !== undefined && lineFilters.has(program) ? filtered(command, input) : UNKNOWN;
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
