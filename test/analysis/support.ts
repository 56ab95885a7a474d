import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { advise, advisedEvents } from "../../src/analysis/advise/index.js";
import { pagesOf } from "../../src/analysis/history.js";
import { importTraces } from "../../src/analysis/import/index.js";
import { findSources } from "../../src/analysis/import/sources.js";
import { loadCatalogue, PriceList } from "../../src/core/cost/prices.js";
import { openStore } from "../../src/store/index.js";
import { cli, scratch } from "../support/environment.js";

export const jsonLines = (values: readonly unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

/** A folder with a store in it, and the ways to fill and read it. */
export async function workspace() {
  const folder = scratch();
  const path = join(folder, "store.db");
  const store = await openStore(path);
  onTestFinished(() => store.close());
  const prices = new PriceList();

  function write(name: string, content: unknown) {
    const file = join(folder, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
    return file;
  }

  async function importPaths(...paths: string[]) {
    const problems: string[] = [];
    const notes: string[] = [];
    const result = await importTraces(store, findSources(paths), {
      prices,
      onProblem: ({ line }, message) => problems.push(`${line}: ${message}`),
      onNote: (note) => notes.push(note),
    });
    return { ...result, problems, notes };
  }

  return {
    folder,
    path,
    store,
    write,
    importPaths,
    /** Imports each content as a file, in one command. */
    load: (...contents: unknown[]) => importPaths(...contents.map((content, at) => write(`${at}.json`, content))),
    records: (type?: string): Promise<any[]> => store.records({ type, limit: 100_000 }),
    totals: async () => (await store.report({ by: "model" })).totals,
    async advice() {
      await loadCatalogue();
      return advise(
        pagesOf(store, { type: advisedEvents }),
        (call, usage) => prices.cost({ ...call, usage }) as number,
      );
    },
    run: (args: string[], input?: string) => cli([...args, "--store", path], { cwd: folder, input }),
  };
}

export const user = (content: unknown) => ({ role: "user", content });
export const says = (content: unknown) => ({ role: "assistant", content });

/** A reply that calls one tool, and the tool's result. */
export function toolTurn(name: string, args: unknown, result: unknown, id = "call_1") {
  const call = { id, type: "function", function: { name, arguments: JSON.stringify(args) } };
  const content = typeof result === "string" ? result : JSON.stringify(result);
  return [
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: id, content },
  ];
}

export const epoch = Date.UTC(2026, 2, 1);

/** Writes the lines of a Claude Code transcript, one second apart, each the child of the one before. */
export function transcript(shared: Record<string, unknown> = {}, prefix = "u", from = 0) {
  const lines: any[] = [];
  const add = (line: object) => {
    const timestamp = new Date(epoch + (from + lines.length) * 1000).toISOString();
    const parentUuid = lines.at(-1)?.uuid ?? null;
    lines.push({ sessionId: "s1", uuid: prefix + lines.length, parentUuid, timestamp, ...shared, ...line });
    return made;
  };
  const made = {
    lines,
    add,
    prompt: (content: unknown, more = {}) => add({ type: "user", message: { role: "user", content }, ...more }),
    reply(id: string, block: object, stop_reason: string | null, output_tokens = 10, cached = 900) {
      const usage = { input_tokens: 100, cache_read_input_tokens: cached, output_tokens };
      const message = { id, role: "assistant", model: "claude-sonnet-4-5", content: [block], stop_reason, usage };
      return add({ type: "assistant", message });
    },
    result: (tool_use_id: string, content: unknown, block = {}, more = {}) =>
      made.prompt([{ type: "tool_result", tool_use_id, content, ...block }], more),
  };
  return made;
}

export const words = (text: string) => ({ type: "text", text });
export const toolUse = (id: string, name: string, input: object) => ({ type: "tool_use", id, name, input });

function anyValue(value: unknown): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === "number") return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  return { stringValue: typeof value === "string" ? value : JSON.stringify(value) };
}

export const keyValues = (attributes: object) =>
  Object.entries(attributes).map(([key, value]) => ({ key, value: anyValue(value) }));

/** An OTLP span. Ids are small numbers, and times are milliseconds after `epoch`. */
export function span(id: number, parent: number, [start, end]: number[], attributes: object, more = {}) {
  const hex = (number: number) => number.toString(16).padStart(16, "0");
  return {
    traceId: "ab".repeat(16),
    spanId: hex(id),
    parentSpanId: parent ? hex(parent) : "",
    name: `span ${id}`,
    startTimeUnixNano: `${epoch + start!}000000`,
    endTimeUnixNano: `${epoch + end!}000000`,
    attributes: keyValues(attributes),
    ...more,
  };
}

export function otlp(spans: readonly object[], scope = "test") {
  const resource = { attributes: keyValues({ "service.name": "shop" }) };
  return { resourceSpans: [{ resource, scopeSpans: [{ scope: { name: scope }, spans }] }] };
}

export const chatSpan = (input: number, output: number) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.request.model": "gpt-4o",
  "gen_ai.usage.input_tokens": input,
  "gen_ai.usage.output_tokens": output,
});
