import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { type Script, startScriptedModel } from "hookplane/testing";
import OpenAI from "openai";
import { describe, expect, onTestFinished, test } from "vitest";
import { readUsage } from "../../src/core/cost/usage.js";

async function start(script: Script) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  return model;
}

const openai = (url: string) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "none", maxRetries: 0 });
const [system, question] = ["Be brief.", "Where is 17?"];
const parameters = { type: "object" as const, properties: { id: { type: "string" } } };

interface Seen {
  text: string | null | undefined;
  calls: unknown[];
  usage: unknown;
}

/** Each provider's own client, asking one question with one tool on offer. */
const clients: Record<string, (url: string, stream: boolean) => Promise<Seen>> = {
  async chat(url, stream) {
    const { completions } = openai(url).chat;
    const body: any = {
      model: "m",
      messages: [
        { role: "system", content: system },
        { role: "user", content: question },
      ],
      tools: [{ type: "function", function: { name: "lookup", parameters } }],
    };
    const { choices, usage } = await (stream
      ? completions.stream({ ...body, stream_options: { include_usage: true } }).finalChatCompletion()
      : completions.create(body));
    const { content, tool_calls = [] } = choices[0]!.message;
    const calls = tool_calls.map((call: any) => [call.function.name, JSON.parse(call.function.arguments)]);
    return { text: content, calls, usage };
  },
  async responses(url, stream) {
    const { responses } = openai(url);
    const tools = [{ type: "function", name: "lookup", parameters }];
    const body: any = { model: "m", instructions: system, input: question, tools };
    const { output, usage }: any = await (stream ? responses.stream(body).finalResponse() : responses.create(body));
    const of = (type: string) => output.filter((item: any) => item.type === type);
    const calls = of("function_call").map((call: any) => [call.name, JSON.parse(call.arguments)]);
    return { text: of("message")[0].content[0].text, calls, usage };
  },
  async anthropic(url, stream) {
    const { messages } = new Anthropic({ baseURL: url, apiKey: "none", maxRetries: 0 });
    const tools = [{ name: "lookup", input_schema: parameters }];
    const body: any = { model: "m", max_tokens: 99, system, messages: [{ role: "user", content: question }], tools };
    const { content, usage }: any = await (stream ? messages.stream(body).finalMessage() : messages.create(body));
    const of = (type: string) => content.filter((block: any) => block.type === type);
    return { text: of("text")[0].text, calls: of("tool_use").map((call: any) => [call.name, call.input]), usage };
  },
  async gemini(url, stream) {
    const { models } = new GoogleGenAI({ apiKey: "none", vertexai: false, httpOptions: { baseUrl: url } });
    const tools = [{ functionDeclarations: [{ name: "lookup", parametersJsonSchema: parameters }] }];
    const body = { model: "m", contents: question, config: { systemInstruction: system, tools } };
    const chunks = stream ? [] : [await models.generateContent(body)];
    if (stream) for await (const chunk of await models.generateContentStream(body)) chunks.push(chunk);
    const parts = chunks.flatMap((chunk) => chunk.candidates![0]!.content!.parts!).filter((part) => !part.thought);
    const calls = parts.flatMap(({ functionCall: call }) => (call ? [[call.name, call.args]] : []));
    return { text: parts.map((part) => part.text ?? "").join(""), calls, usage: chunks.at(-1)!.usageMetadata };
  },
};

describe.each(Object.keys(clients).flatMap((api) => [false, true].map((stream) => ({ api, stream }))))(
  "$api, stream: $stream",
  ({ api, stream }) => {
    test("the provider's own client reads the reply, and the request is normalised", async () => {
      const usage = { inputTokens: 900, cacheReadTokens: 800, outputTokens: 70, reasoningTokens: 30 };
      const toolCalls = ["17", "😀"].map((id) => ({ tool: "lookup", args: { id } }));
      const model = await start([{ reasoning: "Hm.", text: ["One ", "moment."], toolCalls, usage }]);
      const seen = await clients[api]!(model.url, stream);
      expect(seen.text).toBe("One moment.");
      expect(seen.calls).toEqual(toolCalls.map(({ tool, args }) => [tool, args]));
      const { reasoningTokens, ...common } = usage;
      expect(readUsage(seen.usage)).toMatchObject(api === "anthropic" ? common : usage);
      expect(model.requests).toMatchObject([
        {
          api,
          stream,
          model: "m",
          instructions: system,
          messages: [{ role: "user", parts: [{ type: "text", content: question }] }],
          tools: [{ name: "lookup", parameters }],
        },
      ]);
    });

    test("a scripted error reaches the client as the provider's", async () => {
      const model = await start([{ error: { status: 403, message: "Not for you." } }]);
      await expect(clients[api]!(model.url, stream)).rejects.toMatchObject({
        status: 403,
        message: expect.stringContaining("Not for you."),
      });
      expect(model.rejections).toEqual([]);
    });
  },
);

