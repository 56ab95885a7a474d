import { join } from "node:path";
import { expect, it } from "vitest";
import { runProcess } from "../support/environment.js";

it("holds no more after 50,000 sessions than after 20,000", { timeout: 300_000 }, async () => {
  const script = join(import.meta.dirname, "many-sessions.mjs");
  const { code, stdout, stderr } = await runProcess(process.execPath, ["--expose-gc", script], { timeout: 280_000 });
  expect(code, stderr).toBe(0);
  const { early, late, aborted } = JSON.parse(stdout);
  expect(aborted).toBe(5000);
  expect(late / early).toBeLessThan(1.1);
});
