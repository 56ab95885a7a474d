import { setTimeout as sleep } from "node:timers/promises";
import type { Hooks, HooksOptions, Plugin } from "../core/api.js";
import type { EventType } from "../core/events.js";
import type { EventRecord } from "../core/record.js";
import type { ApprovalRequest } from "../core/store.js";
import { createHooks } from "../index.js";

export interface ProbeOptions extends HooksOptions {
  /** How the person answers each `ask`. With `never`, it is pending at once. */
  person?: "approve" | "reject" | "never";
}

/** Hooks, and everything that they report. */
export class Probe {
  readonly hooks: Hooks;
  readonly records: EventRecord[] = [];
  readonly failedHooks: string[] = [];
  readonly asked: ApprovalRequest[] = [];

  constructor(plugin?: Plugin, { person, ...options }: ProbeOptions = {}, hooks?: Hooks) {
    const onAsk = (request: ApprovalRequest) => {
      this.asked.push(request);
      if (person && person !== "never") return this.hooks.approvals[person](request.id, { by: "suite" });
    };
    this.hooks =
      hooks ??
      createHooks({
        onHookError: (_, { hook }) => this.failedHooks.push(hook),
        onWarning: () => {},
        ...(person && { onAsk }),
        ...(person === "never" && { askTimeoutMs: 0 }),
        ...options,
      });
    this.hooks.observe("*", { name: `probe-${crypto.randomUUID()}` }, (record) => this.records.push(record));
    if (plugin) this.hooks.use(plugin);
  }

  of<T extends EventType>(type: T): EventRecord<T>[] {
    return this.records.filter((record) => record.type === type) as unknown as EventRecord<T>[];
  }

  /** A run whose reader has left may end a moment after the driver returns. */
  async settle(): Promise<void> {
    const deadline = performance.now() + 10_000;
    do {
      await sleep(1);
      // Observers are served in an immediate, which a timer can overtake.
      await new Promise(setImmediate);
    } while (this.#open() && performance.now() < deadline);
  }

  #open(): boolean {
    return this.of("run_start").length > this.of("run_end").length;
  }
}
