import { spawn } from "node:child_process";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { sqlitePath } from "../store/support.js";
import { cliPath, runProcess, scratch } from "../support/environment.js";

export const tokenOf = (name: string) => `${name}-${"0123456789".repeat(2)}`;
export const teamTokens = {
  HOOKPLANE_TOKEN: tokenOf("owner"),
  HOOKPLANE_TOKENS: ["viewer:read", "on-call:approve", "worker:agent"]
    .map((entry) => `${entry}:${tokenOf(entry.split(":")[0]!)}`)
    .join(),
};
export const noTokens = { HOOKPLANE_TOKEN: "", HOOKPLANE_TOKENS: "" };
/** For `expect.poll`, on a machine that may be busy. */
export const patiently = { timeout: 30_000 };

interface Call {
  /** The name of the token to send, or null for none. */
  as?: string | null;
  method?: string;
  headers?: Record<string, string>;
  body?: unknown;
}

interface Setup {
  store?: string;
  args?: string[];
  env?: Record<string, string>;
}

/** The built command, on a free port of the loopback address, until the test ends. */
export async function serve({ store = sqlitePath(), args = [], env = teamTokens }: Setup = {}) {
  const child = spawn(process.execPath, [cliPath, "serve", "--port", "0", "--store", store, ...args], {
    cwd: scratch(),
    env: { ...process.env, ...noTokens, ...env },
  });
  const exited = once(child, "close");
  onTestFinished(async () => void (child.kill("SIGKILL") && (await exited)));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  await expect.poll(() => output, patiently).toMatch(/^Policy /m);
  const url = /^API +(\S+)\/api$/m.exec(output)![1]!;

  const send = async (path: string, { as = "owner", method, headers, body }: Call = {}) => {
    const authorization = as === null ? {} : { authorization: `Bearer ${tokenOf(as)}` };
    const options = { method: method ?? (body === undefined ? "GET" : "POST"), agent: false };
    const sent = request(url + path, { ...options, headers: { ...authorization, ...headers } });
    sent.on("error", () => {}).end(typeof body === "object" ? JSON.stringify(body) : body);
    onTestFinished(() => void sent.destroy());
    return (await once(sent, "response"))[0] as IncomingMessage;
  };
  const call = async (path: string, options?: Call) => {
    const response = await send(path, options);
    const raw = await text(response);
    const body: any = response.headers["content-type"]?.startsWith("application/json") ? JSON.parse(raw) : raw;
    return { status: response.statusCode, headers: response.headers, body };
  };
  const get = async (path: string) => (await call(path)).body;
  const stop = async () => child.kill("SIGTERM") && (await exited)[0];
  return { url, store, send, call, get, stop, output: () => output, link: /^Console +(\S+)/m.exec(output)![1]! };
}

export type Server = Awaited<ReturnType<typeof serve>>;

/** The events of a stream. One that only sets the id has no record. */
export async function* eventsOf(response: IncomingMessage): AsyncGenerator<{ id: string; record?: any }> {
  let event: { id?: string; record?: any } = {};
  for await (const line of createInterface({ input: response }).on("error", () => {})) {
    if (line.startsWith("id: ")) event.id = line.slice(4);
    if (line.startsWith("data: ")) event.record = JSON.parse(line.slice(6));
    if (line !== "") continue;
    if (event.id !== undefined) yield { ...event, id: event.id };
    event = {};
  }
}

/** Runs an agent in another process. It prints what became of its refund, which above 100 needs approval. */
export async function runAgent(store: string, job: { amount?: number; runs?: number; text?: string; marker?: string }) {
  const script = fileURLToPath(new URL("agent.mjs", import.meta.url));
  const { stdout, stderr } = await runProcess(process.execPath, [script, store, JSON.stringify(job)]);
  return stdout ? JSON.parse(stdout) : stderr;
}

export async function openRequest(server: Server) {
  await expect.poll(async () => (await server.get("/api/approvals")).approvals.length, patiently).toBeGreaterThan(0);
  return (await server.get("/api/approvals")).approvals[0];
}
