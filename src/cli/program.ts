import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { describeError, HookplaneError } from "../core/errors.js";
import { maskText } from "../core/recording/mask.js";
import { printable } from "../core/text.js";
import { exitCodes } from "./command.js";
import { commands } from "./commands.js";

/** Only the command that is named is loaded, so that each starts as fast as it can. */
export async function buildProgram(named?: string): Promise<Command> {
  const program = new Command("hookplane")
    .description("One lifecycle-hook layer for AI agents.")
    .version(manifest.version)
    .exitOverride();
  const all = Object.entries(commands);
  const wanted = all.filter(([name]) => name === named);
  for (const [, load] of wanted.length > 0 ? wanted : all) program.addCommand(throwOnExit((await load()).default));
  return program;
}

function throwOnExit(command: Command): Command {
  for (const child of command.commands) throwOnExit(child);
  return command.exitOverride();
}

export async function runProgram(argv: readonly string[]): Promise<void> {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
    process.exit(process.exitCode ?? exitCodes.ok);
  });
  try {
    await (await buildProgram(argv[0])).parseAsync(argv, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? exitCodes.ok : exitCodes.usage;
      return;
    }
    const { message, code } = describeError(error);
    const expected = error instanceof HookplaneError || code !== undefined;
    const text = expected ? message : ((error as Error | undefined)?.stack ?? message);
    process.stderr.write(`hookplane: ${maskText(text).split("\n").map(printable).join("\n")}\n`);
    process.exitCode = exitCodes.usage;
  }
}
