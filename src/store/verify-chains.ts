import { isDeepStrictEqual } from "node:util";
import type { AnyRecord } from "../core/record.js";
import type { Transaction } from "./appender.js";
import { type ChainEnd, origin } from "./chain.js";
import { callColumns, type RecordRow, recordColumns } from "./columns.js";
import type { Verification } from "./contract.js";
import { PayloadReader } from "./payloads.js";
import { referencesOf, restore } from "./records.js";
import { belongsToRun, type RunColumns, RunTally } from "./run-tally.js";
import { type Condition, fromText, joinKeys, type Row, where } from "./sql.js";

const mostProblems = 100;
const pageSize = 250;

export class Problems {
  readonly list: Verification["problems"] = [];

  get full(): boolean {
    return this.list.length > mostProblems;
  }

  add(message: string, session?: string, cursor?: number): void {
    if (this.full) return;
    const place = { ...(session !== undefined && { sessionId: fromText(session) }), ...(cursor && { cursor }) };
    const last = this.list.length === mostProblems;
    this.list.push(last ? { message: `Only the first ${mostProblems} problems are listed.` } : { ...place, message });
  }
}

interface Session {
  id: string;
  n: number;
  hash: string;
  runs: Map<string, RunTally>;
  /** Its runs' rows can then no longer be derived. */
  damaged: boolean;
}

function differing(expected: object, stored: object | undefined): string | undefined {
  return Object.entries(expected).find(([name, value]) => (stored as Row | undefined)?.[name] !== value)?.[0];
}

function sameRun({ summary, ...columns }: RunColumns, stored: RunColumns | undefined): boolean {
  try {
    return !differing(columns, stored) && isDeepStrictEqual(JSON.parse(summary), JSON.parse(stored?.summary ?? ""));
  } catch {
    return false;
  }
}

/** Walks the records session by session, a page at a time, and derives again all that was derived from them. */
export class ChainWalk {
  readonly counts = { records: 0, runs: 0, calls: 0 };
  readonly #snapshot: Transaction;
  readonly #problems: Problems;
  #payloads: PayloadReader;
  /** Those whose ends are still to check. The last may go on in the next page. */
  readonly #sessions: Session[] = [];

  constructor(snapshot: Transaction, problems: Problems) {
    this.#snapshot = snapshot;
    this.#problems = problems;
    this.#payloads = new PayloadReader(snapshot.sql, { keep: false });
  }

  async run(only: string | undefined): Promise<void> {
    let last: RecordRow | undefined;
    do {
      const page = await this.#pageAfter(last, only);
      await this.#checkPage(page);
      last = page.at(-1);
      await this.#checkEnds(this.#sessions.splice(0, this.#sessions.length - (last ? 1 : 0)));
    } while (last);
  }

