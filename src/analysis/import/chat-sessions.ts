import type { RecordStore } from "../../store/contract.js";
import { type Conversation, modelSpanId } from "./chat.js";

/**
 * Chat messages have no id, so a conversation is named after its content, with a count for those
 * that one file repeats. One that goes on from a conversation of an earlier import keeps that name.
 */
export class ChatSessions {
  readonly #used = new Map<string, number>();

  /** `before` is the store's last cursor when the import began. */
  constructor(
    private readonly store: RecordStore,
    private readonly before: number,
  ) {}

  async name(conversation: Conversation): Promise<string> {
    const hash = (await this.#earlier(conversation)) ?? conversation.prefixes.at(-1) ?? "";
    const name = this.#next(hash);
    this.#used.set(hash, (this.#used.get(hash) ?? 0) + 1);
    return name;
  }

  #next(hash: string): string {
    const used = this.#used.get(hash);
    return used ? `chat-${hash}-${used + 1}` : `chat-${hash}`;
  }

  async #earlier({ prefixes, messages }: Conversation): Promise<string | undefined> {
    if (this.before === 0) return undefined;
    const own = prefixes.filter((_, at) => messages[at]?.role === "assistant").map(modelSpanId);
    for (const hash of prefixes.toReversed()) {
      const sessionId = this.#next(hash);
      const [first] = await this.store.records({ sessionId, limit: 1 });
      if (!first || first.cursor > this.before) continue;
      if (hash === prefixes.at(-1)) return hash;
      // It may already have grown in another direction.
      const stored = await this.store.records({ sessionId, type: "llm_end", limit: own.length + 1 });
      if (stored.every((record, at) => at >= own.length || record.spanId === own[at])) return hash;
    }
    return undefined;
  }
}
