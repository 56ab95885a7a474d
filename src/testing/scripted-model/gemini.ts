import type { Message, Part } from "../../core/events.js";
import { type Answer, type Dialect, refuseUnless, resultMessage, textPart, type Wire } from "./dialect.js";

/** Ids are optional here, and clients may drop them: a call without one goes by its tool's name. */
function readPart(part: Wire): Part {
  const call = part.functionCall;
  if (call) return { type: "tool_call", id: call.id ?? call.name, name: call.name, arguments: call.args ?? {} };
  if (part.thought) return { type: "reasoning", raw: part };
  return typeof part.text === "string" ? textPart(part.text) : { type: "other", raw: part };
}

function readResult({ functionResponse: { id, name, response } }: Wire): Message {
  const isObject = typeof response === "object" && response !== null && !Array.isArray(response);
  refuseUnless(isObject, `The response of function ${name} must be an object.`);
  return resultMessage(id ?? name, JSON.stringify(response));
}

function readContent({ role, parts }: Wire): Message[] {
  refuseUnless(parts?.length > 0, "contents.parts must not be empty.");
  const rest = parts.filter((part: Wire) => !part.functionResponse).map(readPart);
  const results = parts.filter((part: Wire) => part.functionResponse).map(readResult);
  return rest.length > 0 ? [...results, { role: role === "model" ? "assistant" : "user", parts: rest }] : results;
}

/** Gemini counts thoughts apart from the output. */
function usageOf({ usage }: Answer) {
  if (!usage) return undefined;
  return {
    promptTokenCount: usage.inputTokens,
    candidatesTokenCount: usage.outputTokens - (usage.reasoningTokens ?? 0),
    totalTokenCount: usage.inputTokens + usage.outputTokens,
    cachedContentTokenCount: usage.cacheReadTokens,
    thoughtsTokenCount: usage.reasoningTokens,
  };
}

function thoughtParts({ reasoning }: Answer): object[] {
  return reasoning === undefined ? [] : [{ text: reasoning, thought: true }];
}

function callParts({ id, calls, reasoning }: Answer): object[] {
  return calls.map(({ callId, tool, args }, at) => ({
    functionCall: { id: callId, name: tool, args },
    thoughtSignature: at === 0 && reasoning !== undefined ? btoa(`signature-${id}`) : undefined,
  }));
}

function response(answer: Answer, parts: object[], last: boolean) {
  const content = { role: "model", parts: parts.length > 0 ? parts : [{ text: "" }] };
  return {
    candidates: [{ index: 0, content, finishReason: last ? "STOP" : undefined }],
    usageMetadata: last ? usageOf(answer) : undefined,
    modelVersion: answer.model,
    responseId: answer.id,
  };
}

export const gemini: Dialect = {
  read: (body, path) => ({
    model: /models\/([^:]+):/.exec(path)?.[1] ?? "",
    stream: path.includes(":streamGenerateContent"),
    instructions: (body.systemInstruction?.parts ?? []).map((part: Wire) => part.text).join("\n\n"),
    messages: body.contents.flatMap(readContent),
    tools: (body.tools ?? [])
      .flatMap((tool: Wire) => tool.functionDeclarations ?? [])
      .map(({ name, description, parameters, parametersJsonSchema }: Wire) => ({
        name,
        description,
        parameters: parameters ?? parametersJsonSchema,
      })),
  }),

  whole(answer) {
    const text = answer.chunks.length > 0 ? [{ text: answer.chunks.join("") }] : [];
    return response(answer, [...thoughtParts(answer), ...text, ...callParts(answer)], true);
  },

  frames(answer) {
    const pieces = [
      { parts: thoughtParts(answer), text: false },
      ...answer.chunks.map((text) => ({ parts: [{ text }], text: true })),
      { parts: callParts(answer), text: false },
    ].filter(({ parts }) => parts.length > 0);
    if (pieces.length === 0) return [{ data: response(answer, [], true) }];
    return pieces.map(({ parts, text }, at) => ({ data: response(answer, parts, at === pieces.length - 1), text }));
  },

  error: (code, message) => ({ error: { code, message, status: code < 500 ? "INVALID_ARGUMENT" : "INTERNAL" } }),
};
