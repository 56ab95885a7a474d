import { join } from "node:path";
import { createHooks, type Hooks, type HooksOptions, type OpenOptions, openHooks } from "hookplane";
import { onTestFinished } from "vitest";
import { scratch } from "./environment.js";

export { setTimeout as sleep } from "node:timers/promises";
export const never = () => new Promise<never>(() => {});

/** Hooks with every record and failure collected. `records` is whole after `await hooks.flush()`. */
export function watched(options: HooksOptions = {}) {
  const failures: { error: any; hook: string }[] = [];
  const hooks = createHooks({ onHookError: (error, { hook }) => failures.push({ error, hook }), ...options });
  return { hooks, failures, ...watch(hooks) };
}

export function watch(hooks: Hooks) {
  const records: any[] = [];
  hooks.observe("*", { name: "watcher" }, (record) => records.push(record));
  const of = async (type: string) => {
    await hooks.flush();
    return records.filter((record) => record.type === type);
  };
  return { records, of };
}

export const newStorePath = () => join(scratch(), "agents.db");

export async function stored(options: OpenOptions = {}) {
  const hooks = await openHooks({ policy: false, onHookError() {}, onWarning() {}, store: newStorePath(), ...options });
  onTestFinished(() => hooks.close());
  return hooks;
}

/** One tool call in a run of its own. `ran` holds the arguments of each time the tool's body ran. */
export async function callTool(
  hooks: Hooks,
  tool = "refund",
  args: any = {},
  sessionId?: string,
  result: any = "done",
) {
  const ran: any[] = [];
  const outcome = await hooks.run({ sessionId }, (run) =>
    run.tool({ tool, args }, (given) => {
      ran.push(given);
      return typeof result === "function" ? result() : result;
    }),
  );
  return { ...outcome, ran };
}

export async function collect<T>(items: AsyncIterable<T>) {
  const all: any[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** What a guard would read in this session now. */
export async function peek(hooks: Hooks, read: (ctx: any) => unknown, options: object = { sessionId: "s" }) {
  let value: any;
  const child = hooks.fork();
  child.guard("run_start", { name: "peek" }, async (_, ctx) => {
    value = await read(ctx);
  });
  await child.run(options, () => {});
  return value;
}
