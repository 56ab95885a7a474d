import { existsSync } from "node:fs";
import { join } from "node:path";
import { quietEnvironment } from "../../src/coverage/python/frameworks.js";
import { cliPath, lacks, root, runProcess } from "../support/environment.js";

/** The interpreter of an environment that scripts/python-envs.sh builds. */
export function interpreter(environment: string) {
  return join(root, ".cache/python", environment, "bin/python");
}

export function lacksPython(environment: string) {
  return lacks(
    `the Python environment "${environment}" (scripts/python-envs.sh)`,
    existsSync(interpreter(environment)),
  );
}

export const pythonEnv = { ...quietEnvironment, HOOKPLANE_COMMAND: `'${process.execPath}' '${cliPath}'` };

export function python(environment: string, args: string[], options: { cwd?: string; env?: object } = {}) {
  return runProcess(interpreter(environment), args, {
    cwd: options.cwd ?? root,
    env: { ...pythonEnv, ...options.env },
  });
}
