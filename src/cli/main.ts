#!/usr/bin/env node
import { launchHook } from "../adapters/coding/launch.js";

const argv = process.argv.slice(2);
// `hook` runs before every tool call of a coding agent, so it has a bundle of its own.
if (argv[0] === "hook" && !argv.includes("--help") && !argv.includes("-h")) {
  await launchHook(`${import.meta.dirname}/hook`, argv.slice(1));
} else {
  const { runProgram } = await import("./program.js");
  await runProgram(argv);
}
