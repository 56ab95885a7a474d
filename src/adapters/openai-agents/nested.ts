import type { Hooks } from "../../core/api.js";
import { currentSpan } from "../../core/context-store.js";
import type { Span } from "../../core/span-api.js";

/** The body of a tool call under hooks, in which the SDK may start a runner that nobody wrapped. */
export interface ToolBody {
  hooks: Hooks;
  /** The result of the last such runner. */
  result?: { interruptions: readonly unknown[] };
}

export const toolBodies: WeakMap<Span, ToolBody> = new WeakMap();

export function currentToolBody(): ToolBody | undefined {
  const span = currentSpan();
  return span && toolBodies.get(span);
}
