import { join } from "node:path";
import { expect, test } from "vitest";
import { lacks, node24, root, runProcess } from "../support/environment.js";

/** Flue does not load on Node 20. There, the test file runs itself again in a child process on Node 24. */
export async function onNode24(file: string, load: () => Promise<unknown>): Promise<void> {
  if (node24 === process.execPath) return void (await load());
  test.skipIf(lacks("Node 24 (set HOOKPLANE_NODE24)", node24))("passes on Node 24", { timeout: 600_000 }, async () => {
    const args = [join(root, "node_modules/vitest/vitest.mjs"), "run", file, "--silent=passed-only"];
    const { code, stdout, stderr } = await runProcess(node24!, args, { cwd: root });
    expect(code, stdout + stderr).toBe(0);
  });
}
