import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const cliPath = join(root, "dist/cli.cjs");

/** For `describe.skipIf`: true, with a message, where something is missing. Under CI it throws instead. */
export function lacks(what: string, found: unknown): boolean {
  if (found) return false;
  if (process.env.CI) throw new Error(`CI needs ${what}.`);
  console.warn(`Skipped: these tests need ${what}.`);
  return true;
}

export function onPath(program: string) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => join(folder, program)).find((path) => existsSync(path));
}

/** A path among the public data sets, which are kept beside the repository, if it is there. */
export function dataPath(name: string) {
  const path = join(process.env.HOOKPLANE_TEST_DATA ?? join(root, "../shared/data"), name);
  return existsSync(path) ? path : undefined;
}

export const node24 =
  Number.parseInt(process.versions.node, 10) >= 24 ? process.execPath : process.env.HOOKPLANE_NODE24;

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "hookplane-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

interface ProcessOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string;
  /** Milliseconds, after which the process is ended. */
  timeout?: number;
}

export function runProcess(program: string, args: string[], { cwd, env, input = "", timeout }: ProcessOptions = {}) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 28, timeout };
    const child = execFile(program, args, options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** Runs the built command. */
export function cli(args: string[], options?: ProcessOptions) {
  return runProcess(process.execPath, [cliPath, ...args], options);
}
