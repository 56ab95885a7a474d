import { createHooks, type HooksOptions } from "hookplane";
import { expect, onTestFinished } from "vitest";
import { type Script, startScriptedModel } from "../../src/testing/scripted-model/index.js";

/** A scripted model that closes with the test, which fails if a provider would have refused a request. */
export async function scripted(script: Script) {
  const server = await startScriptedModel(script);
  onTestFinished(async () => {
    await server.close();
    expect(server.rejections).toEqual([]);
  });
  return { ...server, baseURL: `${server.url}/v1`, sent: (at = -1) => JSON.stringify(server.requests.at(at)?.raw) };
}

/** Hooks that keep their records and warnings. */
export function recording(options?: HooksOptions) {
  const [records, warnings]: [any[], string[]] = [[], []];
  const hooks = createHooks({ onWarning: (message) => warnings.push(message), ...options });
  hooks.observe("*", { name: "recording" }, (record) => records.push(record));
  /** The named fields of each record of a type, joined by spaces. */
  async function seen(type: string, ...fields: string[]) {
    await hooks.flush();
    return records.filter((record) => record.type === type).map((record) => fields.map((f) => record[f]).join(" "));
  }
  return { hooks, records, warnings, seen };
}

export const calling = (tool: string, args: unknown = {}, callId?: string) => ({ toolCalls: [{ tool, args, callId }] });

export async function all<T>(stream: AsyncIterable<T> | Promise<AsyncIterable<T>>) {
  const items: T[] = [];
  for await (const item of await stream) items.push(item);
  return items;
}

const knotted = <T extends object>(value: T) => Object.assign(value, { self: value });
const tangled = { message: expect.stringContaining("Tangled.") };

/** Tool bodies whose outcome refers to itself, each with what its `tool_end` must hold. */
export const cyclicBodies: [string, () => Promise<unknown>, object][] = [
  ["result", async () => knotted({ id: 17 }), { status: "ok", result: { id: 17, self: "[circular]" } }],
  ["error", () => Promise.reject(knotted(new Error("Tangled."))), { status: "error", error: tangled }],
];
