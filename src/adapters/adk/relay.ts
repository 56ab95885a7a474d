import { andThen } from "../../core/async.js";
import type { MaybePromise } from "../../core/events.js";

type Steps<T> = AsyncGenerator<T, void, undefined>;

/**
 * Stands for a generator that is opened at the first read. Unlike `yield*`, it adds no promise to
 * each step, which is most of what a wrapper costs beside ADK.
 */
export class Relay<T> implements Steps<T> {
  #source?: Steps<T>;

  /** A generator's body sees the async context of whoever reads it, so `around` wraps each step. */
  constructor(
    private readonly open: () => MaybePromise<Steps<T>>,
    private readonly around: <R>(step: () => R) => R = (step) => step(),
  ) {}

  next(): Promise<IteratorResult<T, void>> {
    const source = this.#source;
    if (source) return this.around(() => source.next());
    const first = andThen(this.open(), (opened) => {
      this.#source = opened;
      return this.next();
    });
    return Promise.resolve(first);
  }

  async return(): Promise<IteratorResult<T, void>> {
    await this.around(() => this.#source?.return());
    return { done: true, value: undefined };
  }

  async throw(error: unknown): Promise<never> {
    await this.return();
    throw error;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.return();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}
