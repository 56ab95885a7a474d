import { nextSpanId } from "../ids.js";
import { type AnyRecord, type Notice, recordVersion } from "../record.js";
import type { Change, Commit } from "../store.js";

const maxSessions = 10_000;
const maxChanges = 200_000;

interface Loss {
  lost: number;
  notice?: Omit<Notice, "type">;
  changes: Map<string, Change>;
}

/**
 * What is left of commits that did not fit during an outage: a gap marker for the records, and
 * their changes merged, so that no limit forgets what was spent.
 */
export class Spill {
  lost = 0;
  #changes = 0;
  readonly #sessions = new Map<string, Loss>();
  #last: Loss | undefined;

  add({ sessionId, changes = [], records = [] }: Commit): void {
    const loss = this.#lossOf(sessionId);
    this.lost += records.length;
    loss.lost += records.length;
    if (records[0]) loss.notice ??= noticeAbout(records[0]);
    for (const change of changes) {
      const id = `${change.scope}\n${change.key}`;
      const known = loss.changes.get(id);
      if (!known && (change.key.startsWith("call/") || this.#changes++ >= maxChanges)) continue;
      loss.changes.set(
        id,
        known && "add" in known && "add" in change ? { ...change, add: known.add + change.add } : change,
      );
    }
  }

  changes(): Change[] {
    return [...this.#sessions.values()].flatMap((loss) => [...loss.changes.values()]);
  }

  commits(): Commit[] {
    return [...this.#sessions].map(([sessionId, { lost, notice, changes }]) => ({
      sessionId,
      changes: [...changes.values()],
      records: notice ? [{ ...notice, type: "gap", lost }] : [],
    }));
  }

  /** Past the bound, one session's marker stands for all the rest. */
  #lossOf(sessionId: string): Loss {
    const known = this.#sessions.get(sessionId) ?? (this.#sessions.size >= maxSessions ? this.#last : undefined);
    if (known) return known;
    this.#last = { lost: 0, changes: new Map() };
    this.#sessions.set(sessionId, this.#last);
    return this.#last;
  }
}

/** The fields that place a notice beside the record that it is about. */
export function noticeAbout({
  sessionId,
  runId,
  seq,
  spanId,
  framework,
  agent,
  tags,
}: AnyRecord): Omit<Notice, "type"> {
  const place = { sessionId, runId, seq, time: Date.now(), spanId: nextSpanId(), parentSpanId: spanId };
  return { version: recordVersion, ...place, framework, agent, tags, decisions: [] };
}

/** About how many bytes a value holds. */
export function weigh(value: unknown): number {
  if (typeof value === "string") return value.length + 16;
  if (typeof value !== "object" || value === null) return 8;
  return Object.values(value).reduce((sum: number, inner) => sum + weigh(inner), 32);
}
