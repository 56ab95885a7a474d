import { fingerprint } from "../ids.js";
import { findSecrets } from "./secrets.js";

/** With a key, the mask holds a fingerprint, so that equal secrets still compare equal. */
export function maskSecret(secret: string, kind: string, key?: string): string {
  return key === undefined ? `[secret:${kind}]` : `[secret:${kind}:${fingerprint(key, secret).slice(0, 12)}]`;
}

export function maskText(text: string, key?: string): string {
  let masked = "";
  let at = 0;
  for (const { start, end, kind } of findSecrets(text)) {
    masked += text.slice(at, start) + maskSecret(text.slice(start, end), kind, key);
    at = end;
  }
  return at === 0 ? text : masked + text.slice(at);
}
