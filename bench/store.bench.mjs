// What it costs to write the record: time beside raw inserts, and size as a conversation grows.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import pg from "pg";
import { compare, quick, result } from "./harness.mjs";
import { commitsOf, openStore, rawSqlite, sqlitePath, turn, withPostgres } from "./store-support.mjs";

const batchSize = 100;
const [rounds, calls] = quick ? [2, 2] : [20, 15];

/** Both sides get the same records, turn them into JSON, and commit each batch durably. */
async function throughput(database, store, raw, { atLeast, newSessionId } = {}) {
  const batches = Array.from({ length: Math.ceil(rounds * 1.2) * calls }, () =>
    Array.from({ length: batchSize / 10 }, () => turn(newSessionId?.())).flat(),
  );
  const next = { store: batches.map(commitsOf).values(), raw: batches.values() };
  const times = await compare(
    { store: () => store.write(next.store.next().value), raw: () => raw.insert(next.raw.next().value) },
    { rounds, calls },
  );
  const { ok, records } = await store.verify();
  assert.deepEqual({ ok, records }, { ok: true, records: await raw.count() });
  await store.close();
  const rate = (ms) => Math.round((batchSize / ms) * 1000).toLocaleString("en-US");
  const bytes = Math.round(JSON.stringify(batches[0]).length / batchSize);
  result({
    work: `records stored a second, ${database}`,
    beside: "raw batched inserts of the same records, equally durable",
    value: times.raw / times.store,
    atLeast,
    detail: `${rate(times.store)} against ${rate(times.raw)}; ${bytes} bytes each, ${batchSize} a commit`,
  });
}

function sqliteLog() {
  const sqlite = rawSqlite();
  sqlite.exec("CREATE TABLE log (id INTEGER PRIMARY KEY, body TEXT)");
  const insert = sqlite.prepare("INSERT INTO log (body) VALUES (?)");
  return {
    insert(records) {
      sqlite.exec("BEGIN IMMEDIATE");
      for (const record of records) insert.run(JSON.stringify(record));
      sqlite.exec("COMMIT");
    },
    count: () => sqlite.prepare("SELECT count(*) AS n FROM log").get().n,
  };
}

await throughput("SQLite", await openStore(sqlitePath()), sqliteLog(), { atLeast: 0.3 });
await throughput("SQLite, with random session ids", await openStore(sqlitePath()), sqliteLog(), {
  atLeast: 0.3,
  newSessionId: randomUUID,
});

await withPostgres(async (newDatabase) => {
  const client = new pg.Client(await newDatabase());
  await client.connect();
  await client.query("CREATE TABLE log (id BIGSERIAL PRIMARY KEY, body TEXT)");
  const values = Array.from({ length: batchSize }, (_, at) => `($${at + 1})`);
  const log = {
    insert: (records) =>
      client.query(
        `INSERT INTO log (body) VALUES ${values}`,
        records.map((one) => JSON.stringify(one)),
      ),
    count: async () => Number((await client.query("SELECT count(*) FROM log")).rows[0].count),
  };
  await throughput("PostgreSQL", await openStore(await newDatabase()), log);
  await client.end();
});

async function sizeAfter(turns) {
  const path = sqlitePath();
  const conversation = await openStore(path);
  const history = [];
  for (let at = 0; at < turns; at++) await conversation.write(commitsOf(turn("session", history)));
  await conversation.close();
  return statSync(path).size;
}

// An empty store's own pages would flatter the ratio, so they are left out.
const [empty, short, long] = [await sizeAfter(0), await sizeAfter(20), await sizeAfter(200)];
result({
  work: "store size after 200 turns",
  beside: "after 20 turns",
  value: (long - empty) / (short - empty),
  atMost: 12,
  detail: `${(long - empty) >> 10} KiB against ${(short - empty) >> 10} KiB, beyond an empty store's ${empty >> 10} KiB`,
});
