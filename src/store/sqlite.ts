import { chmodSync, closeSync, existsSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync, StatementSync } from "node:sqlite";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { describeError, HookplaneError } from "../core/errors.js";
import type { StoreOptions } from "./contract.js";
import {
  type Access,
  type Database,
  onConflict,
  type Row,
  type Sql,
  type Table,
  tableKeys,
  type Value,
} from "./sql.js";

/** Before 3.51.3, SQLite could lose commits when several processes wrote. Before 24.15, Node warns on loading it. */
export function loadDriver(): typeof DatabaseSync {
  // Not `localeCompare`, whose collation tables take several milliseconds to load.
  const rank = (version: string) =>
    version.split(".", 3).reduce((sum, part) => sum * 1000 + Number.parseInt(part, 10), 0);
  const from = (version: string | undefined, least: string) => version !== undefined && rank(version) >= rank(least);
  const { node, sqlite } = process.versions;
  const quiet = from(node, node.startsWith("24.") ? "24.15.0" : "25.7.0");
  if (quiet && from(sqlite, "3.51.3")) return process.getBuiltinModule("node:sqlite").DatabaseSync;
  return process.getBuiltinModule("node:module").createRequire(import.meta.url)("@photostructure/sqlite").DatabaseSync;
}

/** The fallback driver names every cell anew, which on a large result takes longer than the query. */
function manyRows(statement: StatementSync, values: Value[]): Row[] {
  statement.setReturnArrays(true);
  try {
    const rows = statement.all(...values) as unknown as Value[][];
    const names = statement.columns().map(({ name }) => name);
    return rows.map((cells) => {
      const row: Row = {};
      for (const [at, name] of names.entries()) row[name] = cells[at] as Value;
      return row;
    });
  } finally {
    statement.setReturnArrays(false);
  }
}

class Connection implements Sql {
  readonly dialect = "sqlite";
  readonly #statements = new Map<string, StatementSync>();
  readonly #database: DatabaseSync;
  /** A scan lets the event loop turn between its statements. */
  readonly #yields: boolean;

  constructor(path: string, readOnly: boolean, yields = false) {
    this.#database = new (loadDriver())(path, { readOnly });
    this.#yields = yields;
  }

  #prepare(text: string): StatementSync {
    let statement = this.#statements.get(text);
    if (!statement) {
      // Filters combine into many statements, and a server must not keep them all.
      if (this.#statements.size >= 200) this.#statements.clear();
      statement = this.#database.prepare(text);
      this.#statements.set(text, statement);
    }
    return statement;
  }

  async all<T>(text: string, ...values: Value[]): Promise<T[]> {
    if (!this.#yields) return this.#prepare(text).all(...values) as T[];
    await nextTurn();
    return manyRows(this.#prepare(text), values) as T[];
  }

  async find<T>(table: Table, columns: string, keys: readonly (readonly Value[])[]): Promise<T[]> {
    if (keys.length === 0) return [];
    const match = tableKeys[table].map((column) => `${column} = ?`).join(" AND ");
    const statement = this.#prepare(`SELECT ${columns} FROM hookplane_${table} WHERE ${match}`);
    return keys.map((key) => statement.get(...key) as T).filter((row) => row !== undefined);
  }

  async put(table: Table, rows: readonly object[], existing?: "keep" | "replace"): Promise<void> {
    if (!rows[0]) return;
    const columns = Object.keys(rows[0]);
    const statement = this.#prepare(
      `INSERT INTO hookplane_${table} (${columns}) VALUES (${columns.map(() => "?")}) ${onConflict(table, columns, existing)}`,
    );
    for (const row of rows as Row[]) statement.run(...Object.values(row));
  }

  async script(statements: string): Promise<void> {
    this.#database.exec(statements);
  }

  close(): void {
    this.#statements.clear();
    this.#database.close();
  }

  async transact<T>(access: Access, work: (sql: Sql) => Promise<T>): Promise<T> {
    if (access === "statement") return work(this);
    this.#database.exec(access === "write" ? "BEGIN IMMEDIATE" : "BEGIN");
    try {
      const result = await work(this);
      this.#database.exec("COMMIT");
      return result;
    } finally {
      if (this.#database.isTransaction) this.#database.exec("ROLLBACK");
    }
  }
}

const [busy, lockRace, tooBig, constraint] = [5, 15, 18, 19];
/** When a query fails, the fallback driver gives SQLite's text for the result code, but not the code. */
const codesByText: Record<string, number> = {
  "database is locked": busy,
  "attempt to write a readonly database": 8,
  "disk I/O error": 10,
  "database disk image is malformed": 11,
  "database or disk is full": 13,
  "locking protocol": lockRace,
};

function resultCode(error: unknown): number {
  const { errcode, message = "" } = Object(error) as { errcode?: number; message?: string };
  return (errcode ?? codesByText[message] ?? 0) & 0xff;
}

const unwritable =
  "cannot be written. Let this user write to the file and its folder, or set HOOKPLANE_STORE elsewhere";
const full = "cannot grow: the disk is full. Free some space; what is stored is unharmed";
/** By SQLite's result code, or the system's. */
const explanations: Record<string, string> = {
  [busy]: "is locked by another process. End that process's transaction, or raise storeTimeoutMs",
  8: unwritable,
  10: "could not be read or written. Check the disk and its free space",
  11: "is corrupt. Restore a backup, or move it away to start a new one",
  13: full,
  14: "cannot be opened. It must be a file, and this user must be able to read it and write to its folder",
  26: "is not a SQLite database, or is corrupt. Check the path, or restore a backup",
  EACCES: unwritable,
  EPERM: unwritable,
  EROFS: unwritable,
  ENOSPC: full,
};

function explain(path: string, cause: unknown): HookplaneError {
  if (cause instanceof HookplaneError) return cause;
  const { code = "", message } = describeError(cause);
  const explanation = explanations[resultCode(cause)] ?? explanations[code] ?? "failed";
  return new HookplaneError("store", `The store ${path} ${explanation} (${message}).`, { cause });
}

function createFile(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // Only ever a new file: closing an existing one would drop this process's SQLite locks on it.
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if (describeError(error).code !== "EEXIST") throw error;
  }
}

/** A longer log than the default lets a checkpoint write each busy index page once for many commits. */
const settings = `PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST; PRAGMA cache_size = -16000;
  PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432`;

class SqliteDatabase implements Database {
  readonly dialect = "sqlite";
  readonly name: string;
  readonly #timeoutMs: number;
  readonly #connection: Connection;
  /** Idle connections for scans, which must not hold up the one that writes. */
  readonly #scanners: Connection[] = [];
  #hasWritten = false;
  #writes: Promise<unknown> = Promise.resolve();

