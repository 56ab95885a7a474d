import { HookplaneError } from "../core/errors.js";
import { type Chain, type ChainEnd, origin } from "./chain.js";
import { callColumns, type RecordRow, recordColumns } from "./columns.js";
import type { Packed } from "./pack.js";
import { savePayloads } from "./payloads.js";
import { belongsToRun, type RunRow, RunTally } from "./run-tally.js";
import type { Meta } from "./schema.js";
import { joinKeys, type Sql } from "./sql.js";

/** A record that is ready to store. It is made before the write lock is taken. */
export interface Entry extends Packed {
  columns: ReturnType<typeof recordColumns>;
  identity: string;
}

export function toEntry({ record, body, refs, payloads }: Packed): Entry {
  const columns = recordColumns(record);
  return { record, body, refs, payloads, columns, identity: joinKeys(columns.run_id, columns.span_id, columns.type) };
}

/** An open write. Changes to `meta` are saved with it. */
export interface Transaction {
  sql: Sql;
  meta: Meta;
  chain: Chain;
}

export function requireKey({ chain, meta }: Pick<Transaction, "chain" | "meta">): void {
  const problem = chain.keyProblem(meta);
  if (problem) throw new HookplaneError("store", problem);
}

export type Ownership = Pick<RunRow, "owner" | "seen_at">;

/** Adds records to their chains in memory, then saves them with a few statements, however many they are. */
export class Appender {
  readonly #transaction: Transaction;
  readonly #hashes = new Map<string, string>();
  readonly #storedEnds = new Map<string, ChainEnd>();
  readonly #storedRuns = new Map<string, RunRow>();
  readonly #ends = new Map<string, ChainEnd>();
  readonly #runs = new Map<string, RunTally>();
  readonly #added: Entry[] = [];
  readonly #records: RecordRow[] = [];
  readonly #calls: object[] = [];

  private constructor(transaction: Transaction) {
    this.#transaction = transaction;
  }

  /** Reads what is stored about the entries that may be added. */
  static async load(transaction: Transaction, entries: readonly Entry[]): Promise<Appender> {
    const appender = new Appender(transaction);
    if (entries.length === 0) return appender;
    requireKey(transaction);
    const { sql } = transaction;
    const sessions = new Map<string, string[]>();
    const runs = new Map<string, string[]>();
    let last: Entry["columns"] | undefined;
    for (const { columns } of entries) {
      const { run_id, session_id } = columns;
      if (run_id === last?.run_id && session_id === last.session_id) continue;
      sessions.set(session_id, [session_id]);
      runs.set(joinKeys(run_id, session_id), [run_id, session_id]);
      last = columns;
    }
    const identities = entries.map(({ columns }) => [columns.run_id, columns.span_id, columns.type]);
    for (const row of await sql.find<RecordRow>("records", "run_id, span_id, type, hash", identities)) {
      appender.#hashes.set(joinKeys(row.run_id, row.span_id, row.type), row.hash);
    }
    for (const end of await sql.find<ChainEnd>("sessions", "*", [...sessions.values()])) {
      appender.#storedEnds.set(end.session_id, end);
    }
    for (const run of await sql.find<RunRow>("runs", "*", [...runs.values()])) {
      appender.#storedRuns.set(joinKeys(run.run_id, run.session_id), run);
    }
    return appender;
  }

  /** The hash of the record with this identity, if there is one. */
  stored(entry: Entry): string | undefined {
    return this.#hashes.get(entry.identity);
  }

  add(entry: Entry): RecordRow {
    const { chain, meta } = this.#transaction;
    const { columns, record } = entry;
    const { session_id, run_id, span_id, type, time, agent, tool, hooked } = columns;
    const before = this.#ends.get(session_id) ?? this.#storedEnds.get(session_id);
    const n = (before?.n ?? 0) + 1;
    const prev = before?.hash ?? origin;
    const hash = chain.link(n, prev, entry);
    const position = meta.position + this.#records.length + 1;
    const { refs, body } = entry;
    // Spelt out, since a spread makes an object that is several times slower to build and to read.
    const row = { position, n, prev, hash, refs, body, session_id, run_id, span_id, type, time, agent, tool, hooked };
    this.#ends.set(session_id, { session_id, n, hash, time: Math.max(before?.time ?? 0, time) });
    this.#hashes.set(entry.identity, hash);
    this.#added.push(entry);
    this.#records.push(row);
    const call = callColumns(record);
    if (call) this.#calls.push(Object.assign({ position }, call));
    if (belongsToRun(record)) {
      const key = joinKeys(run_id, session_id);
      const tally = this.#runs.get(key) ?? new RunTally(this.#storedRuns.get(key) ?? { position, record });
      this.#runs.set(key, tally);
      tally.add(record, call);
    }
    return row;
  }

  /** `ownership` goes to each run in which these records open the first span. */
  async save(ownership: Ownership = { owner: null, seen_at: null }): Promise<void> {
    if (this.#records.length === 0) return;
    const { sql, chain, meta } = this.#transaction;
    let weight = 0n;
    for (const end of this.#ends.values()) {
      end.time ||= Date.now();
      const before = this.#storedEnds.get(end.session_id);
      weight += chain.weigh(end) - (before ? chain.weigh(before) : 0n);
    }
    const runs = Array.from(this.#runs, ([key, tally]): RunRow => {
      const columns = tally.columns();
      if (columns.open_spans === 0) return Object.assign(columns, { owner: null, seen_at: null });
      const before = this.#storedRuns.get(key);
      const { owner, seen_at } = before?.open_spans && before.owner !== ownership.owner ? before : ownership;
      return Object.assign(columns, { owner, seen_at });
    });
    await savePayloads(sql, this.#added);
    await sql.put("records", this.#records);
    await sql.put("calls", this.#calls);
    await sql.put("runs", runs, "replace");
    await sql.put("sessions", [...this.#ends.values()], "replace");
    Object.assign(meta, chain.advance(meta, meta.position + this.#records.length, weight));
  }
}
