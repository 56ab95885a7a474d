import type { MaybePromise } from "./events.js";

/**
 * Goes on at once if the value is there, so that synchronous hooks cost no promise.
 * It is not named `then`, which would make this module a thenable.
 */
export function andThen<T, U>(value: MaybePromise<T>, next: (value: T) => MaybePromise<U>): MaybePromise<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

export function ignore(): void {}

/** Calls a user's callback, whose throw or rejection must harm nothing. */
export function quietly(callback: () => unknown, onError: (error: unknown) => void = ignore): Promise<void> {
  return new Promise((resolve) => resolve(callback())).then(ignore, onError);
}

/** Settles as `work` does, or as `late` does after `ms`. */
export async function within<T>(ms: number, work: Promise<T>, late: () => T): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  try {
    return await Promise.race([work, deadline.then(late)]);
  } finally {
    clearTimeout(timer);
  }
}

/** First come, first served. */
export class Lock {
  #last: Promise<void> | undefined;

  /** Gives the function that releases it. */
  async take(): Promise<() => void> {
    const before = this.#last;
    let release = ignore;
    this.#last = new Promise((resolve) => {
      release = resolve;
    });
    await before;
    return release;
  }

  async hold<T>(work: () => Promise<T>): Promise<T> {
    const release = await this.take();
    try {
      return await work();
    } finally {
      release();
    }
  }
}
