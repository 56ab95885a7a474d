import type { StoredRecord } from "../../src/core/record.js";
import { get, runPath, withQuery } from "../lib/api.js";
import { type Resource, useLoaded } from "../lib/resource.js";

export interface RecordPage {
  records: StoredRecord[];
  next?: number;
}

/** Each request repeats the whole conversation, so these are read only for the call that is being looked at. */
const omit = "messages,instructions,tools";

/** A run's records, a page at a time. A new version reads only what has been added. */
export function useRecords(runId: string, version?: number): Resource<StoredRecord[]> {
  const more = async (known: StoredRecord[] = []) => {
    const query = { after: known.at(-1)?.cursor, omit, limit: known.length > 0 ? 1000 : 200 };
    const { records, next } = await get<RecordPage>(withQuery(`${runPath(runId)}/records`, query));
    return { data: records.length > 0 ? known.concat(records) : known, more: next !== undefined };
  };
  return useLoaded(runId, more, version);
}
