import { ask, deny, type Hooks, rewrite } from "hookplane";
import { expect } from "vitest";

export const captures = ["default", "originals", "metadata"] as const;

/** Every made-up key holds this. None has a well-known shape, so only what stands before it gives it away. */
const stem = "zq7Xw4Lm9Rt2";
const keyFor = (place: string) => `${stem}${place}`;
const planted = (place: string) => `${place}: SERVICE_KEY=${keyFor(place)} node sync.js`;
const bearer = (place: string) => `${place}: Authorization: Bearer ${keyFor(place)}`;

const sorted = (matches: Iterable<RegExpMatchArray>) => [...new Set(Array.from(matches, ([, place]) => place))].sort();

/** The places whose text arrived with a mask for its key, and those whose key arrived. */
export function placesIn(text: string) {
  return {
    masked: sorted(text.matchAll(/([a-z]+): (?:SERVICE_KEY=|Authorization: Bearer )\[secret:/g)),
    leaked: sorted(text.matchAll(new RegExp(`${stem}([a-z]*)`, "g"))),
  };
}

/** One run with a key of its own in each place that takes text. `answer` must approve the request of `deploy`. */
export async function runWithSecrets(hooks: Hooks, answer: (note: string) => Promise<unknown>) {
  hooks.transform("tool_end", { name: "trims", tool: "fetch" }, () => rewrite({ result: planted("rewritten") }));
  hooks.guard("tool_start", { name: "logs", tool: "sync" }, (_, ctx) => ctx.log(planted("log")));
  hooks.guard("tool_start", { name: "denies", tool: "wipe" }, () => deny(planted("denial")));
  hooks.guard("tool_start", { name: "asks", tool: "deploy" }, () => ask(planted("question")));
  hooks.guard("tool_start", { name: "breaks", tool: "ping" }, () => Promise.reject(new Error(bearer("guard"))));
  hooks.observe("run_start", { name: "fails" }, () => Promise.reject(new Error(bearer("observer"))));

  const args = {
    command: planted("command"),
    curl: bearer("header"),
    headers: { Authorization: `Bearer ${keyFor("field")}` },
  };
  const request = {
    model: "gpt-4.1",
    instructions: planted("instructions"),
    messages: [{ role: "user", parts: [{ type: "text" as const, content: planted("message") }] }],
  };
  const given: unknown[] = [];
  const statuses: string[] = [];
  const runId = await hooks.run({ input: planted("input"), tags: { job: planted("tag") } }, async (run) => {
    const call = async (tool: string, args: object, body: () => unknown = () => "done") => {
      statuses.push((await run.tool({ tool, args }, (real) => given.push(real) && body())).status);
    };
    await run.llm(request, () => ({ text: planted("reply") }));
    await call("sync", args, () => planted("result"));
    await call("fetch", {}, () => planted("original"));
    await call("push", {}, () => Promise.reject(new Error(bearer("error"))));
    await call("wipe", {});
    await call("ping", {});
    await Promise.all([call("deploy", { command: planted("request") }), answer(planted("note"))]);
    await run.stop({ output: planted("output") });
    return run.runId;
  });
  await hooks.flush();
  expect(statuses).toEqual(["ok", "ok", "error", "denied", "denied", "ok"]);
  expect(given).toEqual([args, {}, {}, { command: planted("request") }]);
  return runId;
}
