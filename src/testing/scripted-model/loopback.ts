import { once } from "node:events";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

/** Serves on a free port of 127.0.0.1. Closing drops open connections, so that a stalled reply cannot hold it. */
export async function serveLoopback(listener: RequestListener): Promise<{ url: string; close(): Promise<void> }> {
  // An idle connection that the server drops just as a busy client reuses it would fail a request.
  const server = createServer({ noDelay: true, keepAliveTimeout: 600_000 }, listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