  /** In two queries: given one on both columns, SQLite would read a long session from its start for every page. */
  async #pageAfter(last: RecordRow | undefined, only: string | undefined): Promise<RecordRow[]> {
    const read = (...conditions: Condition[]) => {
      const { clause, values } = where(conditions);
      return this.#snapshot.sql.all<RecordRow>(
        `SELECT * FROM hookplane_records WHERE ${clause} ORDER BY session_id, position LIMIT ${pageSize}`,
        ...values,
      );
    };
    if (!last) return read(only === undefined ? ["session_id >= ?", ""] : ["session_id = ?", only]);
    const rest = await read(["session_id = ?", last.session_id], ["position > ?", last.position]);
    return rest.length > 0 || only !== undefined ? rest : read(["session_id > ?", last.session_id]);
  }

  async #checkPage(page: readonly RecordRow[]): Promise<void> {
    const { sql, chain } = this.#snapshot;
    const genuine = new Set(page.filter((row) => chain.link(row.n, row.prev, row) === row.hash));
    const broken = await this.#withBrokenPayloads([...genuine].filter((row) => row.refs !== null));
    const calls = await sql.find(
      "calls",
      "*",
      page.map((row) => [row.position]),
    );
    const callAt = new Map(calls.map((call) => [call.position, call]));
    // A run's preview is the one derived value that needs a payload.
    const starts = [...genuine].filter((row) => row.type === "run_start" && row.refs !== null && !broken.has(row));
    const whole = new Map((await restore(sql, starts)).map((record, at) => [starts[at], record]));
    this.counts.records += page.length;
    this.counts.calls += calls.length;
    for (const row of page) {
      const session = this.#sessionOf(row);
      const problem =
        (genuine.has(row) ? undefined : "does not match its hash: it was edited or forged") ??
        this.#checkPlace(row, session) ??
        (broken.has(row) ? "has a payload that was edited or removed" : undefined) ??
        this.#checkColumns(row, whole.get(row) ?? JSON.parse(row.body), callAt.get(row.position), session);
      Object.assign(session, { n: row.n, hash: row.hash });
      if (problem === undefined) continue;
      session.damaged = true;
      this.#problems.add(`Record ${row.n} ${problem}.`, row.session_id, row.position);
    }
  }

  #sessionOf({ session_id: id }: RecordRow): Session {
    const last = this.#sessions.at(-1);
    if (last?.id === id) return last;
    const session = { id, n: 0, hash: origin, runs: new Map(), damaged: false };
    this.#sessions.push(session);
    return session;
  }

  async #withBrokenPayloads(rows: readonly RecordRow[]): Promise<Set<RecordRow>> {
    const fresh = () => new PayloadReader(this.#snapshot.sql, { keep: false });
    const broken = new Set<RecordRow>();
    await this.#payloads.load(rows.map(referencesOf));
    const { faulty } = this.#payloads;
    if (faulty || this.#payloads.size > 100_000) this.#payloads = fresh();
    if (!faulty) return broken;
    // Only now is it worth finding out whose they are.
    for (const row of rows) {
      const reader = fresh();
      if (!this.#problems.full) await reader.load([referencesOf(row)]);
      if (this.#problems.full || reader.faulty) broken.add(row);
    }
    return broken;
  }

  #checkPlace(row: RecordRow, session: Session): string | undefined {
    if (row.position > this.#snapshot.meta.position) return "has a cursor that the store never gave out";
    if (row.n === session.n + 1) return row.prev === session.hash ? undefined : "does not link to the one before it";
    const place = session.n === 0 ? "comes first" : `follows record ${session.n}`;
    return `${place}: records were ${row.n > session.n ? "removed" : "added"} or reordered`;
  }

  #checkColumns(row: RecordRow, record: AnyRecord, storedCall: Row | undefined, session: Session): string | undefined {
    const column = differing(recordColumns(record), row);
    if (column) return `disagrees with its column ${column}, which was edited`;
    const call = callColumns(record);
    if (call ? differing(call, storedCall) : storedCall) return "disagrees with its row in hookplane_calls";
    if (!belongsToRun(record)) return undefined;
    const tally = session.runs.get(row.run_id) ?? new RunTally({ position: row.position, record });
    session.runs.set(row.run_id, tally);
    tally.add(record, call);
    return undefined;
  }

  async #checkEnds(sessions: readonly Session[]): Promise<void> {
    const { sql } = this.#snapshot;
    const ids = sessions.map(({ id }) => [id]);
    const ends = new Map((await sql.find<ChainEnd>("sessions", "*", ids)).map((end) => [end.session_id, end]));
    const runIds = sessions.flatMap(({ id, runs }) => Array.from(runs.keys(), (run) => [run, id]));
    const rows = await sql.find<RunColumns>("runs", "*", runIds);
    const runs = new Map(rows.map((row) => [joinKeys(row.run_id, row.session_id), row]));
    this.counts.runs += rows.length;
    for (const { id, n, hash, damaged, runs: tallies } of sessions) {
      const end = ends.get(id);
      if (!end) this.#problems.add("The session has records, but the store has no end for its chain.", id);
      else if (end.n > n) this.#problems.add(`The chain's tail was cut: it ends at record ${n} of ${end.n}.`, id);
      else if (end.hash !== hash) this.#problems.add("The chain's last record was added or replaced.", id);
      if (damaged || end?.hash !== hash) continue;
      for (const [run, tally] of tallies) {
        if (sameRun(tally.columns(), runs.get(joinKeys(run, id)))) continue;
        this.#problems.add(`Run ${run} disagrees with its row in hookplane_runs, which was edited or removed.`, id);
      }
    }
  }
}
