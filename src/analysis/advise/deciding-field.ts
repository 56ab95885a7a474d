import { entry, type ModelCall } from "./calls.js";

const mostValues = 20;
const longestValue = 80;
const chanceAllowed = 0.05;

type Reply = Pick<ModelCall["reply"], "text" | "toolCalls">;

/** Learns whether one field of the input has always been enough to tell the reply. */
export class DecidingField {
  /** For each field that still could be the one: the reply that each of its values got. */
  #candidates: Map<string, Map<unknown, string>> | undefined;
  readonly #replies = new Map<string, { reply: Reply; count: number }>();
  #calls = 0;
  #refuted = 0;

  get holds(): boolean {
    return this.#candidates?.size !== 0;
  }

  /** Give each request once: the same reply to the same request says nothing about a field. */
  add({ reply: { text, toolCalls }, replyKey }: ModelCall, fields: ReadonlyMap<string, unknown>): void {
    this.#candidates ??= new Map([...fields.keys()].map((path) => [path, new Map()]));
    this.#calls++;
    entry(this.#replies, replyKey, () => ({ reply: { text, toolCalls }, count: 0 })).count++;
    for (const [path, table] of this.#candidates) {
      const value = fields.get(path);
      const usable = value !== undefined && Object(value) !== value && String(value).length <= longestValue;
      const agrees = usable && entry(table, value, () => replyKey) === replyKey;
      if (usable && !agrees && table.size > 1) this.#refuted++;
      if (!agrees || table.size > mostValues) this.#candidates.delete(path);
    }
  }

  /** The field with the fewest values, unless luck could explain it, given how many fields were tried. */
  best(): { path: string; table: [value: unknown, reply: Reply][] } | undefined {
    const [path, table] = [...(this.#candidates ?? [])].sort(([, a], [, b]) => a.size - b.size)[0] ?? [];
    if (path === undefined || !table || this.#replies.size < 2) return undefined;
    const twoAlike = [...this.#replies.values()].reduce((sum, { count }) => sum + (count / this.#calls) ** 2, 0);
    if (twoAlike ** (this.#calls - table.size) * (this.#refuted + 1) > chanceAllowed) return undefined;
    return { path, table: [...table].map(([value, key]) => [value, this.#replies.get(key)?.reply as Reply]) };
  }
}
