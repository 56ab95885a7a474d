import type { Window } from "../api.js";
import { sha256 } from "../ids.js";

/** Nearly every id and name: it needs no escape and no shortening. */
const plain = /^[\w ./:@-]{0,256}$/;

/** Anyone's text as part of a scope or key: distinct for distinct texts, storable, and short enough to index. */
export function keyPart(text: string): string {
  if (plain.test(text)) return text;
  const escaped = JSON.stringify(text).slice(1, -1);
  return escaped.length > 256 ? `\\#${sha256(escaped)}` : escaped;
}

/** The text that `keyPart` was given, or its hash if it was too long. */
export function fromKeyPart(part: string): string {
  return part.startsWith("\\#") ? part : (JSON.parse(`"${part}"`) as string);
}

export function sessionScope(sessionId: string): string {
  return `session/${keyPart(sessionId)}`;
}

export function runScope(runId: string): string {
  return `run/${keyPart(runId)}`;
}

export function callKey(spanId: string): string {
  return `call/${keyPart(spanId)}`;
}

export function artifactScope(ref: string): string {
  return `artifact/${keyPart(ref)}`;
}

export function pausedScope(resumeKey: string): string {
  return `paused/${sha256(resumeKey)}`;
}

/** Its one row, `policy`, holds the policy's text and its modules' digests. */
export function policyScope(hash: string): string {
  return `shared/policy/${hash}`;
}

const isoLength = { hour: 13, day: 10, month: 7 };

export function tagScope(tag: string, value: string, window: Window | undefined, time: number): string {
  const period = window ? new Date(time).toISOString().slice(0, isoLength[window]) : "all";
  return `shared/tag/${keyPart(JSON.stringify([tag, value]))}/${period}`;
}
