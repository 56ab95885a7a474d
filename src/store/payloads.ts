import { hashLength, hashPayload, type Packed, type Refs } from "./pack.js";
import { joinKeys, type Sql, toKey } from "./sql.js";

/**
 * A session's use of a payload. A short one is stored right here, beside the session's others: one
 * table of all, in order of hash, would cost a page of writing for each.
 */
interface Use {
  session_id: string;
  hash: string;
  /** Null if it is in `hookplane_payloads`, which all sessions share. */
  body: string | null;
}

export async function savePayloads(sql: Sql, records: readonly Packed[]): Promise<void> {
  const uses = new Map<string, Use>();
  const shared = new Map<string, string>();
  for (const { record, payloads } of records) {
    if (payloads.size === 0) continue;
    const session_id = toKey(record.sessionId);
    for (const [hash, { body, local }] of payloads) {
      uses.set(joinKeys(session_id, hash), { session_id, hash, body: local ? body : null });
      if (!local) shared.set(hash, body);
    }
  }
  const keys = Array.from(uses.values(), (use) => [use.session_id, use.hash]);
  for (const use of await sql.find<Use>("uses", "session_id, hash", keys)) {
    uses.delete(joinKeys(use.session_id, use.hash));
  }
  const fresh = [...uses.values()];
  const hashes = new Set(fresh.filter((use) => use.body === null).map((use) => use.hash));
  const payloads = Array.from(hashes, (hash) => ({ hash, body: shared.get(hash) }));
  await sql.put("payloads", payloads, "keep");
  await sql.put("uses", fresh);
}

interface Wanted {
  session: string;
  hash: string;
  /** 0 for a value. Above that, a link whose item is one level down. */
  level: number;
}

/** Reads payloads by reference, each once, and checks each against its hash. */
export class PayloadReader {
  /** Whether one that was wanted is missing or was edited. */
  faulty = false;
  readonly #bodies = new Map<string, string>();
  readonly #followed = new Set<string>();
  readonly #sql: Sql;
  readonly #keep: boolean;

  /** Without `keep` it only checks them, a few at a time. */
  constructor(sql: Sql, { keep = true } = {}) {
    this.#sql = sql;
    this.#keep = keep;
  }

  get size(): number {
    return this.#followed.size;
  }

  body(session: string, hash: string): string {
    const body = this.#bodies.get(joinKeys(session, hash));
    if (body === undefined) throw new Error(`The payload ${hash} is missing or was edited.`);
    return body;
  }

  async load(records: readonly { session: string; refs: Refs }[]): Promise<void> {
    const queue: Wanted[] = [];
    const want = (session: string, hash: string, level: number) => {
      const key = joinKeys(session, hash, level);
      if (!hash || this.#followed.has(key)) return;
      this.#followed.add(key);
      queue.push({ session, hash, level });
    };
    for (const { session, refs } of records) {
      for (const ref of Object.values(refs)) {
        if (typeof ref === "string") want(session, ref, 0);
        else for (const [at, head] of ref.entries()) want(session, head, ref.length - at);
      }
    }
    while (queue.length > 0) {
      const step = queue.splice(this.#keep ? 0 : -64);
      const found = await this.#read(step);
      for (const { session, hash, level } of step) {
        const body = found.get(joinKeys(session, hash));
        this.faulty ||= body === undefined;
        if (body === undefined) continue;
        if (this.#keep) this.#bodies.set(joinKeys(session, hash), body);
        if (level === 0) continue;
        want(session, body.slice(0, hashLength), level - 1);
        want(session, body.slice(hashLength), level);
      }
    }
  }

  async #read(wanted: readonly Wanted[]): Promise<Map<string, string>> {
    const keys = wanted.map(({ session, hash }) => [session, hash]);
    const uses = await this.#sql.find<Use>("uses", "session_id, hash, body", keys);
    const hashes = Array.from(new Set(uses.filter((use) => use.body === null).map((use) => use.hash)), (hash) => [
      hash,
    ]);
    const genuine = (row: Omit<Use, "session_id">) => row.body !== null && hashPayload(String(row.body)) === row.hash;
    const payloads = await this.#sql.find<Omit<Use, "session_id">>("payloads", "hash, body", hashes);
    const shared = new Map(payloads.filter(genuine).map(({ hash, body }) => [hash, body]));
    const found = new Map<string, string>();
    for (const use of uses) {
      const body = genuine(use) ? use.body : use.body === null && shared.get(use.hash);
      if (body) found.set(joinKeys(use.session_id, use.hash), body);
    }
    return found;
  }
}
