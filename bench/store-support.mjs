// What the store's benchmarks share: the store itself, places to put it, and records like an agent's.
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import pg from "pg";
import { build } from "rolldown";

const root = fileURLToPath(new URL("..", import.meta.url));
const bundle = join(root, "node_modules/.cache/hookplane-store");

// The package does not export its store, so it is bundled here as the build bundles it.
await build({
  input: { store: join(root, "src/store/index.ts"), ids: join(root, "src/core/ids.ts") },
  platform: "node",
  external: /^[^./]/,
  transform: { target: "node20" },
  output: { dir: bundle, entryFileNames: "[name].mjs", chunkFileNames: "[name]-[hash].mjs" },
});
const load = (name) => import(pathToFileURL(join(bundle, `${name}.mjs`)).href);
export const { openStore } = await load("store");
const { nextSpanId, nextUuid } = await load("ids");

const folder = mkdtempSync(join(tmpdir(), "hookplane-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
export const sqlitePath = () => join(folder, `${randomUUID()}.db`);

/** A plain connection, as durable as the store's, through the driver that an open store has loaded. */
export function rawSqlite() {
  const builtIn = process.moduleLoadList.includes("NativeModule sqlite");
  const { DatabaseSync } = createRequire(import.meta.url)(builtIn ? "node:sqlite" : "@photostructure/sqlite");
  const database = new DatabaseSync(sqlitePath());
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  return database;
}

/** Runs `work` with a function that makes empty databases, if HOOKPLANE_TEST_POSTGRES names a server. */
export async function withPostgres(work) {
  const url = process.env.HOOKPLANE_TEST_POSTGRES;
  if (!url) return console.error("Skipped PostgreSQL: set HOOKPLANE_TEST_POSTGRES to a server's admin URL.");
  const admin = new pg.Client(url);
  await admin.connect();
  const names = [];
  try {
    await work(async () => {
      const name = `hookplane_bench_${randomUUID().replaceAll("-", "")}`;
      await admin.query(`CREATE DATABASE ${name}`);
      names.push(name);
      return Object.assign(new URL(url), { pathname: `/${name}` }).href;
    });
  } finally {
    for (const name of names) await admin.query(`DROP DATABASE ${name} WITH (FORCE)`);
    await admin.end();
  }
}

const prose = (length) =>
  `${randomUUID()} ${"The order left the depot and is on its way. ".repeat(30)}`.slice(0, length);
export const message = (role, length) => ({ role, parts: [{ type: "text", content: prose(length) }] });
const instructions = prose(1200);
const tools = ["look_up", "refund", "mail"].map((name) => ({ name, description: prose(150) }));
let runs = 0;

/** One turn in ten records: two model calls with a tool call between them. Its messages are added to `history`. */
export function turn(sessionId = nextUuid(), history = []) {
  const n = runs++;
  const [runId, time, tags] = [nextUuid(), Date.UTC(2026, 0, 1) + n * 20_000, { tenant: `tenant-${n % 20}` }];
  const records = [];
  const add = (type, spanId, fields) => {
    const common = {
      sessionId,
      runId,
      seq: records.length,
      time,
      spanId,
      framework: "runner",
      agent: `agent-${n % 4}`,
    };
    records.push({ type, ...common, tags, version: 1, decisions: [], ...fields });
  };
  const span = (kind, start, inside) => {
    const spanId = nextSpanId();
    add(`${kind}_start`, spanId, start);
    add(`${kind}_end`, spanId, { status: "ok", durationMs: 5 + Math.random() * 900, ...inside() });
  };
  const say = (role, length) => history[history.push(message(role, length)) - 1].parts[0].content;
  const model = `model-${n % 5}`;
  const reply = () => {
    const usage = { inputTokens: 900, outputTokens: 60 };
    return {
      model,
      text: say("assistant", 300),
      toolCalls: [],
      usage,
      costUsd: 0.25,
      firstTokenMs: Math.random() * 300,
    };
  };
  const askModel = () => span("llm", { model, instructions, messages: [...history], tools }, reply);
  const input = say("user", 150);
  const call = { tool: tools[n % 3].name, callId: `call-${n}`, args: { order: n } };
  const act = () => {
    askModel();
    span("tool", { ...call, hookMs: { limit: Math.random() } }, () => ({ ...call, result: say("tool", 600) }));
    askModel();
    return { output: history.at(-1).parts[0].content };
  };
  span("run", { input }, () => {
    span("agent", { input }, act);
    return { output: history.at(-1).parts[0].content };
  });
  return records;
}

/** As the engine writes them: a commit for each record. */
export const commitsOf = (records) => records.map((record) => ({ sessionId: record.sessionId, records: [record] }));
