import { setTimeout as sleep } from "node:timers/promises";
import { ignore } from "../core/async.js";
import type { RecordStore } from "../store/contract.js";

const pollMs = 100;

/** One poll of the store for all readers. Other processes write to it too, so there is nothing to listen to. */
export class Feed {
  readonly #waiting = new Set<{ after: number; wake(newest: number): void }>();
  #polling = false;
  #newest = 0;

  constructor(private readonly store: Pick<RecordStore, "lastCursor">) {}

  /** The newest cursor once it is beyond `after`; or `after` itself, after `waitMs` or on abort. */
  beyond(after: number, waitMs: number, signal: AbortSignal): Promise<number> {
    if (signal.aborted) return Promise.resolve(after);
    if (this.#newest > after) return Promise.resolve(this.#newest);
    return new Promise((resolve) => {
      const giveUp = () => wake(after);
      const timer = setTimeout(giveUp, waitMs);
      const wake = (newest: number) => {
        clearTimeout(timer);
        signal.removeEventListener("abort", giveUp);
        this.#waiting.delete(waiter);
        resolve(newest);
      };
      const waiter = { after, wake };
      signal.addEventListener("abort", giveUp);
      this.#waiting.add(waiter);
      if (!this.#polling) void this.#poll();
    });
  }

  async #poll(): Promise<void> {
    this.#polling = true;
    while (this.#waiting.size > 0) {
      // Readers wait out an outage of the store, and lose nothing by it.
      this.#newest = (await this.store.lastCursor().catch(ignore)) ?? this.#newest;
      for (const { after, wake } of this.#waiting) if (this.#newest > after) wake(this.#newest);
      await sleep(pollMs);
    }
    this.#polling = false;
  }
}
