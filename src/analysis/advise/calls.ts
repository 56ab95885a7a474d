import type { Message } from "../../core/events.js";
import type { EventRecord } from "../../core/record.js";

export type ToolEnd = EventRecord<"tool_end">;

/** A model call that ran, and whose request and reply are both on record. */
export interface ModelCall {
  request: EventRecord<"llm_start">;
  reply: EventRecord<"llm_end">;
  /** Equal for equal requests, whatever their call ids. */
  requestKey: string;
  /** Equal for equal replies. */
  replyKey: string;
}

export function entry<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

export function excerpt(value: unknown, max = 120): string {
  const whole = asText(value);
  return whole.length > max ? `${whole.slice(0, max - 1)}…`.toWellFormed() : whole;
}

export function describeReply({ text, toolCalls }: Pick<ModelCall["reply"], "text" | "toolCalls">): string {
  return excerpt([text, ...toolCalls.map(({ tool, args }) => `${tool}(${asText(args)})`)].filter(Boolean).join(" "));
}

/** Every tool result in a request, with the tool that gave it and the place of its message. */
export function toolResults(messages: readonly Message[]) {
  const names = new Map<string, string>();
  const results: { at: number; id: string; tool: string; response: unknown }[] = [];
  for (const [at, { parts }] of messages.entries()) {
    for (const part of parts) {
      if (part.type === "tool_call") names.set(part.id, part.name);
      if (part.type !== "tool_call_response") continue;
      results.push({ at, id: part.id, tool: names.get(part.id) ?? "unknown", response: part.response });
    }
  }
  return results;
}

const actingWords =
  /\b(write|edit|patch|apply|bash|shell|command|run|exec|execute|send|post|put|create|add|insert|update|set|save|delete|remove|book|cancel|refund|pay|charge|transfer|upload|deploy|notify|log|submit|start|stop|wait|sleep|poll|think|task|agent)\b/;
const readingWords = /^(get|list|read|search|fetch|find|lookup|load|query|describe)\b/;

/** No record says whether a tool has side effects, so one that is named like an action is taken for one. */
export function mayAct(tool: string): boolean {
  const words = tool.replace(/([a-z])([A-Z])|[^a-zA-Z]+/g, "$1 $2").toLowerCase();
  return !readingWords.test(words) && actingWords.test(words);
}

/** Many tools report a failure as text, without throwing. */
export function failed({ status, result }: ToolEnd): boolean {
  return status === "error" || (typeof result === "string" && result.startsWith("Error"));
}
