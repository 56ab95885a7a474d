import { describe, expect, it } from "vitest";
import { lacks, root, runProcess } from "../support/environment.js";
import { hasPostgres, usePostgres } from "../support/postgres.js";

async function survives(...flags: string[]) {
  const done = await runProcess(process.execPath, ["faults/kill.mjs", "--kills", "16", ...flags], { cwd: root });
  expect(done).toMatchObject({ code: 0, stdout: expect.stringMatching(/[1-9]\d* ended as unknown/) });
}

it("keeps SQLite whole while its writers are killed", () => survives());

describe.skipIf(lacks("PostgreSQL", hasPostgres))("PostgreSQL", () => {
  const newDatabase = usePostgres();
  it("stays whole while its writers are killed", async () => survives("--store", await newDatabase()));
});
