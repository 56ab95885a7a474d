import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyMutant, mutants } from "../../faults/mutants.mjs";
import { root } from "../support/environment.js";

// Whoever changes an enforcement line changes its mutant too, and runs `node faults/mutate.mjs NAME`.
test.each(mutants.map((mutant) => [mutant.name, mutant]))("the mutant %s still applies", (_, mutant) => {
  expect(mutant).toMatchObject({ replacement: expect.any(String), filter: expect.any(String) });
  const source = readFileSync(join(root, mutant.file), "utf8");
  expect(applyMutant(mutant, source)).not.toBe(source);
  expect(existsSync(join(root, mutant.test))).toBe(true);
});

test.each(["", "a a"])("a text that is not there exactly once is refused: %j", (source) => {
  expect(() => applyMutant({ file: "one.ts", text: "a", replacement: "b" }, source)).toThrow("must be there once");
});
