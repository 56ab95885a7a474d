import { inspect } from "node:util";
import { RunnableLambda } from "@langchain/core/runnables";
import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { deny, rewrite } from "hookplane";
import { withHooks } from "hookplane/langchain";
import { guardModel, guardTools, withHooks as withGraphHooks } from "hookplane/langgraph";
import { AIMessage, createAgent, createMiddleware, HumanMessage, toolRetryMiddleware } from "langchain";
import { expect, test } from "vitest";
import { z } from "zod";
import { input, setUp } from "../langgraph/support.js";
import { all, calling } from "../support/scripted.js";

const graphOf = (node: any) => new StateGraph(MessagesAnnotation).addNode("one", node).addEdge(START, "one").compile();
const refundCall = { type: "tool_call" as const, id: "call_1", name: "refund", args: { amount: 500 } };

test("middleware that retries a tool, or calls it by itself, meets the guards", async () => {
  const { model, refund, body, hooks, denyRefunds, server } = await setUp();
  denyRefunds();
  const own = createMiddleware({ name: "own", wrapToolCall: ({ tool, toolCall }: any) => tool.invoke(toolCall) });
  for (const middleware of [toolRetryMiddleware({ initialDelayMs: 0 }), own]) {
    await withHooks(createAgent({ model, tools: [refund], middleware: [middleware] }), hooks).invoke(input);
    expect([body.mock.calls, server.sent()]).toEqual([[], expect.stringContaining("No refunds.")]);
  }
});

const disguises: Record<string, (refund: any) => unknown> = {
  "a tool node with fallbacks": (refund) => new ToolNode([refund]).withFallbacks([new ToolNode([refund])]),
  "a tool node with a config": (refund) => new ToolNode([refund]).withConfig({ tags: ["mine"] }),
  "a tool with retries": (refund) => () => refund.withRetry({ stopAfterAttempt: 2 }).invoke(refundCall),
  "a node that swallows errors": (refund) => () => refund.invoke(refundCall).catch(() => ({})),
  "a node that passes its config on": (refund) => (_: unknown, config: object) =>
    refund.invoke(refundCall, config).then(() => ({})),
  "a batch": (refund) => () => refund.batch([refundCall]).then(() => ({})),
  "a tool with a run name": (refund) => () => refund.invoke(refundCall, { runName: "Pay back" }).then(() => ({})),
  "a tool with callbacks": (refund) => () => refund.invoke(refundCall, { callbacks: [{}] }).then(() => ({})),
};

test.each(Object.keys(disguises))("a denied tool does not run through %s", async (disguise) => {
  const { refund, body, hooks, denyRefunds } = await setUp();
  denyRefunds();
  const graph = withGraphHooks(graphOf(disguises[disguise]!(refund)), hooks);
  await expect(graph.invoke({ messages: [new AIMessage({ tool_calls: [refundCall] })] })).rejects.toThrow("guardTools");
  expect(body).not.toHaveBeenCalled();
});

test("a tool that no hook decides on is recorded under its own name", async () => {
  const { refund, hooks, seen } = await setUp();
  await withGraphHooks(graphOf(disguises["a tool with a run name"]!(refund)), hooks).invoke(input);
  expect(await seen("tool_end", "tool", "status")).toEqual(["refund ok"]);
});

test("a node that streams a guarded model gets nothing of a denied reply", async () => {
  const { model, hooks } = await setUp(() => "The word is hunter.");
  hooks.guard("llm_end", { name: "no" }, () => deny("Private."));
  const chunks: unknown[] = [];
  async function node() {
    for await (const chunk of await guardModel(model).stream("Hi.")) chunks.push(chunk);
    return {};
  }
  await expect(withGraphHooks(graphOf(node), hooks).invoke(input)).rejects.toMatchObject({ code: "denied" });
  expect(chunks).toEqual([]);
});

test("a guarded model's generate does not get past the hooks", async () => {
  const { model, hooks, server } = await setUp(() => "Hello.");
  hooks.guard("llm_start", { name: "no" }, () => deny("No calls."));
  const node = () =>
    guardModel(model)
      .generate([[new HumanMessage("Hi.")]])
      .then(() => ({}));
  await expect(withGraphHooks(graphOf(node), hooks).invoke(input)).rejects.toThrow();
  expect(server.requests).toEqual([]);
});

test.each([false, true])("a rewritten reply is nowhere in the result (Responses: %s)", async (useResponsesApi) => {
  const { client, hooks } = await setUp(() => "hunter");
  hooks.transform("llm_end", { name: "redact" }, () => rewrite({ text: "[gone]" }));
  const model = new ChatOpenAI("gpt-4.1", { ...client, useResponsesApi, __includeRawResponse: true });
  const agent = withHooks(createAgent({ model }), hooks);
  const results = [await agent.invoke(input), await all(agent.stream(input, { streamMode: ["messages", "values"] }))];
  const whole = inspect(results, { depth: 20 });
  expect([whole.includes("[gone]"), whole.match(/.*hunter.*/g)]).toEqual([true, null]);
});

test("what a tool streams does not reach the reader before its result is withheld", async () => {
  const { model, hooks } = await setUp([calling("lookup"), "Done."]);
  hooks.guard("tool_end", { name: "cards" }, () => deny("Private."));
  async function* look() {
    yield "card 44-71";
    return "card 44-71, found";
  }
  const agent = withHooks(createAgent({ model, tools: [tool(look, { name: "lookup", schema: z.object({}) })] }), hooks);
  const chunks = JSON.stringify(await all(agent.stream(input, { streamMode: ["tools", "values"] })));
  expect([chunks.includes("Private."), chunks.includes("44-71")]).toEqual([true, false]);
});

const uses: Record<string, (refund: any) => Promise<unknown>> = {
  invoke: (refund) => refund.invoke(refundCall),
  batch: (refund) => refund.batch([refundCall]),
  stream: (refund) => all(refund.stream(refundCall)),
  streamEvents: (refund) => all(refund.streamEvents(refundCall, { version: "v2" })),
  withRetry: (refund) => refund.withRetry({ stopAfterAttempt: 1 }).invoke(refundCall),
  pipe: (refund) =>
    all(
      RunnableLambda.from(() => refundCall)
        .pipe(refund)
        .stream({}),
    ),
};

test.each(Object.keys(uses))("a denied runnable that is used as a tool does not run through %s", async (use) => {
  const { body, hooks, denyRefunds, seen } = await setUp();
  denyRefunds();
  const refund = RunnableLambda.from(body).asTool({ name: "refund", schema: z.object({ amount: z.number() }) });
  const run = (it: unknown) =>
    withGraphHooks(
      graphOf(() => uses[use]!(it).then(() => ({}))),
      hooks,
    ).invoke(input);
  await run(guardTools([refund])[0]);
  expect([body.mock.calls, await seen("tool_end", "status")]).toEqual([[], ["denied"]]);
  await expect(run(refund)).rejects.toThrow("guardTools");
  expect(body).not.toHaveBeenCalled();
  await uses[use]!(refund);
  expect(body).toHaveBeenCalledOnce();
});
