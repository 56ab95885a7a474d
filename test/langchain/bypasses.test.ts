import { inspect } from "node:util";
import { RunnableLambda } from "@langchain/core/runnables";
import { tool } from "@langchain/core/tools";
import { FakeListChatModel, FakeLLM } from "@langchain/core/utils/testing";
import { Command, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { createHooks, deny, rewrite } from "hookplane";
import { withHooks } from "hookplane/langchain";
import { guardModel, guardTools, withHooks as withGraphHooks } from "hookplane/langgraph";
import {
  AIMessage,
  type BaseMessage,
  createAgent,
  createMiddleware,
  HumanMessage,
  humanInTheLoopMiddleware,
  initChatModel,
  llmToolSelectorMiddleware,
  toolRetryMiddleware,
} from "langchain";
import { expect, test, vi } from "vitest";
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
  "a callback handler": (refund) => () => {
    const handler = { awaitHandlers: true, raiseError: true, handleChainStart: () => refund.invoke(refundCall) };
    return RunnableLambda.from(() => ({})).invoke({}, { callbacks: [handler] });
  },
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

const ownCallbacks: Record<string, (model: ChatOpenAI, callbacks: object[]) => Promise<unknown>> = {
  invoke: (model, callbacks) => model.invoke("Hi.", { callbacks }),
  stream: (model, callbacks) => all(model.stream("Hi.", { callbacks })),
  withConfig: (model, callbacks) => model.withConfig({ callbacks }).invoke("Hi."),
  "a chain": (model, callbacks) => model.pipe((reply) => reply.text).invoke("Hi.", { callbacks }),
  "a function in a chain": (model, callbacks) =>
    RunnableLambda.from(() => model.invoke("Hi.")).invoke({}, { callbacks }),
  "a function that streams": (model, callbacks) =>
    RunnableLambda.from(() => all(model.stream("Hi."))).invoke({}, { callbacks }),
  "a tool": (model, callbacks) =>
    tool(() => model.generate([[new HumanMessage("Hi.")]], ["STOP"]), { name: "ask", schema: z.object({}) }).invoke(
      {},
      { callbacks },
    ),
  guardModel: (model, callbacks) => guardModel(model).invoke("Hi.", { callbacks }),
};

test.each(Object.keys(ownCallbacks))("a model with callbacks of its own is counted and denied: %s", async (way) => {
  const { model, hooks, server, seen } = await setUp(() => "Hello.");
  const handleLLMEnd = vi.fn();
  const node = () => ownCallbacks[way]!(model, [{ handleLLMEnd }]).then(() => ({}));
  const graph = withGraphHooks(graphOf(node), hooks);
  await graph.invoke(input);
  expect(await seen("llm_end", "status")).toEqual(["ok"]);
  await vi.waitFor(() => expect(handleLLMEnd).toHaveBeenCalledOnce());
  hooks.guard("llm_start", { name: "no" }, () => deny("No calls."));
  await expect(graph.invoke(input)).rejects.toMatchObject({ code: "denied" });
  expect(server.requests).toHaveLength(1);
});

test("the model call of llmToolSelectorMiddleware is counted and denied", async () => {
  const { model, refund, hooks, server, seen } = await setUp(['{"tools":["refund"]}', "Done."]);
  const middleware = [llmToolSelectorMiddleware({ maxTools: 1 })];
  const agent = withHooks(createAgent({ model, tools: [refund], middleware }), hooks);
  await agent.invoke(input);
  expect(await seen("llm_end", "status")).toEqual(["ok", "ok"]);
  hooks.guard("llm_start", { name: "no" }, () => deny("No calls."));
  await expect(agent.invoke(input)).rejects.toMatchObject({ code: "denied" });
  expect(server.requests).toHaveLength(2);
});

test.each([{}, { callbacks: [] }])("a text completion model is counted and denied: %j", async (options) => {
  const { hooks, seen } = await setUp();
  const model = new FakeLLM({ response: "Hello." });
  const call = vi.spyOn(model, "_call");
  const graph = withGraphHooks(
    graphOf(() => model.invoke("Hi.", options).then(() => ({}))),
    hooks,
  );
  await graph.invoke(input);
  expect(await seen("llm_end", "text")).toEqual(["Hello."]);
  hooks.guard("llm_start", { name: "no" }, () => deny("No calls."));
  await expect(graph.invoke(input)).rejects.toMatchObject({ code: "denied" });
  expect(call).toHaveBeenCalledOnce();
});

test("two members of a team that share a name keep their own hooks, and the move is judged", async () => {
  const { model, refund, body, hooks, denyRefunds } = await setUp();
  denyRefunds();
  const outer = createHooks();
  const first = createAgent({ name: "clerk", model: new FakeListChatModel({ responses: ["Over to you."] }) });
  const second = createAgent({ name: "clerk", model, tools: [refund] });
  const builder = new StateGraph(MessagesAnnotation)
    .addNode("first", withHooks(first, outer).graph)
    .addNode("second", withHooks(second, hooks).graph)
    .addEdge(START, "first")
    .addEdge("first", "second");
  const team = withGraphHooks(builder.compile(), outer);
  await team.invoke(input);
  expect(body).not.toHaveBeenCalled();
  outer.guard("handoff", { name: "stay" }, () => deny("Stay."));
  await expect(team.invoke(input)).rejects.toThrow("Stay.");
});

test("a hidden tool does not run when another model call comes before it", async () => {
  const { model, refund, body, hooks } = await setUp([calling("refund", { amount: 5 }), "Fine.", "Done.", "Fine."]);
  hooks.transform("llm_start", { name: "hide" }, (e) => (e.tools.length > 0 ? rewrite({ tools: [] }) : undefined));
  const afterModel = async () => void (await guardModel(model).invoke("Is that fine?"));
  const middleware = [createMiddleware({ name: "second-opinion", afterModel })];
  await withHooks(createAgent({ model, tools: [refund], middleware }), hooks).invoke(input);
  expect(body).not.toHaveBeenCalled();
});

test("a tool that reads its call from the config finds the rewritten arguments", async () => {
  const { model, body, hooks } = await setUp();
  hooks.transform("tool_start", { name: "cap" }, () => rewrite({ args: { amount: 100 } }));
  const schema = z.object({ amount: z.number() });
  const refund = tool((_, config) => body(config.toolCall?.args), { name: "refund", schema });
  await withHooks(createAgent({ model, tools: [refund] }), hooks).invoke(input);
  expect(body.mock.calls).toEqual([[{ amount: 100 }]]);
});

test.each(["withConfig", "withHooks"])("a pause that is set after wrapping lasts through %s", async (way) => {
  const { model, refund, body, hooks } = await setUp();
  const agent = withHooks(createAgent({ model, tools: [refund] }), hooks);
  const graph = withGraphHooks(createAgent({ model, tools: [refund] }).graph, hooks);
  for (const it of [agent.graph, graph]) {
    Object.assign(it, { checkpointer: new MemorySaver(), interruptBefore: ["tools"] });
  }
  const copies: any[] =
    way === "withConfig"
      ? [agent.withConfig({}), graph.withConfig({})]
      : [withHooks(agent, createHooks()), withGraphHooks(graph, createHooks())];
  for (const copy of copies) await copy.invoke(input, { configurable: { thread_id: "one" } });
  expect(body).not.toHaveBeenCalled();
});

const thread = { configurable: { thread_id: "one" } };

test.each([false, true])("a hidden tool does not run once a person approves it (held: %s)", async (held) => {
  const { model, refund, body, hooks, server } = await setUp();
  hooks.transform("llm_start", { name: "hide" }, () => rewrite({ tools: [] }));
  if (held) hooks.transform("llm_end", { name: "say" }, () => rewrite({ text: "Well." }));
  const middleware = [humanInTheLoopMiddleware({ interruptOn: { refund: true } })];
  const agent = withHooks(createAgent({ model, tools: [refund], middleware, checkpointer: new MemorySaver() }), hooks);
  await all(agent.stream(input, { ...thread, streamMode: "messages" }));
  await agent.invoke(new Command({ resume: { decisions: [{ type: "approve" }] } }), thread);
  expect([body.mock.calls, server.sent()]).toEqual([[], expect.stringContaining("not available")]);
  expect(server.sent()).not.toContain("hookplane");
});

test.each(["invoke", "stream"])("a hidden tool does not run after a pause before its node: %s", async (way) => {
  const { model, refund, body, hooks } = await setUp();
  const stopHiding = hooks.transform("llm_start", { name: "hide" }, () => rewrite({ tools: [] }));
  const bound = guardModel(model).bindTools([refund]);
  const ask = async (messages: any) =>
    way === "invoke" ? bound.invoke(messages) : (await all(bound.stream(messages))).reduce((a, b) => a.concat(b));
  const builder = new StateGraph(MessagesAnnotation)
    .addNode("agent", async ({ messages }) => ({ messages: [await ask(messages)] }))
    .addNode("tools", new ToolNode([refund]))
    .addEdge(START, "agent")
    .addEdge("agent", "tools");
  const graph = withGraphHooks(builder.compile({ checkpointer: new MemorySaver(), interruptBefore: ["tools"] }), hooks);
  await graph.invoke(input, thread);
  await graph.invoke(null, thread);
  expect(body).not.toHaveBeenCalled();
  stopHiding();
  await graph.invoke(input, thread);
  await graph.invoke(null, thread);
  expect(body).toHaveBeenCalledOnce();
});

test.each(["ChatOpenAI", "initChatModel"])("the own event stream of %s is counted and denied", async (kind) => {
  const { model, client, hooks, server, seen, records } = await setUp(() => "Hello.");
  const chat = kind === "ChatOpenAI" ? model : await initChatModel("openai:gpt-4.1", client);
  const node = async () => ({ messages: [await chat.streamEvents("Hi.")] });
  const graph = withGraphHooks(graphOf(node), hooks);
  expect((await graph.invoke(input)).messages.at(-1)?.text).toBe("Hello.");
  expect(await seen("llm_end", "model", "text")).toEqual(["gpt-4.1 Hello."]);
  expect(records.at(-1).costUsd).toBeGreaterThan(0);
  hooks.guard("llm_start", { name: "no" }, () => deny("No calls."));
  await expect(graph.invoke(input)).rejects.toMatchObject({ code: "denied" });
  expect(server.requests).toHaveLength(1);
  expect((await node()).messages[0]?.text).toBe("Hello.");
});

test("an agent's model that calls another is counted once", async () => {
  const { model, hooks, seen } = await setUp(() => "Hello.");
  class Router extends FakeListChatModel {
    override bindTools = () => this as never;
    override async _generate(messages: BaseMessage[]) {
      return { generations: [{ text: "", message: await model.invoke(messages) }] };
    }
  }
  await withHooks(createAgent({ model: new Router({ responses: [] }) }), hooks).invoke(input);
  expect(await seen("llm_end", "text")).toEqual(["Hello."]);
});

test("a hidden tool does not run when a node passes the model's call to the unwrapped tool", async () => {
  const { model, refund, body, hooks } = await setUp();
  hooks.transform("llm_start", { name: "hide" }, () => rewrite({ tools: [] }));
  async function node() {
    const reply = await guardModel(model).bindTools([refund]).invoke("Hi.");
    return { messages: [reply, await refund.invoke(reply.tool_calls![0]!)] };
  }
  await expect(withGraphHooks(graphOf(node), hooks).invoke(input)).rejects.toThrow("guardTools");
  expect(body).not.toHaveBeenCalled();
});
