import { eventTypes } from "../core/events.js";
import type { StoredRecord } from "../core/record.js";

export const recordTypes = [...eventTypes, "hook_error", "gap"];

/** How many records are read at once. A request holds its whole conversation, so a page of them can be large. */
export const storePage = 100;

export function recordJson(record: StoredRecord, omit: readonly string[] = []): string {
  return JSON.stringify({ ...record, ...Object.fromEntries(omit.map((field) => [field, undefined])) });
}
