import { HookplaneError } from "../core/errors.js";
import type { RunFilter, RunSummary } from "./contract.js";
import { facet, type RunRow, searchText } from "./run-tally.js";
import { type Condition, type Sql, toKey, toText, where } from "./sql.js";

/** Time 0 means that an imported trace had none, so it lies in no period. */
export function period({ since, until }: { since?: number; until?: number }, lastTime = "time"): Condition[] {
  return [
    [`${lastTime} >= ?`, since],
    ["time < ?", until],
    ["time > ?", since === undefined && until === undefined ? undefined : 0],
  ];
}

/** A page starts after a run, not at an offset, so that its cost does not grow and new runs do not shift it. */
function pageStart(page: string | undefined): Condition[] {
  if (page === undefined) return [];
  const [time = Number.NaN, position = Number.NaN, ...rest] = page.split("_").map(Number);
  if (!Number.isFinite(time) || !Number.isSafeInteger(position) || rest.length > 0) {
    throw new HookplaneError("invalid_input", 'That is not a page of runs. Give the "next" of the page before.');
  }
  return [["(time, position) < (?, ?)", time, position]];
}

export async function listRuns(sql: Sql, filter: RunFilter): Promise<{ runs: RunSummary[]; next?: string }> {
  const contains = (column: string) => `${sql.dialect === "sqlite" ? "instr" : "strpos"}(${column}, ?) > 0`;
  const facets = [
    ...(["agent", "tool", "decision"] as const).flatMap((kind) => {
      const value = filter[kind];
      return value === undefined ? [] : [facet(kind, value)];
    }),
    ...Object.entries(filter.tags ?? {}).map((tag) => facet("tag", ...tag)),
  ];
  const runId = toKey(filter.runId);
  const { clause, values } = where([
    ["run_id >= ? AND run_id < ?", runId, `${runId}\u{10ffff}`],
    ["session_id = ?", toKey(filter.sessionId)],
    ["status = ?", filter.status === undefined ? undefined : toText(filter.status)],
    [contains("search"), filter.search ? searchText(filter.search) : undefined],
    ...facets.map((line): Condition => [contains("facets"), `\n${line}\n`]),
    ...period(filter),
    ...pageStart(filter.page),
  ]);
  const rows = await sql.all<RunRow>(
    `SELECT time, position, summary FROM hookplane_runs WHERE ${clause} ORDER BY time DESC, position DESC LIMIT ?`,
    ...values,
    filter.limit + 1,
  );
  const runs = rows.slice(0, filter.limit).map((row): RunSummary => JSON.parse(row.summary));
  const last = rows.length > filter.limit ? rows[filter.limit - 1] : undefined;
  return last ? { runs, next: `${last.time}_${last.position}` } : { runs };
}
