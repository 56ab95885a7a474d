import { hash } from "node:crypto";
import type { Transaction } from "./appender.js";
import { type ChainEnd, toHex } from "./chain.js";
import type { Verification } from "./contract.js";
import { type Sql, toKey, type Value, where } from "./sql.js";
import { ChainWalk, Problems } from "./verify-chains.js";

async function* inKeyOrder<T>(sql: Sql, table: string, key: keyof T & string): AsyncGenerator<T> {
  let after: Value | undefined;
  do {
    const { clause, values } = where([[`${key} > ?`, after]]);
    const page = await sql.all<T>(`SELECT * FROM ${table} WHERE ${clause} ORDER BY ${key} LIMIT 2000`, ...values);
    yield* page;
    after = (page.at(-1)?.[key] ?? undefined) as Value | undefined;
  } while (after !== undefined);
}

/** Adds up every chain's end, pruned or not, and compares that with the sealed sum. */
async function checkEnds({ sql, chain, meta }: Transaction, problems: Problems, only: string | undefined) {
  const totals = { sessions: 0, prunedSessions: 0 };
  let [weight, head] = [0n, 0n];
  for await (const end of inKeyOrder<ChainEnd>(sql, "hookplane_sessions", "session_id")) {
    weight += chain.weigh(end);
    if (only !== undefined && end.session_id !== only) continue;
    totals.sessions++;
    head += BigInt(`0x${hash("sha256", `${end.session_id}\n${end.n}\n${end.hash}`)}`);
  }
  for await (const end of inKeyOrder<ChainEnd & { id: number }>(sql, "hookplane_pruned", "id")) {
    weight += chain.weigh(end);
    if (only === undefined || end.session_id === only) totals.prunedSessions++;
  }
  const keyProblem = chain.keyProblem(meta);
  if (keyProblem) problems.add(keyProblem);
  else if (!chain.isSealed(meta)) problems.add("The store's seal is broken: its header was edited.");
  else if (toHex(weight) !== meta.ends) {
    problems.add("The chains' ends do not add up to the store's seal: a session was removed, added or cut short.");
  }
  return { ...totals, head: hash("sha256", toHex(head)) };
}

/** Rows that the walk along the chains cannot have met. */
async function checkStrays(sql: Sql, problems: Problems, walk: ChainWalk, only: string | undefined): Promise<void> {
  const { clause, values } = where([["session_id = ?", only]]);
  const without = (table: string, other: string) =>
    sql.all<{ session_id: string }>(
      `SELECT DISTINCT session_id FROM hookplane_${table} own WHERE ${clause}
       AND NOT EXISTS (SELECT 1 FROM hookplane_${other} other WHERE other.session_id = own.session_id) LIMIT 100`,
      ...values,
    );
  const emptied = [...(await without("sessions", "records")), ...(await without("runs", "records"))];
  for (const session of new Set(emptied.map((row) => row.session_id))) {
    problems.add("All of the session's records were removed.", session);
  }
  if (problems.list.length > 0) return;
  for (const table of only === undefined ? (["records", "runs", "calls"] as const) : (["runs"] as const)) {
    const [all] = await sql.all<{ n: number }>(
      `SELECT count(*) AS n FROM hookplane_${table} WHERE ${clause}`,
      ...values,
    );
    const added = (all?.n ?? 0) - walk.counts[table];
    if (added > 0) problems.add(`Rows that no chain accounts for were added to hookplane_${table}: ${added}.`);
  }
}

export async function verify(snapshot: Transaction, sessionId: string | undefined): Promise<Verification> {
  const only = toKey(sessionId);
  const problems = new Problems();
  const walk = new ChainWalk(snapshot, problems);
  // With the wrong key every hash would differ, which says nothing about the records.
  if (!snapshot.chain.keyProblem(snapshot.meta)) {
    await walk.run(only);
    await checkStrays(snapshot.sql, problems, walk, only);
  }
  const { sessions, prunedSessions, head } = await checkEnds(snapshot, problems, only);
  const [ok, keyed] = [problems.list.length === 0, snapshot.meta.key_check !== null];
  return { ok, keyed, sessions, records: walk.counts.records, prunedSessions, head, problems: problems.list };
}
