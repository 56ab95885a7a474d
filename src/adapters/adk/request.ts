import type { LlmRequest } from "@google/adk";
import type { Message, Part, ToolDefinition } from "../../core/events.js";
import type { LlmSpan, LlmStart } from "../../core/span-api.js";
import { type Content, type ContentPart, fromResponse, type RequestConfig, textOf, toResponse } from "./content.js";

type ToolGroup = Extract<NonNullable<RequestConfig["tools"]>[number], { functionDeclarations?: unknown }>;
type Declaration = NonNullable<ToolGroup["functionDeclarations"]>[number];

/** Holds ADK's own object, so that what Hookplane does not model survives a rewrite. */
const native = Symbol("adk");
type Carrying<T, Native> = T & { [native]?: Native };

export function describeRequest(request: LlmRequest, model: string): LlmStart {
  // The model client appends to the list, so a reader that comes later needs it as it is now.
  const contents = request.contents.slice();
  const groups = toolGroups(request);
  return {
    provider: model.includes("gemini") ? "google" : undefined,
    model,
    instructions: instructionsOf(request.config?.systemInstruction),
    messages: () => contents.map(toMessage),
    tools: () => groups.flatMap((group) => group.functionDeclarations ?? []).map(toDefinition),
  };
}

/** The tools that Gemini runs itself, under ADK's names for them: `googleSearch` is `google_search`. */
export function hostedTools(request: LlmRequest): string[] {
  const names: string[] = [];
  for (const group of toolGroups(request)) {
    for (const key in group) {
      if (key !== "functionDeclarations") names.push(key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
    }
  }
  return names;
}

export function applyChanges(request: LlmRequest, changes: NonNullable<LlmSpan["changes"]>): void {
  request.config ??= {};
  if ("instructions" in changes) request.config.systemInstruction = changes.instructions;
  if (changes.messages) request.contents = changes.messages.map(fromMessage);
  if (!changes.tools) return;
  const functionDeclarations = changes.tools.map(fromDefinition);
  const hosted = toolGroups(request)
    .map(({ functionDeclarations: _, ...rest }) => rest)
    .filter((group) => Object.keys(group).length > 0);
  const groups = functionDeclarations.length > 0 ? [{ functionDeclarations }, ...hosted] : hosted;
  request.config.tools = groups.length > 0 ? groups : undefined;
  // A tool that the model was not offered must not run if the model names it anyway.
  const offered = new Set(changes.tools.map((tool) => tool.name));
  request.toolsDict = Object.fromEntries(Object.entries(request.toolsDict).filter(([name]) => offered.has(name)));
}

function toolGroups(request: LlmRequest): ToolGroup[] {
  return (request.config?.tools ?? []) as ToolGroup[];
}

function instructionsOf(value: RequestConfig["systemInstruction"]): string | undefined {
  if (value === undefined || typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(instructionsOf).join("\n\n");
  return textOf("parts" in value ? value.parts : [value as ContentPart]);
}

function toDefinition(declaration: Declaration): Carrying<ToolDefinition, Declaration> {
  const { name = "", description, parameters, parametersJsonSchema } = declaration;
  return { name, description, parameters: parametersJsonSchema ?? toJsonSchema(parameters), [native]: declaration };
}

function fromDefinition(tool: Carrying<ToolDefinition, Declaration>): Declaration {
  const original = tool[native];
  const declaration = { ...original, name: tool.name, description: tool.description };
  const same = original && JSON.stringify(toDefinition(original).parameters) === JSON.stringify(tool.parameters);
  return same ? declaration : { ...declaration, parameters: undefined, parametersJsonSchema: tool.parameters };
}

/** Gemini's dialect writes the names of types in capitals. */
function toJsonSchema(schema: Declaration["parameters"]): unknown {
  if (!schema) return undefined;
  const { type, properties, items, anyOf } = schema;
  const fields = properties && Object.entries(properties).map(([name, field]) => [name, toJsonSchema(field)]);
  return {
    ...schema,
    ...(type && { type: type.toLowerCase() }),
    ...(fields && { properties: Object.fromEntries(fields) }),
    ...(items && { items: toJsonSchema(items) }),
    ...(anyOf && { anyOf: anyOf.map(toJsonSchema) }),
  };
}

function toMessage({ role = "user", parts = [] }: Content): Message {
  return {
    role: role === "model" ? "assistant" : parts.some((part) => part.functionResponse) ? "tool" : role,
    parts: parts.map((part) => ({ ...toPart(part), [native]: part })),
  };
}

function fromMessage({ role, parts }: Message): Content {
  return { role: role === "assistant" ? "model" : "user", parts: parts.map(fromPart) };
}

/** Gemini pairs a call with its result by name, so the name stands in for an id that is not sent. */
function toPart({ text, thought, functionCall: call, functionResponse: result, ...rest }: ContentPart): Part {
  if (call) return { type: "tool_call", id: call.id ?? call.name ?? "", name: call.name ?? "", arguments: call.args };
  if (result) {
    return { type: "tool_call_response", id: result.id ?? result.name ?? "", response: fromResponse(result.response) };
  }
  if (text !== undefined) return { type: thought ? "reasoning" : "text", content: text };
  if (rest.inlineData) return { type: "blob", mime_type: rest.inlineData.mimeType };
  if (rest.fileData) return { type: "uri", mime_type: rest.fileData.mimeType, uri: rest.fileData.fileUri };
  return { type: "other" };
}

function fromPart(part: Carrying<Part, ContentPart>): ContentPart {
  const original = part[native];
  switch (part.type) {
    case "text":
      return { ...original, text: part.content };
    case "tool_call": {
      const args = part.arguments as Record<string, unknown>;
      return { ...original, functionCall: { ...(original?.functionCall ?? { id: part.id }), name: part.name, args } };
    }
    case "tool_call_response": {
      const call = original?.functionResponse ?? { id: part.id, name: part.id };
      return { ...original, functionResponse: { ...call, response: toResponse(part.response) } };
    }
    default:
      return original ?? { text: "" };
  }
}
