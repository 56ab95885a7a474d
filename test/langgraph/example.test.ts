import { expect, test } from "vitest";
import { root, runProcess } from "../support/environment.js";

test("the example runs", async () => {
  const { stdout, stderr } = await runProcess(process.execPath, ["examples/langgraph/must-look-up.mjs"], { cwd: root });
  expect(stderr).toBe("");
  expect(stdout.trim().split("\n")).toEqual(["stop: blocked", "stop: ok", "Order 17 shipped on Monday."]);
});
