import * as v from "valibot";
import type { Context, Plugin } from "../core/api.js";
import { rewrite } from "../core/decisions.js";
import { sha256 } from "../core/ids.js";
import { isRecord } from "../shared/values.js";
import { checkOptions, common, mainHook, wholeNumber } from "./shared/options.js";
import { isMedia, mapStrings } from "./shared/values.js";

export const schema = v.strictObject({ ...common, maxChars: v.optional(wholeNumber(1), 20_000) });
export type TruncateOptions = v.InferInput<typeof schema>;

/** Cuts a long tool result to its head and tail, and keeps the whole under a reference. */
export function truncate(given?: TruncateOptions): Plugin {
  const options = checkOptions("truncate", schema, given);
  return (hooks) => {
    // Late, so that a redaction sees a secret whole before a cut can split it.
    hooks.transform("tool_end", { order: 100, ...mainHook(options) }, (e, ctx) => {
      const result = shorten(e.result, options.maxChars, ctx);
      if (!Object.is(result, e.result)) return rewrite({ result });
    });
  };
}

function shorten(result: unknown, maxChars: number, ctx: Context): unknown {
  if (holdsMedia(result)) {
    return mapStrings(result, (text) => (text.length > maxChars ? cut(text, maxChars, ctx.keep(text)) : text));
  }
  const text = asText(result);
  return text.length > maxChars ? cut(text, maxChars, ctx.keep(result)) : result;
}

function holdsMedia(result: unknown): boolean {
  const blocks = isRecord(result) ? (result.content ?? result.value) : result;
  return isMedia(result) || (Array.isArray(blocks) && blocks.some(isMedia));
}

function asText(result: unknown): string {
  if (typeof result === "string") return result;
  try {
    return JSON.stringify(result, (_, item) => (typeof item === "bigint" ? String(item) : item)) ?? "";
  } catch {
    // What has no JSON has no length that the model would read; the framework deals with it as it would without us.
    return "";
  }
}

function cut(text: string, maxChars: number, ref: string): string {
  const note = `\n[truncated: ${text.length} characters in all, sha256 ${sha256(text)}, reference ${ref}]\n`;
  const room = Math.max(maxChars - note.length, Math.ceil(maxChars / 2));
  const head = text.slice(0, Math.ceil(room / 2)).replace(/\p{Surrogate}$/u, "");
  const tail = text.slice(text.length - Math.floor(room / 2)).replace(/^\p{Surrogate}/u, "");
  return head + note + tail;
}
