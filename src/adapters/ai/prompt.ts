import { isDeepStrictEqual } from "node:util";
import type { Message, Part, ToolDefinition } from "../../core/events.js";
import type { LlmSpan, LlmStart } from "../../core/span-api.js";
import {
  type Model,
  type ModelParams,
  type Piece,
  piecesOf,
  type SdkMessage,
  type SdkToolDefinition,
  textOf,
} from "./sdk.js";

/** Holds the SDK's own object, so that what Hookplane does not model survives a rewrite. */
const native = Symbol("ai");
type Carrying<T, Native> = T & { [native]?: Native };

export function describeRequest({ provider, modelId }: Model, { prompt, tools = [] }: ModelParams): LlmStart {
  const system = leadingSystem(prompt);
  const dot = provider.indexOf(".");
  return {
    provider: dot < 0 ? provider : provider.slice(0, dot),
    model: modelId,
    instructions: instructionsOf(system),
    messages: () => prompt.slice(system.length).map(toMessage),
    tools: () => tools.map(toDefinition),
  };
}

export function applyChanges(params: ModelParams, changes: LlmSpan["changes"]): ModelParams {
  if (!changes) return params;
  const system = leadingSystem(params.prompt);
  const prompt = [
    ...("instructions" in changes ? withInstructions(system, changes.instructions) : system),
    ...(changes.messages ? fromMessages(changes.messages) : params.prompt.slice(system.length)),
  ];
  if (!changes.tools) return { ...params, prompt };
  if (changes.tools.length === 0) return { ...params, prompt, tools: undefined, toolChoice: undefined };
  return { ...params, prompt, tools: changes.tools.map(fromDefinition) };
}

/** A tool's result in the form in which the SDK gives it to a provider. */
export function toOutput(value: unknown): Piece {
  return typeof value === "string" ? { type: "text", value } : { type: "json", value: value ?? null };
}

function leadingSystem(prompt: SdkMessage[]): SdkMessage[] {
  const end = prompt.findIndex((message) => message.role !== "system");
  return end < 0 ? prompt : prompt.slice(0, end);
}

function instructionsOf(system: SdkMessage[]): string | undefined {
  if (system.length <= 1) return system[0]?.content as string | undefined;
  return system.map((message) => message.content).join("\n\n");
}

/** Added context extends the last message, so that the others keep their cache settings. */
function withInstructions(system: SdkMessage[], text: string | undefined): SdkMessage[] {
  if (!text) return [];
  const [old = "", last] = [instructionsOf(system), system.at(-1)];
  if (!last || !text.startsWith(old)) return [{ ...last, role: "system", content: text }];
  return system.with(-1, { ...last, content: last.content + text.slice(old.length) });
}

function toDefinition(tool: SdkToolDefinition): Carrying<ToolDefinition, SdkToolDefinition> {
  return { name: tool.name, description: tool.description, parameters: tool.inputSchema, [native]: tool };
}

function fromDefinition(tool: Carrying<ToolDefinition, SdkToolDefinition>): SdkToolDefinition {
  const { name, description, parameters = { type: "object", properties: {} }, [native]: original } = tool;
  if (original && original.type !== "function") return original;
  return { ...original, type: "function", name, description, inputSchema: parameters };
}

function toMessage(message: SdkMessage): Carrying<Message, SdkMessage> {
  const parts = piecesOf(message).map((piece) => ({ ...toPart(piece), [native]: piece }));
  return { role: message.role, parts, [native]: message };
}

function toPart({ type, text = "", toolCallId: id = "", toolName: name = "", ...rest }: Piece): Part {
  if (type === "text" || type === "reasoning") return { type, content: text };
  if (type === "tool-call") return { type: "tool_call", id, name, arguments: rest.input };
  if (type === "file") return { type: "file", mime_type: rest.mediaType };
  if (type !== "tool-result") return { type: "other" };
  const output = rest.output as Piece;
  return { type: "tool_call_response", id, response: "value" in output ? output.value : output.reason };
}

function fromMessages(messages: readonly Carrying<Message, SdkMessage>[]): SdkMessage[] {
  const names = new Map<string, string>();
  return messages.map(({ role, parts, [native]: original }) => {
    for (const part of parts) if (part.type === "tool_call") names.set(part.id, part.name);
    const pieces = parts.flatMap((part) => fromPart(part, names));
    return { ...original, role, content: role === "system" ? textOf(pieces) : pieces };
  });
}

function fromPart({ [native]: original, ...part }: Carrying<Part, Piece>, names: Map<string, string>): Piece | [] {
  if (original && isDeepStrictEqual(part, toPart(original))) return original;
  const kept = original && withoutItemId(original);
  switch (part.type) {
    case "text":
      return { ...kept, type: "text", text: part.content };
    case "tool_call":
      return { ...kept, type: "tool-call", toolCallId: part.id, toolName: part.name, input: part.arguments };
    case "tool_call_response": {
      const toolName = names.get(part.id) ?? kept?.toolName;
      return { ...kept, type: "tool-result", toolCallId: part.id, toolName, output: toOutput(part.response) };
    }
    default:
      return original ?? [];
  }
}

/** OpenAI sends a part that has an `itemId` as a reference to its stored copy, which would undo a rewrite. */
function withoutItemId(piece: Piece): Piece {
  const options = Object.entries(piece.providerOptions ?? {}).map(([name, { itemId: _, ...rest }]) => [name, rest]);
  return { ...piece, providerOptions: Object.fromEntries(options) };
}
