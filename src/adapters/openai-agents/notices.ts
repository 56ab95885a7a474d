import { randomUUID } from "node:crypto";
import { type AgentInputItem, type FunctionTool, type protocol, tool } from "@openai/agents";

/**
 * The SDK has no way to refuse a handoff or to send an agent back, but it goes on after any tool
 * call. So the reply gets a call to this tool, which returns the hook's words. The model is never
 * offered it, and `restoreNotices` takes it out of every request.
 */
export const noticeTool = tool({
  name: "hookplane_notice",
  description: "",
  parameters: { type: "object", properties: {}, required: [], additionalProperties: true },
  strict: false,
  execute: (args) => (args as Notice).message,
}) as FunctionTool;

interface Notice {
  message: string;
  instead?: { name: string; arguments: string };
}

/** Told by the call's id, which a model cannot choose: else it could put words in the user's mouth. */
const sendBackId = "hookplane_stop_";

export function sendBack(message: string): protocol.FunctionCallItem {
  const callId = sendBackId + randomUUID().slice(-12);
  return { type: "function_call", callId, name: noticeTool.name, arguments: JSON.stringify({ message }) };
}

export function refuseCall(call: protocol.FunctionCallItem, message: string): protocol.FunctionCallItem {
  const notice: Notice = { message, instead: { name: call.name, arguments: call.arguments } };
  return { ...call, name: noticeTool.name, arguments: JSON.stringify(notice) };
}

function isNotice(item: AgentInputItem): item is protocol.FunctionCallItem | protocol.FunctionCallResultItem {
  return (item.type === "function_call" || item.type === "function_call_result") && item.name === noticeTool.name;
}

/** The history as the model knows it: its own refused call, and a stop gate's message from the user. */
export function restoreNotices(input: AgentInputItem[]): AgentInputItem[] {
  if (!input.some(isNotice)) return input;
  const names = new Map<string, string>();
  return input.flatMap((item): AgentInputItem | [] => {
    if (!isNotice(item)) return item;
    const sentBack = item.callId.startsWith(sendBackId);
    if (item.type === "function_call_result") {
      if (!sentBack) return { ...item, name: names.get(item.callId) ?? item.name };
      const { output } = item;
      return { role: "user", content: typeof output === "string" ? output : (output as { text: string }).text };
    }
    if (sentBack) return [];
    const { instead } = JSON.parse(item.arguments) as Notice;
    if (instead) names.set(item.callId, instead.name);
    return { ...item, ...instead };
  });
}
