import { InvalidArgumentError, Option } from "commander";
import type { Capture } from "../core/record.js";
import { command, exitCodes, type SharedFlags, wholeNumber } from "./command.js";
import type { HttpFlags } from "./serve-http.js";

interface Flags extends SharedFlags {
  stdio?: boolean;
  audit?: "async" | "strict";
  capture?: Capture;
  askTimeoutMs?: number;
}

export default command("serve", ["policy", "store"])
  .description("serve the console, the HTTP API and the engine")
  .option("--port <n>", "the port, or 0 for a free one", portNumber, 4665)
  .option("--host <address>", "the address to listen on", hostName, "127.0.0.1")
  .option("--public-url <url>", "where others reach the server, as through a proxy (may be repeated)", publicUrls)
  .option("--tokens <file>", "named tokens, one name:role:token on each line (also: $HOOKPLANE_TOKENS)")
  .addOption(
    new Option("--stdio", "speak the protocol on stdin and stdout, as the Python client expects").conflicts([
      "port",
      "host",
      "publicUrl",
      "tokens",
    ]),
  )
  .addOption(
    new Option("--audit <mode>", "strict: no tool runs before its record is durable").choices(["async", "strict"]),
  )
  .addOption(new Option("--capture <mode>", "what the record keeps").choices(["default", "originals", "metadata"]))
  .option("--ask-timeout-ms <ms>", "how long an action waits for approval (default: 300000)", wholeNumber)
  .action(async ({ stdio, port, host, publicUrl, tokens, ...options }: Flags & HttpFlags) => {
    if (stdio) return serveClient(options);
    await (await import("./serve-http.js")).serveHttp({ port, host, publicUrl, tokens, ...options });
    // A timer that a policy module left open must not keep a stopped server alive.
    process.exit(exitCodes.ok);
  });

function portNumber(text: string): number {
  if (wholeNumber(text) > 65_535) throw new InvalidArgumentError("Give a port from 0 to 65535.");
  return Number(text);
}

/** Node takes an empty host, as from a variable that is not set, to mean every address. */
function hostName(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("Give an address, such as 127.0.0.1.");
  return text.trim().replace(/^\[(.*)\]$/, "$1");
}

function publicUrls(text: string, earlier: URL[] = []): URL[] {
  const url = /^https?:\/\/[^@?#]+$/i.test(text) && URL.parse(text.replace(/\/?$/, "/"));
  if (!url) throw new InvalidArgumentError("Give a whole URL, such as https://hooks.example.com.");
  return [...earlier, url];
}

async function serveClient(options: Omit<Flags, "stdio">): Promise<never> {
  const [{ openHooks }, { serveStdio }] = await Promise.all([
    import("../open.js"),
    import("../server/protocol/stdio.js"),
  ]);
  const orderly = await serveStdio((callbacks) => openHooks({ ...options, ...callbacks }));
  // A timer or socket that a policy module left open must not keep the engine alive without its client.
  process.exit(orderly ? exitCodes.ok : exitCodes.usage);
}
