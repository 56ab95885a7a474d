import { get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { createHooks } from "hookplane";
import { expect, onTestFinished, test, vi } from "vitest";
import { Feed } from "../../src/server/feed.js";
import { listen } from "../../src/server/listen.js";
import { Tokens } from "../../src/server/tokens.js";
import { open, record, sqlitePath, wholeRun } from "../store/support.js";
import { eventsOf, patiently } from "./support.js";

/** In this process, so that the test can watch what the server asks of the store. */
async function serveHere() {
  const store = await open(sqlitePath());
  const warn = vi.fn();
  const site = { hooks: createHooks(), store, tokens: new Tokens({ owner: "t" }), host: "127.0.0.1", publicUrls: [] };
  const { url, drain } = await listen({ ...site, warn }, 0);
  onTestFinished(drain);
  const headers = { authorization: "Bearer t" };
  const stream = (query: string) =>
    new Promise<any>((resolve) => {
      const sent = get(`${url}/api/stream?${query}`, { headers }, resolve).on("error", () => {});
      onTestFinished(() => void sent.destroy());
    });
  return { store, warn, stream, call: (path: string) => fetch(url + path, { headers }) };
}

async function take(response: any, count: number) {
  const records = [];
  for await (const { record } of eventsOf(response)) if (record && records.push(record) === count) break;
  return records;
}

test("a reader that stops reading stops the reading of the store, and then misses nothing", async () => {
  const { store, stream } = await serveHere();
  const result = "x".repeat(100_000);
  await store.importRecords(
    Array.from({ length: 800 }, (_, at) => record("tool_end", `t${at}`, { tool: "t", result })),
  );
  const reads = vi.spyOn(store, "records");
  const response = await stream("after=0");
  await expect.poll(() => reads.mock.calls.length, patiently).toBeGreaterThan(0);
  await sleep(1000);
  expect(reads.mock.calls.length).toBeLessThanOrEqual(3);
  expect((await take(response, 800)).map((one) => one.spanId)).toEqual(
    Array.from({ length: 800 }, (_, at) => `t${at}`),
  );
});

test("the stream is filtered, and leaves out the fields that it is told to", async () => {
  const { store, stream } = await serveHere();
  const response = await stream("runId=b&type=tool_start,run_end&omit=args");
  await store.importRecords([...wholeRun("s", "a"), ...wholeRun("s", "b")]);
  const records = await take(response, 2);
  expect(records.map(({ runId, type, args }) => [runId, type, args])).toEqual([
    ["b", "tool_start", undefined],
    ["b", "run_end", undefined],
  ]);
});

test("one poll serves all readers, outlasts a failure, and stops with the last reader", async () => {
  const lastCursor = vi.fn().mockRejectedValueOnce(new Error("down")).mockResolvedValue(8);
  const feed = new Feed({ lastCursor });
  const readers = Array.from({ length: 50 }, () => feed.beyond(7, 30_000, new AbortController().signal));
  expect(new Set(await Promise.all(readers))).toEqual(new Set([8]));
  await sleep(250);
  expect(lastCursor).toHaveBeenCalledTimes(2);
});

test("a page of records ends early when they are large", async () => {
  const { store, call } = await serveHere();
  const result = "x".repeat(3_000_000);
  await store.importRecords(Array.from("abcde", (id) => record("tool_end", id, { tool: "t", result })));
  const { records, next } = await (await call("/api/runs/r/records")).json();
  expect([records.length, next]).toEqual([3, records[2].cursor]);
});

test("a store that is down gives 503, and a fault 500 with its cause only in the log", async () => {
  const { store, call, warn } = await serveHere();
  vi.spyOn(store, "report").mockRejectedValue(new Error("inner detail"));
  const failed = await call("/api/report");
  expect([failed.status, await failed.text()]).toEqual([500, expect.not.stringContaining("inner detail")]);
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("inner detail"));
  await store.close();
  for (const path of ["/api/health", "/api/runs"]) {
    const response = await call(path);
    expect([response.status, (await response.json()).error.code]).toEqual([503, "store"]);
  }
});
