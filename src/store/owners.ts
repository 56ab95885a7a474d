import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { describeError } from "../core/errors.js";
import type { Ownership } from "./appender.js";
import type { Sql } from "./sql.js";

/** A process. All but `host` and `pid` are known on Linux alone. */
interface Owner {
  host: string;
  pid: number;
  boot?: string;
  /** A pid means nothing outside its namespace, and a container has its own. */
  namespace?: string;
  /** Tells the process from a later one with the same pid. */
  started?: string;
}

const leaseMs = 300_000;
const renewEveryMs = 30_000;
const clock = "(extract(epoch FROM clock_timestamp()) * 1000)::float8";

function readOptional(read: () => string): string | undefined {
  try {
    return read().trim();
  } catch {
    return undefined;
  }
}

function processStatus(pid: number | "self"): { state?: string; started?: string } {
  const text = readOptional(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  // Fields 3 and 22 of proc_pid_stat(5). The name before them may hold spaces and brackets.
  const fields = text?.slice(text.lastIndexOf(")") + 2).split(" ");
  return { state: fields?.[0], started: fields?.[19] };
}

function thisProcess(): Owner {
  return {
    host: hostname(),
    pid: process.pid,
    boot: readOptional(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8")),
    namespace: readOptional(() => readlinkSync("/proc/self/ns/pid")),
    started: processStatus("self").started,
  };
}

/** Undefined where this process cannot see the other. */
function isAlive(owner: Owner, self: Owner, oneMachine: boolean): boolean | undefined {
  if (owner.host !== self.host) return undefined;
  // In a fleet, two machines may have one name.
  if (!oneMachine && !self.boot) return undefined;
  if (owner.boot !== self.boot) return oneMachine && owner.boot && self.boot ? false : undefined;
  if (owner.namespace !== self.namespace) return undefined;
  try {
    process.kill(owner.pid, 0);
  } catch (error) {
    if (describeError(error).code === "ESRCH") return false;
  }
  const { state, started } = processStatus(owner.pid);
  return started === undefined || owner.started === undefined || (started === owner.started && state !== "Z");
}

/** The owners of open runs that are dead for certain or, on PostgreSQL, out of sight with a lapsed lease. */
export async function findDeadOwners(sql: Sql): Promise<string[]> {
  // No lease could be renewed while the database was down, so all start anew when it does.
  const lapsed =
    sql.dialect === "sqlite"
      ? "0"
      : `(${clock} - greatest(max(seen_at), extract(epoch FROM pg_postmaster_start_time()) * 1000) > ${leaseMs})::int`;
  const owners = await sql.all<{ owner: string; lapsed: number }>(
    `SELECT owner, ${lapsed} AS lapsed FROM hookplane_runs WHERE owner IS NOT NULL GROUP BY owner`,
  );
  if (owners.length === 0) return [];
  const self = thisProcess();
  return owners
    .filter(({ owner, lapsed }) => !(isAlive(JSON.parse(owner), self, sql.dialect === "sqlite") ?? !lapsed))
    .map(({ owner }) => owner);
}

type Write = <T>(work: (sql: Sql) => Promise<T>) => Promise<T>;

/** Marks runs as this process's and, on PostgreSQL, renews their lease while any is open. */
export class Presence {
  readonly #write: Write;
  #owner: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(write: Write) {
    this.#write = write;
  }

  async claim(sql: Sql): Promise<Ownership> {
    this.#owner ??= JSON.stringify(thisProcess());
    const owner = this.#owner;
    if (sql.dialect === "sqlite") return { owner, seen_at: null };
    this.#timer ??= setInterval(() => this.#renew(owner), renewEveryMs).unref();
    const [now] = await sql.all<{ seen_at: number }>(`SELECT ${clock} AS seen_at`);
    return { owner, seen_at: now?.seen_at ?? null };
  }

  #renew(owner: string): void {
    const renew = async (sql: Sql) => {
      const open = await sql.all(`UPDATE hookplane_runs SET seen_at = ${clock} WHERE owner = ? RETURNING 1`, owner);
      if (open.length === 0) this.stop();
    };
    // A lease outlasts many failed renewals.
    this.#write(renew).catch(() => {});
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
