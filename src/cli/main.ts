#!/usr/bin/env node
const { runProgram } = await import("./program.js");
await runProgram(process.argv.slice(2));

export {};
