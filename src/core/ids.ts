import { createHash, createHmac, randomBytes, randomUUID } from "node:crypto";

const endings = Array.from({ length: 256 }, (_, at) => at.toString(16).padStart(2, "0"));
let origin: string | undefined;
let block = "";
let count = 0;

/** Unique across processes, and far cheaper than a UUID or even printing a number: every tool call needs one. */
export function nextSpanId(): string {
  const at = count++ % endings.length;
  if (at === 0) {
    origin ??= randomHex(8);
    block = `${origin}-${Math.floor(count / endings.length).toString(16)}`;
  }
  return block + endings[at];
}

let serial: number | undefined;

/**
 * For a run or a session: a UUID whose first part counts up from a random start. One process's ids
 * so lie together in the store's indexes, where random ones would cost a page of writing each.
 */
export function nextUuid(): string {
  const random = randomUUID();
  serial = ((serial ?? Number.parseInt(random, 16)) + 1) >>> 0;
  return serial.toString(16).padStart(8, "0") + random.slice(8);
}

export function randomHex(bytes: number): string {
  return randomBytes(bytes).toString("hex");
}

export function sha256(data: string | NodeJS.ArrayBufferView): string {
  return createHash("sha256").update(data).digest("hex");
}

/** Keyed, so that a reader of the record cannot test guesses at a short secret. */
export function fingerprint(key: string, text: string): string {
  return createHmac("sha256", key).update(text).digest("hex").slice(0, 32);
}
