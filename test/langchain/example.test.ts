import { expect, test } from "vitest";
import { root, runProcess } from "../support/environment.js";

test("the example runs", async () => {
  const { stdout, stderr } = await runProcess(process.execPath, ["examples/langchain/refunds.mjs"], { cwd: root });
  expect(stderr).toBe("");
  expect(stdout.trim().split("\n")).toEqual(["support: refund denied", "A manager has to approve that refund."]);
});