const post = (url: string, body: unknown) => fetch(url, { method: "POST", body: JSON.stringify(body) });

/** A history of one call and this many results for it, in each wire format. */
const histories: Record<string, (results: number) => object> = {
  "/v1/chat/completions": (results) => ({
    model: "m",
    messages: [
      { role: "assistant", tool_calls: [{ id: "c", function: { name: "f", arguments: "{}" } }] },
      ...Array(results).fill({ role: "tool", tool_call_id: "c", content: "found" }),
    ],
  }),
  "/v1/responses": (results) => ({
    model: "m",
    input: [
      { type: "function_call", call_id: "c", name: "f", arguments: "{}" },
      ...Array(results).fill({ type: "function_call_output", call_id: "c", output: "found" }),
    ],
  }),
  "/v1/messages": (results) => ({
    model: "m",
    max_tokens: 9,
    messages: [
      { role: "assistant", content: [{ type: "tool_use", id: "c", name: "f", input: {} }] },
      {
        role: "user",
        content: [
          ...Array(results).fill({ type: "tool_result", tool_use_id: "c", content: "found" }),
          { type: "text", text: "Go on." },
        ],
      },
    ],
  }),
  "/v1beta/models/m:generateContent": (results) => ({
    contents: [
      { role: "model", parts: [{ functionCall: { name: "f" } }] },
      ...Array(results).fill({ role: "user", parts: [{ functionResponse: { name: "f", response: { it: "found" } } }] }),
    ],
  }),
};

test.each(Object.keys(histories))("%s takes a tool call only with exactly one result", async (path) => {
  const model = await start(() => "Fine.");
  const statuses = [];
  for (const results of [0, 1, 2]) statuses.push((await post(model.url + path, histories[path]!(results))).status);
  expect(statuses).toEqual([400, 200, 400]);
  expect(model.rejections).toEqual([
    expect.stringMatching(/has no result/),
    expect.stringMatching(/no open tool call/),
  ]);
  expect(model.requests[1]!.messages[1]).toMatchObject({
    role: "tool",
    parts: [{ response: expect.stringContaining("found") }],
  });
});

const hello = [{ role: "user", content: "Hello." }];
const named = (name: string) => ({ type: "function", function: { name } });

test.each([
  ["/v1/chat/completions", { messages: hello }, /names no model/],
  ["/v1/chat/completions", { model: "m", messages: [] }, /no messages/],
  ["/v1/chat/completions", { model: "m", messages: [{ role: "assistant" }] }, /neither content nor/],
  ["/v1/chat/completions", { model: "m", messages: hello, tools: [named("a b")] }, /does not match/],
  ["/v1/chat/completions", { model: "m", messages: hello, tools: [named("a"), named("a")] }, /twice/],
  ["/v1/responses", { model: "m", input: "Hi.", previous_response_id: "resp_9" }, /not found/],
  ["/v1/messages", { model: "m", messages: hello }, /max_tokens/],
  ["/v1/messages", { model: "m", max_tokens: 9, messages: [{ role: "user", content: "" }] }, /non-empty/],
  ["/v1beta/models/m:generateContent", { contents: [{ role: "user", parts: [] }] }, /must not be empty/],
])("%s refuses %j", async (path, body, why) => {
  const model = await start(() => "Fine.");
  expect((await post(model.url + path, body)).status).toBe(400);
  expect(model.rejections).toEqual([expect.stringMatching(why)]);
});

test("Responses remembers a conversation by previous_response_id", async () => {
  const model = await start([{ toolCalls: [{ tool: "lookup" }] }, "Shipped."]);
  const { responses } = openai(model.url);
  const { id } = await responses.create({ model: "m", input: question });
  const next = { model: "m", previous_response_id: id };
  await expect(responses.create({ ...next, input: "Well?" })).rejects.toThrow("call_1 has no result");
  await responses.create({ ...next, input: [{ type: "function_call_output", call_id: "call_1", output: "found" }] });
  expect(model.requests.at(-1)!.messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool"]);
});

test("a script that runs out says so", async () => {
  const model = await start([]);
  await expect(clients.chat!(model.url, false)).rejects.toThrow("no reply for request 1");
});

test("a stream can stall after a chunk, and closing does not wait for it", async () => {
  const model = await startScriptedModel([{ text: ["a", "b"], afterChunk: () => new Promise(() => {}) }]);
  const stream = await openai(model.url).chat.completions.create({ model: "m", messages: hello as any, stream: true });
  const texts: unknown[] = [];
  const reading = async () => {
    for await (const chunk of stream) if (texts.push(chunk.choices[0]!.delta.content) === 2) await model.close();
  };
  await expect(reading()).rejects.toThrow();
  expect(texts).toEqual(["", "a"]);
});
