import { join } from "node:path";
import { expect, test } from "vitest";
import { root, runProcess, scratch } from "../support/environment.js";

test("the ADK review needs 6 calls instead of 15, and advise finds the other 9", async () => {
  const example = join(root, "examples/adk-review/main.mjs");
  const { code, stdout, stderr } = await runProcess(process.execPath, [example], { cwd: scratch() });
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).toContain("The model is scripted");
  expect(stdout).toContain("model-only: 15 model calls a review\nwith-hooks: 6 model calls a review");
  expect(stdout).toContain("are the same in both runs");
  const expected = [
    /copy: On new input, project only passed input\.projectId on to get_project/,
    /lookup: anti_patterns made the same call to get_catalog in each of its 12 runs/,
    /field: On new input, decision gave a reply that follows from \S+\.severity alone/,
    /lookup: recommendation made the same call to get_guidelines/,
    /copy: On new input, audit only passed .* on to write_audit/,
    /copy: After write_audit, audit gave the same reply/,
    /copy: After upload_report, upload only copied/,
    /copy: On new input, merger only copied, merged/,
    /copy: On new input, email only passed \S+\.projectId on to get_owner/,
  ];
  for (const finding of expected) expect(stdout).toMatch(finding);
  // The tenth is the decision again: some of its requests are also repeats.
  expect(stdout).toContain("10 findings in 180 model calls");
});
