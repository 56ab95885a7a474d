import { pagesOf } from "../analysis/history.js";
import { HookplaneError } from "../core/errors.js";
import type { StoredRecord } from "../core/record.js";
import { artifactScope, policyScope } from "../core/scopes.js";
import { printable } from "../core/text.js";
import type { RecordStore, RunSummary } from "../store/contract.js";
import { command, type SharedFlags } from "./command.js";
import { readingStore } from "./history.js";
import { jsonText, print, printJson } from "./terminal.js";
import { drawRun } from "./timeline.js";

interface Flags extends SharedFlags {
  full?: boolean;
}

export default command("show", ["store", "json"])
  .description("draw one run as a tree, or print a kept value or a stored policy")
  .argument(
    "[id]",
    "a run's id or its start, a session's id, a kept value's reference, or a policy's hash (default: the newest run)",
  )
  .option("--full", "do not shorten arguments, results and texts")
  .action((id: string | undefined, flags: Flags) =>
    readingStore(flags, async (store) => {
      if (id !== undefined && (await showStored(store, id, flags))) return;
      const run = await findRun(store, id);
      const records: StoredRecord[] = [];
      for await (const page of pagesOf(store, { runId: run.runId })) {
        // The tree shows no conversation, and each request holds all of it.
        records.push(...(flags.json ? page : page.map(withoutMessages)));
      }
      if (flags.json) return printJson({ run, records });
      for (const line of drawRun(records, flags.full ? Number.POSITIVE_INFINITY : 100)) await print(line);
    }),
  );

async function showStored(store: RecordStore, id: string, { json }: Flags): Promise<boolean> {
  const kept = id.startsWith("art_");
  if (!kept && !/^[0-9a-f]{64}$/.test(id)) return false;
  const text = (await store.read(kept ? artifactScope(id) : policyScope(id))).rows[0]?.value;
  if (!text) return false;
  const value = JSON.parse(text);
  const shown = kept ? value : value.text;
  if (json) await printJson(value);
  else await print(typeof shown === "string" ? shown.replace(/[^\n\t]+/g, printable) : jsonText(shown, 2));
  return true;
}

async function findRun(store: RecordStore, id: string | undefined): Promise<RunSummary> {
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

function withoutMessages(record: StoredRecord): StoredRecord {
  return record.type === "llm_start" ? { ...record, messages: [] } : record;
}
