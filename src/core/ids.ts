import { createHash, createHmac, randomBytes } from "node:crypto";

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
