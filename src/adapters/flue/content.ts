import type { AssistantMessage, ImageContent } from "@earendil-works/pi-ai";

export type Block = AssistantMessage["content"][number] | ImageContent;

export function textOf(blocks: readonly Block[]): string {
  return blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

export function blankReply({ api, provider, id }: { api: string; provider: string; id: string }): AssistantMessage {
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { ...none, totalTokens: 0, cost: { ...none, total: 0 } };
  return { role: "assistant", content: [], api, provider, model: id, usage, stopReason: "stop", timestamp: Date.now() };
}
