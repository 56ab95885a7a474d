import { hashLength, hashPayload, type Packed, type Refs } from "./pack.js";
import { joinKeys, listed, type Sql, toKey } from "./sql.js";

/** Stores the payloads that are new, and notes which sessions use them, for `prune`. */
export async function savePayloads(sql: Sql, records: readonly Packed[]): Promise<void> {
  const wanted = new Map<string, { session_id: string; hash: string; body: string }>();
  for (const { record, payloads } of records) {
    if (payloads.size === 0) continue;
    const session_id = toKey(record.sessionId);
    for (const [hash, body] of payloads) wanted.set(joinKeys(session_id, hash), { session_id, hash, body });
  }
  const keys = Array.from(wanted.values(), (use) => [use.session_id, use.hash]);
  for (const use of await sql.find<{ session_id: string; hash: string }>("uses", "session_id, hash", keys)) {
    wanted.delete(joinKeys(use.session_id, use.hash));
  }
  const fresh = [...wanted.values()];
  const bodies = Array.from(new Map(fresh.map(({ hash, body }) => [hash, { hash, body }])).values());
  await sql.put("payloads", bodies, "keep");
  await sql.put(
    "uses",
    fresh.map(({ session_id, hash }) => ({ session_id, hash })),
  );
}

type Payload = { hash: string; body: string };

/** Reads payloads by reference, each once. One that is missing or does not match its hash is left out. */
export class PayloadReader {
  readonly bodies = new Map<string, string>();
  /** The hashes that were wanted and could not be had. */
  readonly faults = new Set<string>();
  readonly #walked = new Set<string>();
  readonly #sql: Sql;
  readonly #keepValues: boolean;

  /** Without `keepValues` it only checks them, and `bodies` has an empty string for each. */
  constructor(sql: Sql, { keepValues = true } = {}) {
    this.#sql = sql;
    this.#keepValues = keepValues;
  }

  async load(all: readonly Refs[]): Promise<void> {
    // Level 0 holds values, and each level above it the links that list the one below.
    const levels: string[][] = [[]];
    const want = (level: number, hash: string) => {
      while (levels.length <= level) levels.push([]);
      levels[level]?.push(hash);
    };
    for (const ref of all.flatMap(Object.values<Refs[string]>)) {
      if (typeof ref === "string") want(0, ref);
      else for (const [at, head] of ref.entries()) want(ref.length - at, head);
    }
    for (let level = levels.length - 1; level > 0; level--) {
      for (const item of await this.#follow(levels[level] ?? [])) want(level - 1, item);
    }
    const values = this.#unread(levels[0] ?? []);
    const step = this.#keepValues ? values.length : 32;
    for (let at = 0; at < values.length; at += step) {
      const keys = values.slice(at, at + step).map((hash) => [hash]);
      this.#accept(await this.#sql.find<Payload>("payloads", "hash, body", keys), this.#keepValues);
    }
    for (const hash of values) if (!this.bodies.has(hash)) this.faults.add(hash);
  }

  /** The items of the stretches that end at these links, but for those that were followed before. */
  async #follow(heads: readonly string[]): Promise<string[]> {
    const links = await this.#sql.all<Payload>(
      `WITH RECURSIVE links AS (
         SELECT hash, body FROM hookplane_payloads WHERE hash IN ${listed(this.#sql)}
         UNION SELECT p.hash, p.body FROM links JOIN hookplane_payloads p ON p.hash = substr(links.body, ${hashLength + 1})
       ) SELECT hash, body FROM links`,
      JSON.stringify(this.#unread(heads)),
    );
    this.#accept(links, true);
    const items: string[] = [];
    for (let at of heads) {
      while (at && !this.#walked.has(at)) {
        this.#walked.add(at);
        const link = this.bodies.get(at);
        if (link === undefined) this.faults.add(at);
        else items.push(link.slice(0, hashLength));
        at = link?.slice(hashLength) ?? "";
      }
    }
    return items;
  }

  #unread(hashes: readonly string[]): string[] {
    return [...new Set(hashes)].filter((hash) => hash && !this.bodies.has(hash));
  }

  #accept(payloads: readonly Payload[], keep: boolean): void {
    for (const { hash, body } of payloads)
      if (hashPayload(String(body)) === hash) this.bodies.set(hash, keep ? body : "");
  }
}
