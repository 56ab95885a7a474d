import { HookplaneError } from "../core/errors.js";
import type { AnyRecord, StoredRecord } from "../core/record.js";
import type { Store } from "../core/store.js";
import type { RecordRow } from "./columns.js";
import { type Refs, unpack } from "./pack.js";
import { PayloadReader } from "./payloads.js";
import { listed, type Sql, toKey, where } from "./sql.js";

export async function readRecords(sql: Sql, filter: Parameters<Store["records"]>[0]): Promise<StoredRecord[]> {
  const types = filter.type === undefined ? undefined : [filter.type].flat().map((type) => toKey(type));
  const { clause, values } = where([
    ["session_id = ?", toKey(filter.sessionId)],
    ["run_id = ?", toKey(filter.runId)],
    [`type IN ${listed(sql)}`, types && JSON.stringify(types)],
    ["agent = ?", toKey(filter.agent)],
    ["tool = ?", toKey(filter.tool)],
    ["time >= ?", filter.since],
    ["time < ?", filter.until],
    ["position > ?", filter.after],
  ]);
  const rows = await sql.all<RecordRow>(
    `SELECT position, n, prev, hash, refs, body FROM hookplane_records WHERE ${clause} ORDER BY position LIMIT ?`,
    ...values,
    filter.limit,
  );
  const records = await restore(sql, rows);
  return rows.map(({ position, n, prev, hash }, at) =>
    Object.assign(records[at] as AnyRecord, { cursor: position, chain: { n, prev, hash } }),
  );
}

/** The records that these rows hold, with their payloads. */
export async function restore(sql: Sql, rows: readonly RecordRow[]): Promise<AnyRecord[]> {
  const readable = <T>({ position }: RecordRow, read: () => T): T => {
    try {
      return read();
    } catch (cause) {
      const message = `The record at cursor ${position} is damaged. Run "hookplane verify", and restore a backup.`;
      throw new HookplaneError("store", message, { cause });
    }
  };
  const refs = rows.map((row): Refs => readable(row, () => JSON.parse(row.refs ?? "{}")));
  const reader = new PayloadReader(sql);
  await reader.load(refs);
  const payload = (hash: string) => {
    const body = reader.bodies.get(hash);
    if (body === undefined) throw new Error(`The payload ${hash} is missing or was edited.`);
    return body;
  };
  return rows.map((row, at) => readable(row, () => unpack(row.body, refs[at] ?? {}, payload)));
}
