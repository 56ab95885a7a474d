import { setTimeout as sleep } from "node:timers/promises";
import { requireKey, type Transaction } from "./appender.js";
import type { ChainEnd } from "./chain.js";
import { listed, type Sql } from "./sql.js";

export interface Pruned {
  sessions: number;
  records: number;
}

/** Agents wait while a batch holds the write lock, so batches are small. */
const batch = { sessions: 200, records: 5000 };

export async function countOld(sql: Sql, before: number): Promise<Pruned> {
  const [old] = await sql.all<Pruned>(
    "SELECT count(*) AS sessions, coalesce(sum(n), 0) AS records FROM hookplane_sessions WHERE time < ?",
    before,
  );
  return { sessions: old?.sessions ?? 0, records: old?.records ?? 0 };
}

async function dropSessions(sql: Sql, ends: readonly ChainEnd[]): Promise<void> {
  const ids = JSON.stringify(ends.map((end) => end.session_id));
  const theirs = `session_id IN ${listed(sql)}`;
  await sql.all(
    `DELETE FROM hookplane_payloads WHERE hash IN (SELECT hash FROM hookplane_uses WHERE ${theirs})
     AND NOT EXISTS (SELECT 1 FROM hookplane_uses other
       WHERE other.hash = hookplane_payloads.hash AND other.body IS NULL AND NOT other.${theirs})`,
    ids,
    ids,
  );
  await sql.all(
    `DELETE FROM hookplane_calls WHERE position IN (SELECT position FROM hookplane_records WHERE ${theirs})`,
    ids,
  );
  await sql.all(`DELETE FROM hookplane_state WHERE scope IN (SELECT scope FROM hookplane_scopes WHERE ${theirs})`, ids);
  for (const table of ["uses", "records", "runs", "scopes", "approvals", "sessions"]) {
    await sql.all(`DELETE FROM hookplane_${table} WHERE ${theirs}`, ids);
  }
}

/** Each chain's end moves to the list of pruned sessions, which the store's seal covers as it covered the end. */
async function pruneBatch(transaction: Transaction, before: number, from: string): Promise<ChainEnd[]> {
  requireKey(transaction);
  const { sql, chain, meta } = transaction;
  const old = await sql.all<ChainEnd>(
    "SELECT * FROM hookplane_sessions WHERE session_id >= ? AND time < ? ORDER BY session_id LIMIT ?",
    from,
    before,
    batch.sessions,
  );
  let records = 0;
  const ends = old.filter((end) => {
    records += end.n;
    return records - end.n < batch.records;
  });
  if (ends.length === 0) return ends;
  await dropSessions(sql, ends);
  const [last] = await sql.all<{ id: number | null }>("SELECT max(id) AS id FROM hookplane_pruned");
  const proofs = ends.map((end, at) => ({ id: (last?.id ?? 0) + at + 1, ...end, pruned_at: Date.now() }));
  await sql.put("pruned", proofs);
  const weigh = (all: readonly ChainEnd[]) => all.reduce((sum, end) => sum + chain.weigh(end), 0n);
  Object.assign(meta, chain.advance(meta, meta.position, weigh(proofs) - weigh(ends)));
  return ends;
}

/** State and approvals of sessions that never stored a record go by their own age. */
async function dropStrays({ sql }: Transaction, before: number): Promise<void> {
  const stray = (table: string, time: string) =>
    `FROM hookplane_${table} WHERE ${time} < ? AND session_id IS NOT NULL
     AND NOT EXISTS (SELECT 1 FROM hookplane_sessions s WHERE s.session_id = hookplane_${table}.session_id)`;
  await sql.all(`DELETE FROM hookplane_state WHERE scope IN (SELECT scope ${stray("scopes", "time")})`, before);
  await sql.all(`DELETE ${stray("scopes", "time")}`, before);
  await sql.all(`DELETE ${stray("approvals", "expires_at")}`, before);
}

export async function pruneAll(
  transact: <T>(work: (transaction: Transaction) => Promise<T>) => Promise<T>,
  before: number,
): Promise<Pruned> {
  const pruned = { sessions: 0, records: 0 };
  for (let from: string | undefined = ""; from !== undefined; ) {
    const start: string = from;
    const ends = await transact((transaction) => pruneBatch(transaction, before, start));
    pruned.sessions += ends.length;
    for (const end of ends) pruned.records += end.n;
    from = ends.at(-1)?.session_id;
    // Long enough for a writer in another process to find the lock free.
    if (from !== undefined) await sleep(15);
  }
  await transact((transaction) => dropStrays(transaction, before));
  return pruned;
}
