/**
 * Keeps a session's events in order. An event that nobody waits for finishes before the next
 * begins, so that a guard sees every earlier call. One that is waited for holds up nothing: it may
 * sit for minutes on an approval, and the client orders what depends on it.
 */
export class Lanes {
  readonly #tails = new Map<string, Promise<unknown>>();

  run<T>(lane: string, waits: boolean, job: () => T): T | Promise<Awaited<T>> {
    const before = this.#tails.get(lane);
    const result = before ? (before.then(job) as Promise<Awaited<T>>) : job();
    if (!waits && result instanceof Promise) {
      const release = () => this.#tails.get(lane) === tail && this.#tails.delete(lane);
      const tail: Promise<unknown> = result.then(release, release);
      this.#tails.set(lane, tail);
    }
    return result;
  }

  async drain(): Promise<void> {
    await Promise.all(this.#tails.values());
  }
}
