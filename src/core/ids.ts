import { createHash, createHmac, randomBytes } from "node:crypto";

let prefix: string | undefined;
let count = 0;

/** Unique across processes, and far cheaper than a UUID: every tool call needs one. */
export function nextSpanId(): string {
  prefix ??= `${randomHex(8)}-`;
  return prefix + ++count;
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
