import { Option } from "commander";
import { HookplaneError } from "../core/errors.js";
import type { Capture } from "../core/record.js";
import { command, exitCodes, type SharedFlags, wholeNumber } from "./command.js";

interface Flags extends SharedFlags {
  stdio?: boolean;
  audit?: "async" | "strict";
  capture?: Capture;
  askTimeoutMs?: number;
}

export default command("serve", ["policy", "store"])
  .description("serve the engine to other processes")
  .option("--stdio", "speak the protocol on stdin and stdout, as the Python client expects")
  .addOption(
    new Option("--audit <mode>", "strict: no tool runs before its record is durable").choices(["async", "strict"]),
  )
  .addOption(new Option("--capture <mode>", "what the record keeps").choices(["default", "originals", "metadata"]))
  .option("--ask-timeout-ms <ms>", "how long an action waits for approval (default: 300000)", wholeNumber)
  .action(async ({ stdio, ...options }: Flags) => {
    if (!stdio) throw new HookplaneError("invalid_option", "Give --stdio.");
    await serveClient(options);
  });

async function serveClient(options: Omit<Flags, "stdio">): Promise<never> {
  const [{ openHooks }, { serveStdio }] = await Promise.all([
    import("../open.js"),
    import("../server/protocol/stdio.js"),
  ]);
  const orderly = await serveStdio((callbacks) => openHooks({ ...options, ...callbacks }));
  // A timer or socket that a policy module left open must not keep the engine alive without its client.
  process.exit(orderly ? exitCodes.ok : exitCodes.usage);
}
