import { HookplaneError } from "../core/errors.js";
import type { RecordStore, RunSummary } from "../store/contract.js";

/** By the start of its id, or the newest of a session, or with no id the newest of all. */
export async function findRun(store: RecordStore, id: string | undefined): Promise<RunSummary> {
  const { runs } = await store.runs(id === undefined ? { limit: 1 } : { runId: id, limit: 10 });
  const run = runs.find(({ runId }) => runId === id) ?? (runs.length === 1 ? runs[0] : undefined);
  if (run) return run;
  if (runs.length > 1) {
    const ids = runs.map(({ runId }) => runId).join(", ");
    throw new HookplaneError("invalid_input", `Several runs start with "${id}": ${ids}. Give more of the id.`);
  }
  const [latest] = id === undefined ? [] : (await store.runs({ sessionId: id, limit: 1 })).runs;
  if (latest) return latest;
  const problem = id === undefined ? "The store has no runs yet." : `There is no run "${id}". See hookplane runs.`;
  throw new HookplaneError("invalid_input", problem);
}
