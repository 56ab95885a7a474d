import { relative } from "node:path";
import { defaultPolicy, locatePolicy } from "../locations.js";
import { loadPolicy } from "../policy/load.js";
import { PolicyError } from "../policy/problems.js";
import { type CheckReport, runTests } from "../policy/run-tests.js";
import { command, exitCodes, type SharedFlags } from "./command.js";
import { paint, plain, print, printJson } from "./terminal.js";

export default command("check", ["policy", "json"])
  .description("validate the policy and run its tests")
  .action(async (flags: SharedFlags) => {
    const policy = locatePolicy(flags.policy) ?? defaultPolicy;
    try {
      const report = await runTests(await loadPolicy(policy));
      const ok = report.tests.every((test) => test.ok);
      process.exitCode = ok ? exitCodes.ok : exitCodes.finding;
      await (flags.json ? printJson({ policy, ok, problems: [], ...report }) : printReport(policy, report));
    } catch (error) {
      if (!flags.json || !(error instanceof PolicyError)) throw error;
      const problems = error.problems.map((problem) => ({ file: error.file, ...problem }));
      process.exitCode = exitCodes.usage;
      await printJson({ policy, ok: false, problems, hooks: [], tests: [] });
    }
  });

async function printReport(policy: string, { hooks, tests }: CheckReport): Promise<void> {
  const file = plain(relative(".", policy));
  for (const { ok, name, line, actual, message } of tests) {
    await print(`${ok ? paint("green", "ok  ") : paint("red", "FAIL")}  ${file}:${line}  ${plain(name)}: ${actual}`);
    if (message) await print(`      ${plain(message)}`);
  }
  const failed = tests.filter((test) => !test.ok).length;
  const all = counted(tests.length, "test");
  const outcome = failed > 0 ? `${failed} of ${all} failed` : tests.length > 0 ? `${all} passed` : "no tests";
  await print(`${file} is valid: ${counted(hooks.length, "hook")}, ${outcome}.`);
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
