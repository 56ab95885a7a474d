import { names, parseArgs } from "./args.js";
import type { Command } from "./command.js";
import { searchOf } from "./finders.js";
import { inlineCode } from "./interpreters.js";
import { gitFlags, launchesOf } from "./launches.js";
import { DEEP, firstMark } from "./marks.js";

const takesText = names("echo printf : true false eval alias export");
const searches = names("grep egrep fgrep rg ag ack");
/** The first operand of these is code, in which `.key` is no file. */
const takesProgram = names("jq yq sed awk gawk");
/** A glob given to one of these shows no more than names. */
const lists = names("ls du stat file wc test [ tree");

/** The words of a command that may be paths. A message, a search pattern or what is echoed is not one. */
export function namedPaths(command: Command): string[] {
  const { program, path, args } = command;
  if (takesText.has(program)) return [];
  const words = path.includes("/") ? [path] : [];
  if (args.length > 0) for (const word of pathWords(command)) words.push(...spellings(word));
  const code = inlineCode(command);
  if (code) for (const quoted of code.matchAll(/["']([^"'\s]{1,4096})(?=["'])/g)) words.push(quoted[1] as string);
  return words.filter((word) => word !== "" && !(lists.has(program) && args.length > 0 && firstMark(word) >= 0));
}

function pathWords(command: Command): readonly string[] {
  const { program, args } = command;
  if (searches.has(program)) return searched(args);
  if (takesProgram.has(program)) {
    const { operands, value } = parseArgs(args, program === "sed" ? "-e -f --expression --file" : "-f -F");
    const inFlag = value("-f", "--file") || value("-e", "--expression");
    return [...operands.slice(inFlag ? 0 : 1), value("-f", "--file") ?? ""];
  }
  const search = searchOf(command);
  if (search) return search.found.map((path) => path.split(`/${DEEP}`, 1)[0] as string);
  if (program === "git") {
    const [subcommand, ...rest] = parseArgs(args, gitFlags, true).operands;
    if (subcommand === "grep") return searched(rest);
    return args.filter(
      (arg, at) => !/^(-[a-z]*m|--message|--grep|-[SG])$/.test(args[at - 1] ?? "") && !/^--(message|grep)=/.test(arg),
    );
  }
  // What a wrapper passes on is judged with the program that gets it.
  const passed = new Set(
    launchesOf(command).flatMap((launch) =>
      "argv" in launch ? launch.argv.slice(1) : "script" in launch ? launch.script : [],
    ),
  );
  return args.filter((arg, at) => !passed.has(arg) && !/^--(exclude|ignore)/.test(arg) && args[at - 1] !== "--exclude");
}

function searched(args: readonly string[]): string[] {
  const valued = "-e -f -A -B -C -m -g -t --regexp --file --exclude --exclude-dir --include --glob";
  const { operands, value, has } = parseArgs(args, valued);
  const files = has("-e", "-f", "--regexp", "--file") ? operands : operands.slice(1);
  return [...files, value("-f", "--file") ?? "", value("--include") ?? ""];
}

/** A path may follow `--file=`, `if=`, curl's `@`, git's `HEAD:` or a short flag. */
function spellings(word: string): string[] {
  const prefix = /^(?:[^=/\s]{0,64}=[@<]?|@|file:\/\/|[\w^~.-]{0,64}:(?!\/\/)|-[a-zA-Z](?=[./~]))/.exec(word);
  return prefix ? [word, word.slice(prefix[0].length)] : [word];
}
