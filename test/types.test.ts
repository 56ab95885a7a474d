import { expect, it } from "vitest";
import { root, runProcess } from "./support/environment.js";

it("compiles the type tests, in which each forbidden use must be an error", async () => {
  const compiled = await runProcess(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "test"], { cwd: root });
  expect(compiled).toMatchObject({ stdout: "", code: 0 });
});
