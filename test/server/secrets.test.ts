import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { stored } from "../support/engine.js";
import { captures, placesIn, runWithSecrets } from "../support/secrets.js";
import { openRequest, patiently, serve } from "./support.js";

const notes = ["denial", "guard", "log", "note", "observer", "question", "tag"];
const payloads = "command error header input instructions message output reply request result rewritten".split(" ");
const recorded = {
  metadata: notes,
  default: [...notes, ...payloads],
  originals: [...notes, ...payloads, "original"],
};
const onlyMasked = (...places: string[]) => ({ masked: places.sort(), leaked: [] });

/** All that a stream has sent, unparsed, once that includes the event with this id. */
function tap(response: IncomingMessage) {
  let raw = "";
  response.setEncoding("utf8").on("data", (chunk) => (raw += chunk));
  return async (lastId: number) => {
    await expect.poll(() => new RegExp(`^id: ${lastId}\ndata: .*\n\n`, "m").test(raw), patiently).toBe(true);
    return raw;
  };
}

const recordsIn = (raw: string) => Array.from(raw.matchAll(/^data: (.*)$/gm), ([, line]) => JSON.parse(line!));

test.each(captures)("no stream or route gives a planted key under capture %s", async (capture) => {
  const server = await serve();
  async function read(path: string, body?: object) {
    const response = await server.send(`/api/${path}`, { body });
    expect(response.statusCode, path).toBe(200);
    return text(response);
  }
  const live = tap(await server.send("/api/stream"));
  const hooks = await stored({ store: server.store, capture });
  const runId = await runWithSecrets(hooks, async (note) => {
    const { id } = await openRequest(server);
    for (const path of ["approvals", `approvals/${id}`]) {
      expect.soft(placesIn(await read(path)), path).toEqual(onlyMasked("question", "request", "tag"));
    }
    const answered = [await read(`approvals/${id}/approve`, { note }), await read("approvals?status=all")];
    for (const raw of answered) expect.soft(placesIn(raw)).toEqual(onlyMasked("note", "question", "request", "tag"));
  });

  const page = await read(`runs/${runId}/records`);
  const { records } = JSON.parse(page);
  expect(records.filter(({ type }: any) => type === "tool_end")).toHaveLength(6);
  expect(records.at(-1)).toMatchObject({ type: "run_end", status: "ok" });
  expect.soft(placesIn(page), "records").toEqual(onlyMasked(...recorded[capture]));

  const [first, last] = [records[0].cursor, records.at(-1).cursor];
  const resumed = tap(await server.send("/api/stream", { headers: { "last-event-id": String(first) } }));
  const fromCursor = tap(await server.send(`/api/stream?after=${first}`));
  for (const [name, stream] of Object.entries({ live, resumed, fromCursor })) {
    const raw = await stream(last);
    expect(recordsIn(raw), name).toEqual(stream === live ? records : records.slice(1));
    expect.soft(placesIn(raw), name).toEqual(onlyMasked(...recorded[capture]));
  }

  const summary = capture === "metadata" ? ["tag"] : ["input", "tag"];
  for (const path of ["runs", `runs/${runId}`]) {
    expect.soft(placesIn(await read(path)), path).toEqual(onlyMasked(...summary));
  }
  expect.soft(placesIn(await read("report?tag=job")), "report").toEqual(onlyMasked("tag"));
  expect(placesIn(server.output()).leaked).toEqual([]);
});
