import { expect, onTestFinished, test } from "vitest";
import { isPostgresUrl } from "../../src/locations.js";
import { openStore } from "../../src/store/index.js";
import { callTool, collect, stored } from "../support/engine.js";
import { lacks } from "../support/environment.js";
import { hasPostgres, queryPostgres, usePostgres } from "../support/postgres.js";
import { onBothDatabases, open, rawSql } from "./support.js";

/** Hooks on a database that refuses the records which meet a condition, until `allow`. */
async function refusing(store: string, condition: string, options: object = {}) {
  const warnings: string[] = [];
  const hooks = await stored({ store, onWarning: (text) => warnings.push(text), onHookError() {}, ...options });
  const [add, drop] = isPostgresUrl(store)
    ? [
        `ALTER TABLE hookplane_records ADD CONSTRAINT own CHECK (NOT (${condition}))`,
        "ALTER TABLE hookplane_records DROP CONSTRAINT own",
      ]
    : [
        `CREATE TRIGGER own BEFORE INSERT ON hookplane_records WHEN NEW.${condition} BEGIN SELECT RAISE(ABORT, 'no'); END`,
        "DROP TRIGGER own",
      ];
  await rawSql(store, add);
  return { hooks, warnings, allow: () => rawSql(store, drop) };
}

onBothDatabases((place) => {
  test("a record that the database refuses leaves a gap, and holds up no other", async () => {
    const location = await place();
    const { hooks, warnings } = await refusing(location, "tool = 'odd'");
    await Promise.all(["a", "odd", "b"].map((tool) => callTool(hooks, tool, {}, "s")));
    await hooks.flush();
    const records = await collect<any>(hooks.records());
    expect(records).toHaveLength(18);
    expect(records.filter(({ type }) => type === "gap")).toMatchObject([{ lost: 1 }, { lost: 1 }]);
    expect(records.filter(({ type }) => type === "tool_end").map(({ tool }) => tool)).toEqual(["a", "b"]);
    expect(warnings[0]).toMatch(/session "s" was refused/);
    const store = await open(location);
    expect((await store.read("session/s")).rows).toContainEqual({ key: "count/odd", value: "1" });
    expect((await store.verify()).ok).toBe(true);
  });

  test("under strict audit, only the tool whose record is refused is denied", async () => {
    const { hooks } = await refusing(await place(), "tool = 'odd'", { audit: "strict" });
    const calls = await Promise.all(["a", "odd", "b"].map((tool) => callTool(hooks, tool)));
    expect(calls.map(({ status, ran }) => [status, ran.length])).toEqual([
      ["ok", 1],
      ["denied", 0],
      ["ok", 1],
    ]);
  });

  test("an agent whose records are all refused, markers too, holds up no other", async () => {
    const { hooks } = await refusing(await place(), "agent = 'odd'", { audit: "strict" });
    const statuses = [];
    for (const agent of ["odd", "good"]) {
      statuses.push((await hooks.run({ agent }, (run) => run.tool({ tool: "t" }, () => {}))).status);
    }
    expect(statuses).toEqual(["denied", "ok"]);
    expect(await collect(hooks.records({ type: "gap" }))).toHaveLength(6);
  });

  test("a database that refuses every record is down, and none is lost", async () => {
    const { hooks, allow } = await refusing(await place(), "n > 0");
    await callTool(hooks);
    await expect(hooks.flush()).rejects.toMatchObject({ code: "store" });
    await allow();
    await hooks.flush();
    const types = (await collect<any>(hooks.records())).map(({ type }) => type);
    expect(types).toEqual(["run_start", "agent_start", "tool_start", "tool_end", "agent_end", "run_end"]);
  });
});

const newDatabase = usePostgres();

test.skipIf(lacks("PostgreSQL", hasPostgres))("a database that cannot hold all text is refused at once", async () => {
  const admin = await newDatabase();
  const name = `${new URL(admin).pathname.slice(1)}_latin`;
  await queryPostgres(admin, `CREATE DATABASE ${name} ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0`);
  onTestFinished(async () => void (await queryPostgres(admin, `DROP DATABASE ${name} WITH (FORCE)`)));
  await expect(openStore(Object.assign(new URL(admin), { pathname: `/${name}` }).href)).rejects.toThrow(
    /encoding LATIN1.*ENCODING 'UTF8'/,
  );
});
