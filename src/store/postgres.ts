import type { Pool, PoolClient, QueryConfig } from "pg";
import { describeError, HookplaneError } from "../core/errors.js";
import type { PostgresPool } from "./contract.js";
import { type Access, type Database, onConflict, type Sql, type Table, tableKeys, type Value } from "./sql.js";

/** bigint, smallint, integer, float8 and numeric. Set for each query, so that a pool's own parsers do not matter. */
const numeric = new Set([20, 21, 23, 701, 1700]);
const types = { getTypeParser: (id: number) => (numeric.has(id) ? Number : String) } as QueryConfig["types"];

/** How long a write's statement may run, and how long a stalled writer may keep the others waiting. */
const stallMs = 30_000;
const largestParameter = 8 << 20;
/** "hookplan" in ASCII. */
const creationLock = "7525356009530089838";

class Connection implements Sql {
  readonly dialect = "postgres";
  readonly #client: PoolClient;
  /** For the answer to one statement. 0 is no limit. */
  timeoutMs: number;

  constructor(client: PoolClient, timeoutMs: number) {
    this.#client = client;
    this.timeoutMs = timeoutMs;
  }

  async all<T>(statement: string, ...values: Value[]): Promise<T[]> {
    let count = 0;
    const text = statement.replaceAll("?", () => `$${++count}`);
    const query = { text, values, types, query_timeout: this.timeoutMs };
    return (await this.#client.query(query)).rows;
  }

  async find<T>(table: Table, columns: string, keys: readonly (readonly Value[])[]): Promise<T[]> {
    if (keys.length === 0) return [];
    const cast = typeof keys[0]?.[0] === "number" ? "::bigint" : "";
    const match = tableKeys[table].map((column, at) => `${column} = (wanted.parts ->> ${at})${cast}`).join(" AND ");
    // LIMIT keeps the planner to one index lookup for each key, whatever its statistics say.
    return this.all(
      `SELECT found.* FROM jsonb_array_elements(?::jsonb) wanted(parts),
       LATERAL (SELECT ${columns} FROM hookplane_${table} WHERE ${match} LIMIT 1) found`,
      JSON.stringify(keys),
    );
  }

  async put(table: Table, rows: readonly object[], existing?: "keep" | "replace"): Promise<void> {
    const columns = Object.keys(rows[0] ?? {});
    const statement = `INSERT INTO hookplane_${table} (${columns}) SELECT ${columns}
      FROM json_populate_recordset(NULL::hookplane_${table}, ?::json) ${onConflict(table, columns, existing)}`;
    let part = "";
    for (const [at, row] of rows.entries()) {
      part += `${part ? "," : "["}${JSON.stringify(row)}`;
      if (part.length < largestParameter && at < rows.length - 1) continue;
      await this.all(statement, `${part}]`);
      part = "";
    }
  }

  async script(statements: string): Promise<void> {
    await this.all(statements);
  }
}

const explanations: Record<string, string> = {
  "55P03": "is locked by another process. End that process's transaction, or raise storeTimeoutMs",
  "53100": "cannot grow: the disk is full. Free some space; what is stored is unharmed",
  "25006": "is read-only. Connect to the primary server",
  "42501": "refuses this role. Let it create tables in its schema, or read and write those named hookplane_*",
  "3D000": "has no such database. Create it first",
  "28P01": "refuses the user or the password. Check the URL",
  ECONNREFUSED: "cannot be reached. Check the URL, and that the server is running",
};

class PostgresDatabase implements Database {
  readonly dialect = "postgres";
  readonly name: string;
  readonly #pool: Pool;
  readonly #ownsPool: boolean;
  readonly #timeoutMs: number;
  #writes: Promise<unknown> = Promise.resolve();

  constructor(pool: Pool, url: URL | undefined, timeoutMs: number) {
    this.name = url ? `postgres://${url.host}${url.pathname}` : "in the given PostgreSQL pool";
    this.#pool = pool;
    this.#ownsPool = url !== undefined;
    this.#timeoutMs = timeoutMs;
  }

