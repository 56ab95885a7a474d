import { tool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { deny } from "hookplane";
import { vi } from "vitest";
import { z } from "zod";
import type { Script } from "../../src/testing/scripted-model/index.js";
import { calling, recording, scripted } from "../support/scripted.js";

export const callRefund = calling("refund", { amount: 500 });
export const input = { messages: [{ role: "user", content: "Refund order 17." }] };

/** A real client on a scripted model, a refund tool, and hooks that record. */
export async function setUp(
  script: Script = ({ messages }) => (messages.at(-1)?.role === "tool" ? "Done." : callRefund),
) {
  const server = await scripted(script);
  const client = { apiKey: "none", maxRetries: 0, configuration: { baseURL: server.baseURL } };
  const body = vi.fn(async (_: unknown): Promise<any> => "sent to 4471");
  const refund = tool((args) => body(args), { name: "refund", schema: z.object({ amount: z.number() }) });
  const probe = recording();
  const denyRefunds = () =>
    probe.hooks.guard("tool_start", { name: "no-refunds", tool: "refund" }, () => deny("No refunds."));
  return { ...probe, server, client, model: new ChatOpenAI("gpt-4.1", client), body, refund, denyRefunds };
}
