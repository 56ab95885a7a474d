import { json } from "node:stream/consumers";
import { sendJson, serveLoopback } from "../testing/scripted-model/loopback.js";
import type { Outcome, ToolSpec } from "./driver.js";

interface Call {
  id?: number | string;
  method: string;
  params?: { protocolVersion?: string; name?: string; arguments?: Record<string, unknown> };
}

/** A stateless MCP server over Streamable HTTP. It is written out so that `coverage` needs no MCP package. */
export async function startMcpServer(tools: readonly ToolSpec[]) {
  const toolRuns: Outcome["toolRuns"] = [];

  function answer({ method, params = {} }: Call): object {
    if (method === "ping") return { result: {} };
    if (method === "initialize") {
      const serverInfo = { name: "suite", version: "1.0.0" };
      return { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } };
    }
    if (method === "tools/list") {
      const listed = tools.map(({ name, description, parameters }) => ({ name, description, inputSchema: parameters }));
      return { result: { tools: listed } };
    }
    const tool = tools.find(({ name }) => name === params.name);
    if (method !== "tools/call" || !tool) return { error: { code: -32601, message: "Method not found" } };
    toolRuns.push({ tool: tool.name, args: params.arguments ?? {} });
    return {
      result: { content: [{ type: "text", text: tool.throws ?? tool.returns }], isError: Boolean(tool.throws) },
    };
  }

  const { url, close } = await serveLoopback(async (request, response) => {
    const call = request.method === "POST" && ((await json(request).catch(() => undefined)) as Call | undefined);
    if (!call) response.writeHead(405).end();
    else if (call.id === undefined) response.writeHead(202).end();
    else sendJson(response, 200, { jsonrpc: "2.0", id: call.id, ...answer(call) });
  });
  return { url: `${url}/mcp`, toolRuns, close };
}