  /** A user's pool may have no time limit of its own. */
  #connect(): Promise<PoolClient> {
    return new Promise((resolve, reject) => {
      const connecting = this.#pool.connect();
      const timer = setTimeout(() => {
        reject(new Error(`no connection within ${this.#timeoutMs} ms`));
        connecting.then((late) => late.release(), ignore);
      }, this.#timeoutMs);
      connecting.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  async #session<T>(begin: string | undefined, limitMs: number, work: (sql: Sql) => Promise<T>): Promise<T> {
    let client: PoolClient | undefined;
    let failed = false;
    try {
      client = await this.#connect();
      // A lost connection also fails the query, but without a listener it would end the process.
      client.on("error", ignore);
      const connection = new Connection(client, this.#timeoutMs + 1000);
      if (begin === undefined) return await work(connection);
      await connection.script(begin);
      connection.timeoutMs = limitMs;
      const result = await work(connection);
      await connection.script("COMMIT");
      return result;
    } catch (cause) {
      failed = true;
      if (cause instanceof HookplaneError) throw cause;
      const { code = "", message } = describeError(cause);
      const explanation = explanations[code] ?? "failed";
      throw new HookplaneError("store", `The store ${this.name} ${explanation} (${message || code}).`, { cause });
    } finally {
      // Dropping the connection rolls back, also when the server no longer answers.
      if (!failed) client?.off("error", ignore);
      client?.release(failed);
    }
  }

  #write<T>(lock: string, work: (sql: Sql) => Promise<T>): Promise<T> {
    const deadline = performance.now() + this.#timeoutMs;
    const result = this.#writes.then(() => {
      const begin = `BEGIN ISOLATION LEVEL READ COMMITTED;
        SET LOCAL lock_timeout = ${Math.max(1, Math.ceil(deadline - performance.now()))};
        SET LOCAL idle_in_transaction_session_timeout = ${stallMs}; ${lock}`;
      return this.#session(begin, stallMs, work);
    });
    this.#writes = result.catch(ignore);
    return result;
  }

  run<T>(access: Access, work: (sql: Sql) => Promise<T>): Promise<T> {
    // One writer at a time is what makes cursors rise in commit order. This mode lets readers pass.
    if (access === "write") return this.#write("LOCK TABLE hookplane_meta IN EXCLUSIVE MODE", work);
    const begin = access === "statement" ? undefined : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
    return this.#session(begin, access === "scan" ? 0 : stallMs, work);
  }

  /** The classes "data exception", "integrity constraint violation" and "program limit exceeded". */
  refusedValues(cause: unknown): boolean {
    return /^(22|23|54)/.test(describeError(cause).code ?? "");
  }

  exists(): Promise<boolean> {
    return this.run("statement", async (sql) => {
      // SQL_ASCII stores bytes as they come. Any other encoding would refuse the first emoji, long after the start.
      const [{ encoding } = {}] = await sql.all("SELECT current_setting('server_encoding') AS encoding");
      if (encoding === "UTF8" || encoding === "SQL_ASCII") return hasTables(sql);
      throw new HookplaneError(
        "store",
        `The store ${this.name} has the encoding ${encoding}, which cannot hold all text. Create it with ENCODING 'UTF8'.`,
      );
    });
  }

  create(work: (sql: Sql) => Promise<void>): Promise<void> {
    const lock = `SELECT pg_advisory_xact_lock(${creationLock})`;
    return this.#write(lock, async (sql) => ((await hasTables(sql)) ? undefined : work(sql)));
  }

  /** Autovacuum does it. */
  async shrink(): Promise<void> {}

  async close(): Promise<void> {
    if (this.#ownsPool) await this.#pool.end();
  }
}

function ignore(): void {}

async function hasTables(sql: Sql): Promise<boolean> {
  const found = await sql.all(
    "SELECT 1 FROM pg_tables WHERE tablename = 'hookplane_meta' AND schemaname = ANY (current_schemas(false))",
  );
  return found.length > 0;
}

async function loadDriver() {
  try {
    return (await import("pg")).default;
  } catch (cause) {
    if (describeError(cause).code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new HookplaneError("store", 'A PostgreSQL store needs the package "pg". Run: npm install pg', { cause });
  }
}

export async function openPostgres(location: string | PostgresPool, timeoutMs: number): Promise<Database> {
  if (typeof location !== "string") {
    if (typeof location?.connect === "function") return new PostgresDatabase(location as Pool, undefined, timeoutMs);
    throw new HookplaneError("store", "A store is a file's path, a postgres:// URL or a pg Pool.");
  }
  // A URL for a socket has a user and no host, which pg allows and URL does not.
  const url = URL.parse(location) ?? URL.parse(location.replace("@/", "@localhost/"));
  if (!url || `${url.pathname}${url.hash}`.includes("@")) {
    throw new HookplaneError("store", "The store's URL is not valid. Percent-encode any / ? # or @ in its password.");
  }
  const { Pool } = await loadDriver();
  const pool = new Pool({
    connectionString: location,
    connectionTimeoutMillis: timeoutMs,
    fallback_application_name: "hookplane",
    allowExitOnIdle: true,
    keepAlive: true,
    max: 5,
  });
  // The pool replaces an idle connection that the server has closed.
  pool.on("error", ignore);
  return new PostgresDatabase(pool, url, timeoutMs);
}
