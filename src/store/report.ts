import type { CallSums, Report, ReportQuery, ReportRow } from "./contract.js";
import { hookRows } from "./hook-report.js";
import { percentiles } from "./percentiles.js";
import { sumKnown } from "./run-tally.js";
import { period } from "./runs.js";
import { fromText, type Sql, where } from "./sql.js";

const dayMs = 86_400_000;

/** One group of calls, as the database sums it. Samples are comma-separated microseconds. */
interface Group {
  key: string | number | null;
  calls: number;
  tools: number;
  models: number;
  unpriced: number;
  errors: number;
  denials: number;
  input: number | null;
  output: number | null;
  cost: number | null;
  latency: string | null;
  first_token: string | null;
}

function groupKey({ dialect }: Sql, by: ReportQuery["by"]): string {
  if (by === "day") {
    const day = dialect === "sqlite" ? `CAST(time / ${dayMs} AS INTEGER)` : `floor(time / ${dayMs})`;
    return `CASE WHEN time > 0 AND time < 253402300800000 THEN ${day} END`;
  }
  return { model: "model", tool: "tool", agent: "agent", session: "session_id", tag: "tags", hook: "model_call" }[by];
}

/** One pass over the calls gives the rows and, summed, the totals. */
function sumCalls(sql: Sql, query: ReportQuery): Promise<Group[]> {
  const { clause, values } = where(period(query));
  const list = (column: string) => {
    if (query.by === "hook") return "NULL";
    return sql.dialect === "sqlite" ? `group_concat(${column})` : `string_agg(${column}::text, ',')`;
  };
  return sql.all<Group>(
    `SELECT ${groupKey(sql, query.by)} AS key, count(*) AS calls, count(tool) AS tools, sum(model_call) AS models,
       sum(unpriced) AS unpriced, sum(failed) AS errors, sum(denied) AS denials, sum(input_tokens) AS input,
       sum(output_tokens) AS output, sum(cost_usd) AS cost,
       ${list("duration_us")} AS latency, ${list("first_token_us")} AS first_token
     FROM hookplane_calls WHERE ${clause} GROUP BY 1`,
    ...values,
  );
}

/** The rows that a group belongs to. */
function rowKeys({ key }: Group, { by, tag }: ReportQuery): string[] {
  if (by === "day") return [key === null ? "unknown" : new Date(Number(key) * dayMs).toISOString().slice(0, 10)];
  if (key === null) return [];
  if (by !== "tag") return [fromText(String(key))];
  const tags = Object.entries<string>(JSON.parse(String(key)));
  const keys = tags.flatMap(([name, value]) => (tag === undefined ? `${name}=${value}` : name === tag ? value : []));
  return keys.length > 0 ? keys.map(String) : ["(none)"];
}

function known<T extends object>(fields: T): T {
  const kept = {} as T;
  for (const name in fields) if (fields[name] !== undefined) kept[name] = fields[name];
  return kept;
}

function figures(groups: readonly Group[]): CallSums {
  const sum = (name: "models" | "tools" | "unpriced" | "input" | "output" | "cost") =>
    groups.reduce<number | undefined>((total, group) => sumKnown(total, group[name]), undefined);
  return known({
    modelCalls: sum("models") ?? 0,
    toolCalls: sum("tools") ?? 0,
    inputTokens: sum("input"),
    outputTokens: sum("output"),
    costUsd: sum("cost"),
    unpricedCalls: sum("unpriced") ?? 0,
  });
}

function toRow(key: string, groups: readonly Group[]): ReportRow {
  const count = (name: "calls" | "errors" | "denials") => groups.reduce((total, group) => total + group[name], 0);
  const spread = (name: "latency" | "first_token") => {
    const samples = groups.map((group) => group[name]).filter(Boolean);
    return percentiles(new Float64Array(JSON.parse(`[${samples.join()}]`)), 1000);
  };
  const row = { key, calls: count("calls"), errors: count("errors"), denials: count("denials") };
  return Object.assign(
    row,
    figures(groups),
    known({ latencyMs: spread("latency"), firstTokenMs: spread("first_token") }),
  );
}

function callRows(groups: readonly Group[], query: ReportQuery): ReportRow[] {
  const members = new Map<string, Group[]>();
  for (const group of groups) {
    for (const key of rowKeys(group, query)) {
      if (!members.get(key)?.push(group)) members.set(key, [group]);
    }
  }
  return Array.from(members, ([key, own]) => toRow(key, own));
}

const byKey = (a: ReportRow, b: ReportRow) => (a.key < b.key ? -1 : 1);
const byWeight = (a: ReportRow, b: ReportRow) =>
  (b.costUsd ?? b.totalMs ?? 0) - (a.costUsd ?? a.totalMs ?? 0) || b.calls - a.calls || byKey(a, b);

export async function report(sql: Sql, query: ReportQuery): Promise<Report> {
  const groups = await sumCalls(sql, query);
  const rows = query.by === "hook" ? await hookRows(sql, query) : callRows(groups, query);
  const { clause, values } = where(period(query, "last_time"));
  const [{ sessions, runs } = { sessions: 0, runs: 0 }] = await sql.all<{ sessions: number; runs: number }>(
    `SELECT count(DISTINCT session_id) AS sessions, count(*) AS runs FROM hookplane_runs WHERE ${clause}`,
    ...values,
  );
  return { totals: { sessions, runs, ...figures(groups) }, rows: rows.sort(query.by === "day" ? byKey : byWeight) };
}
