import { describeError } from "../../core/errors.js";
import type { AnyRecord } from "../../core/record.js";
import type { RecordStore } from "../../store/contract.js";

export interface Place {
  file: string;
  line?: number;
}

/** In records, and a request also weighs its messages, which the store holds as text while it writes. */
const batchWeight = 2000;
/** Of input, since a few records can be very large. */
const batchBytes = 8 << 20;

/** Writes records in batches, one transaction each. */
export class Writer {
  records = 0;
  added = 0;
  #batch: { record: AnyRecord; place: Place }[] = [];
  #weight = 0;
  readonly #refused = new Set<string>();

  constructor(
    private readonly store: RecordStore,
    private readonly onProblem: (place: Place, message: string) => void,
  ) {}

  /** Whether it is time to `flush`. */
  add(record: AnyRecord, place: Place): boolean {
    if (this.#refused.has(record.sessionId) && "chain" in record) return false;
    this.#batch.push({ record, place });
    this.#weight += 1 + (record.type === "llm_start" ? (record.messages?.length ?? 0) / 4 : 0);
    return this.#weight >= batchWeight;
  }

  noteInput(bytes: number): void {
    this.#weight += (bytes / batchBytes) * batchWeight;
  }

  async flush(): Promise<void> {
    const batch = this.#batch;
    [this.#batch, this.#weight] = [[], 0];
    if (batch.length === 0 || (await this.#write(batch)) === undefined) return;
    // An export's chain did not hold somewhere in the batch. Only that session stops, at that record.
    for (const item of batch) {
      if (this.#refused.has(item.record.sessionId)) continue;
      const refusal = await this.#write([item]);
      if (refusal === undefined) continue;
      this.#refused.add(item.record.sessionId);
      this.onProblem(item.place, `${refusal} The rest of that session was left out.`);
    }
  }

  async #write(batch: readonly { record: AnyRecord }[]): Promise<string | undefined> {
    try {
      const { added } = await this.store.importRecords(batch.map(({ record }) => record));
      this.added += added;
      this.records += batch.length;
      return undefined;
    } catch (error) {
      const { code, message } = describeError(error);
      if (code !== "invalid_input") throw error;
      return message;
    }
  }
}
