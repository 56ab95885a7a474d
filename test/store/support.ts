import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, onTestFinished } from "vitest";
import { isPostgresUrl } from "../../src/locations.js";
import type { RecordStore, StoreLocation, StoreOptions } from "../../src/store/contract.js";
import { openStore } from "../../src/store/index.js";
import { lacks, root, scratch } from "../support/environment.js";
import { hasPostgres, queryPostgres, usePostgres } from "../support/postgres.js";

export const noon = Date.UTC(2026, 0, 15, 12);
export const day = 86_400_000;

export const sqlitePath = () => join(scratch(), "store/hookplane.db");

/** Runs a suite on each database. `place` gives a location that holds no store yet. */
export function onBothDatabases(suite: (place: () => Promise<string>) => void) {
  describe("SQLite", () => suite(async () => sqlitePath()));
  describe.skipIf(lacks("PostgreSQL", hasPostgres))("PostgreSQL", () => suite(usePostgres()));
}

export async function open(location: StoreLocation | Promise<string>, options?: StoreOptions) {
  const store = await openStore(await location, options);
  onTestFinished(() => store.close());
  return store;
}

/** Goes behind the store's back. Gives rows if it is one SELECT. */
export async function rawSql(location: string, text: string): Promise<any[]> {
  if (isPostgresUrl(location)) return queryPostgres(location, text);
  const database = new DatabaseSync(location);
  try {
    if (text.startsWith("SELECT")) return database.prepare(text).all();
    database.exec(text);
    return [];
  } finally {
    database.close();
  }
}

export async function countRows(location: string, table: string) {
  return Number((await rawSql(location, `SELECT count(*) AS n FROM hookplane_${table}`))[0].n);
}

export function record(type: string, spanId: string, fields: object = {}): any {
  const common = { sessionId: "s", runId: "r", seq: 0, time: noon, framework: "runner", agent: "support", tags: {} };
  return { type, spanId, ...common, version: 1, decisions: [], ...fields };
}

export const message = (role: string, content: string) => ({ role, parts: [{ type: "text", content }] });

/** A whole run of six records, with one model call and one tool call. */
export function wholeRun(sessionId: string, runId: string, shared: object = {}) {
  const usage = { inputTokens: 100, outputTokens: 10 };
  const call = { tool: "refund", callId: "c1", args: { amount: 5 } };
  const request = { instructions: "Be brief. ".repeat(30), messages: [message("user", `Hello from ${sessionId}`)] };
  return [
    record("run_start", "run", { input: `Refund order ${runId}` }),
    record("llm_start", "llm", { model: "gpt", ...request, tools: [] }),
    record("llm_end", "llm", { model: "gpt", text: "", status: "ok", durationMs: 40, usage, costUsd: 0.5 }),
    record("tool_start", "tool", call),
    record("tool_end", "tool", { ...call, result: `${runId} `.repeat(600), status: "ok", durationMs: 7 }),
    record("run_end", "run", { output: "Done", status: "ok", durationMs: 50, usage, costUsd: 0.5 }),
  ].map((fields, seq) => ({ ...fields, sessionId, runId, seq, ...shared }));
}

export function save(store: RecordStore, ...records: any[]) {
  return store.write(records.map((one) => ({ sessionId: one.sessionId, records: [one] })));
}

export const everything = (store: RecordStore, filter: object = {}): Promise<any[]> =>
  store.records({ limit: 1_000_000, ...filter });

export const withoutPlace = (records: any[]) => records.map(({ cursor: _, chain: __, ...fields }) => fields);

export function approval(id: string, fields: object = {}): any {
  const action = {
    sessionId: "s",
    runId: "r",
    spanId: "t",
    event: "tool_start",
    tool: "refund",
    args: { amount: 500 },
  };
  const state = { fingerprint: "f", createdAt: noon, expiresAt: noon + day, status: "open", revision: 1 };
  return { id, ...action, ...state, framework: "runner", agent: "a", tags: {}, reason: "Big", asks: [], ...fields };
}

export const agentProgram = join(root, "test/store/agent.mjs");