  constructor(path: string, readOnly: boolean, timeoutMs: number) {
    this.name = path;
    this.#timeoutMs = timeoutMs;
    this.#connection = new Connection(path, readOnly);
  }

  /**
   * SQLite's own wait for a lock would stop the event loop, so we wait here. Each attempt starts on a
   * turn of its own and ends within it: no other code runs while the connection holds a lock.
   */
  async #attempt<T>(work: () => Promise<T>, started = performance.now()): Promise<T> {
    for (let tries = 1; ; tries++) {
      await nextTurn();
      try {
        return await work();
      } catch (error) {
        const locked = resultCode(error) === busy || resultCode(error) === lockRace;
        if (!locked || performance.now() - started >= this.#timeoutMs) throw explain(this.name, error);
      }
      await sleep(Math.random() * Math.min(tries, 10));
    }
  }

  run<T>(access: Access, work: (sql: Sql) => Promise<T>): Promise<T> {
    if (access === "scan") return this.#attempt(() => this.#scan(work));
    const started = performance.now();
    const attempt = () => this.#attempt(() => this.#connection.transact(access, work), started);
    if (access !== "write") return attempt();
    this.#hasWritten = true;
    const result = this.#writes.then(attempt);
    this.#writes = result.catch(() => {});
    return result;
  }

  async #scan<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    const connection = this.#scanners.pop() ?? new Connection(this.name, true, true);
    try {
      return await connection.transact("scan", work);
    } finally {
      this.#scanners.push(connection);
    }
  }

  refusedValues(cause: unknown): boolean {
    return [tooBig, constraint].includes(resultCode(cause));
  }

  exists(): Promise<boolean> {
    return this.run("statement", async (sql) => {
      await sql.script(settings);
      return this.#hasTables(sql);
    });
  }

  async #hasTables(sql: Sql): Promise<boolean> {
    const [found] = await sql.all("SELECT max(name = 'hookplane_meta') AS ours FROM sqlite_schema");
    if (found?.ours !== 0) return found?.ours === 1;
    throw new HookplaneError("store", `${this.name} is another program's database. Give the store a file of its own.`);
  }

  async create(work: (sql: Sql) => Promise<void>): Promise<void> {
    await this.run("statement", async (sql) => {
      // The file may have been made empty by someone else. SQLite gives its side files the same mode.
      if (statSync(this.name).mode & 0o077) chmodSync(this.name, 0o600);
      await sql.script("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
    });
    await this.run("write", async (sql) => ((await this.#hasTables(sql)) ? undefined : work(sql)));
  }

  async shrink(): Promise<void> {
    const step = async (sql: Sql) => {
      await sql.script("PRAGMA incremental_vacuum(2000)");
      return (await sql.all("PRAGMA freelist_count"))[0]?.freelist_count as number;
    };
    // In steps, to let other writers in. A copy that was made without auto_vacuum frees nothing.
    for (let before = Number.POSITIVE_INFINITY; before > 0; await sleep(10)) {
      const left = await this.run("write", step);
      before = left < before ? left : 0;
    }
    await this.run("statement", (sql) => sql.all("PRAGMA wal_checkpoint(TRUNCATE)"));
  }

  async close(): Promise<void> {
    // The fallback driver really closes only when its statements are collected, and until then the
    // newest records would be missing from a copy of the main file. If this fails, they are safe in the log.
    if (this.#hasWritten) await this.#connection.script("PRAGMA wal_checkpoint(TRUNCATE)").catch(() => {});
    for (const connection of [...this.#scanners, this.#connection]) connection.close();
  }
}

export function openSqlite(path: string, { mode, timeoutMs }: Required<Pick<StoreOptions, "mode" | "timeoutMs">>) {
  try {
    if (!existsSync(path)) {
      if (mode !== "create") return undefined;
      createFile(path);
    }
    if (statSync(path).isDirectory()) {
      throw new HookplaneError("store", `The store ${path} is a folder. Name a file, such as hookplane.db in it.`);
    }
    return new SqliteDatabase(path, mode === "read", timeoutMs) as Database;
  } catch (error) {
    throw explain(path, error);
  }
}
