import { storedValue } from "./value.js";

export type Query = Record<string, string | number | readonly string[] | undefined>;

export interface Caller {
  name: string;
  role: "read" | "approve" | "agent" | "owner";
}

/** The path is in the key because a proxy may publish several servers under one origin. */
export const token = storedValue(`hookplane.token${location.pathname}`);

export class ApiError extends Error {
  constructor(
    /** 0 if there was no answer. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function withQuery(path: string, query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().flatMap((one) => (one === "" ? [] : [[name, String(one)]])),
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { authorization: `Bearer ${token.current.replace(/[^!-~]/g, "?")}` };
  const response = await fetch(`api/${path}`, { ...init, headers }).catch(() => {
    throw new ApiError(0, "The server does not answer. Check that hookplane serve is running.");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined);
  throw new ApiError(response.status, body?.error?.message ?? `The server answered ${response.status}.`);
}

export async function get<T>(path: string): Promise<T> {
  return (await request(path)).json();
}

export async function post<T>(path: string, body: object): Promise<T> {
  return (await request(path, { method: "POST", body: JSON.stringify(body) })).json();
}

export function runPath(runId: string): string {
  return `runs/${encodeURIComponent(runId)}`;
}
