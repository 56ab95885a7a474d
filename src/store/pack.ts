import { hash } from "node:crypto";
import { commonFields } from "../core/events.js";
import type { AnyRecord } from "../core/record.js";

/**
 * A record as it is stored and hashed. Payloads that were taken out are null in `body`, and `refs`
 * says where they are: references never sit among users' data. Every rule here is part of the format.
 */
export interface Packed {
  record: AnyRecord;
  body: string;
  refs: string | null;
  /** By hash. A `local` one is stored once in each session, and any other once in the store. */
  payloads: Map<string, { body: string; local: boolean }>;
}

/** For each field, a value's hash, or the heads of a list (see `linkList`). */
export type Refs = Record<string, string | string[]>;

/** The length of JSON from which a field is stored by its hash. */
const storedOnceFrom = new Map([
  ["instructions", 128],
  ["tools", 128],
  ...["input", "output", "text", "toolCalls", "args", "result", "originals"].map((name) => [name, 1024] as const),
]);
const longMessage = 768;
const leading = new Set<string>([...commonFields, "cursor", "chain"]);

export const hashLength = 43;
export const hashPayload = (body: string) => hash("sha256", body, "base64url");

export function pack(record: AnyRecord): Packed {
  const fields = record as unknown as Record<string, unknown>;
  const payloads: Packed["payloads"] = new Map();
  const keep = (body: string, local = body.length < longMessage) => {
    const id = hashPayload(body);
    payloads.set(id, { body, local });
    return id;
  };
  const refs: Refs = {};
  let body = "";
  for (const { name, label, onceFrom } of layoutOf(record)) {
    const value = fields[name];
    if (value === undefined) continue;
    let json = "null";
    if (name === "messages" && Array.isArray(value) && value.length > 0) {
      const messages = Array.from(value, (message) => keep(JSON.stringify(message ?? null)));
      refs[name] = linkList(messages, keep);
    } else {
      const whole = JSON.stringify(value);
      if (whole.length >= onceFrom) refs[name] = keep(whole, false);
      else json = whole;
    }
    body += (body ? "," : "{") + label + json;
  }
  return { record, body: `${body}}`, refs: payloads.size > 0 ? JSON.stringify(refs) : null, payloads };
}

interface Field {
  name: string;
  /** As it stands before its value in JSON. */
  label: string;
  onceFrom: number;
}

/** Records come in few shapes, so each is sorted once. */
const layouts: { keys: string[]; fields: Field[] }[] = [];

/** A fixed order, so that an export whose fields a tool has reordered has the same hashes. */
function layoutOf(record: AnyRecord): Field[] {
  const keys = Object.keys(record);
  const known = layouts.find((one) => one.keys.length === keys.length && one.keys.every((key, at) => key === keys[at]));
  if (known) return known.fields;
  const fields = [...commonFields, ...keys.filter((name) => !leading.has(name)).sort()].map((name) => ({
    name,
    label: `${JSON.stringify(name)}:`,
    onceFrom: storedOnceFrom.get(name) ?? Number.POSITIVE_INFINITY,
  }));
  if (layouts.push({ keys, fields }) > 64) layouts.shift();
  return fields;
}

/**
 * A link is an item's hash and the hash of the link before it, so a longer conversation adds only
 * its new links. One item in 8, chosen by its hash, closes a stretch of links, and the closed
 * stretches are listed in the same way. So a changed or dropped early message does not renew all
 * the links after it. Gives the open stretch of each level, the highest first.
 */
function linkList(items: readonly string[], keep: (body: string) => string): string[] {
  const closed: string[] = [];
  let head = "";
  for (const item of items) {
    head = keep(item + head);
    if (/^[A-H]/.test(item)) {
      closed.push(head);
      head = "";
    }
  }
  return [...(closed.length > 0 ? linkList(closed, keep) : []), head];
}

/** The record's fields, given the bodies of its payloads. */
export function unpack(body: string, refs: Refs, payload: (hash: string) => string): AnyRecord {
  const stretch = (head: string) => {
    const items: string[] = [];
    for (let at = head; at; at = payload(at).slice(hashLength)) items.push(payload(at).slice(0, hashLength));
    return items.reverse();
  };
  const fields = JSON.parse(body);
  for (const [name, ref] of Object.entries(refs)) {
    if (typeof ref === "string") {
      fields[name] = JSON.parse(payload(ref));
      continue;
    }
    let items: string[] = [];
    for (const head of ref) items = [...items, head].flatMap(stretch);
    fields[name] = items.map((item) => JSON.parse(payload(item)));
  }
  return fields;
}
