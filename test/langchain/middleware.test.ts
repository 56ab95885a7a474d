import { HumanMessage } from "@langchain/core/messages";
import { Command, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { deny } from "hookplane";
import { withHooks } from "hookplane/langchain";
import { guardModel, withHooks as withGraphHooks } from "hookplane/langgraph";
import {
  createAgent,
  humanInTheLoopMiddleware,
  initChatModel,
  llmToolSelectorMiddleware,
  modelCallLimitMiddleware,
  modelFallbackMiddleware,
  modelRetryMiddleware,
  piiMiddleware,
  summarizationMiddleware,
  toolCallLimitMiddleware,
  toolEmulatorMiddleware,
} from "langchain";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { callRefund, setUp } from "../langgraph/support.js";
import { all } from "../support/scripted.js";

/** The model named "down" fails, and every other one answers as its request suggests. */
async function stage() {
  const s = await setUp(({ raw, messages }: any) => {
    if (raw.model === "down") return { error: { status: 500, message: "Down." } } as never;
    if (raw.response_format) return '{"tools":["refund"]}';
    return raw.tools && messages.at(-1)?.role !== "tool" ? callRefund : "Done.";
  });
  const named = await initChatModel("openai:gpt-4.1", s.client);
  return { ...s, named, down: new ChatOpenAI("down", s.client) };
}
type Stage = Awaited<ReturnType<typeof stage>>;

const schema = z.object({ tools: z.array(z.string()) });
const input = { messages: ["Hello.", "I am ann@example.com.", "Refund order 17."].map((it) => new HumanMessage(it)) };

const agents: Record<string, (s: Stage, wrap: (model: any) => any) => object> = {
  summarization: ({ model }) => ({
    middleware: [summarizationMiddleware({ model, trigger: { messages: 3 }, keep: { messages: 2 } })],
  }),
  "a tool selector": () => ({ middleware: [llmToolSelectorMiddleware({ maxTools: 1 })] }),
  "a tool selector with a guarded model": ({ model }, wrap) => ({
    middleware: [llmToolSelectorMiddleware({ model: wrap(model), maxTools: 1 })],
  }),
  "a tool selector on initChatModel": ({ named }) => ({
    model: named,
    middleware: [llmToolSelectorMiddleware({ maxTools: 1 })],
  }),
  "a model fallback": ({ model, down }) => ({ model: down, middleware: [modelFallbackMiddleware(model)] }),
  "model retries": ({ down }) => ({ model: down, middleware: [modelRetryMiddleware({ initialDelayMs: 0 })] }),
  "a person in the loop": () => ({ middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })] }),
  "PII redaction": () => ({ middleware: [piiMiddleware("email", { strategy: "redact" })] }),
  "a tool emulator": () => ({ middleware: [toolEmulatorMiddleware()] }),
  "call limits": () => ({
    middleware: [modelCallLimitMiddleware({ runLimit: 1 }), toolCallLimitMiddleware({ runLimit: 1 })],
  }),
  initChatModel: ({ named }) => ({ model: named }),
  "a response format": () => ({ responseFormat: schema }),
};

const calls: Record<string, (s: Stage, wrap: (model: any) => any) => Promise<unknown>> = {
  withStructuredOutput: ({ model }, wrap) => wrap(model).withStructuredOutput(schema).invoke("Hi."),
  "withStructuredOutput and the raw reply": ({ model }, wrap) =>
    wrap(model)
      .withStructuredOutput(schema, { includeRaw: true })
      .invoke("Hi.", { callbacks: [{}] }),
  withFallbacks: ({ model, down }, wrap) =>
    wrap(down)
      .withFallbacks([wrap(model)])
      .invoke("Hi."),
  "a stream withFallbacks": ({ model, down }, wrap) =>
    all(
      wrap(down)
        .withFallbacks([wrap(model)])
        .stream("Hi."),
    ),
  withRetry: ({ model }, wrap) => wrap(model).withRetry().invoke("Hi."),
  batch: ({ model }, wrap) => wrap(model).batch(["Hi.", "Ho."], { callbacks: [{}] }),
  generate: ({ model }, wrap) => wrap(model).generate([input.messages, input.messages], undefined, [{}]),
  "streamEvents v2": ({ model }, wrap) => all(wrap(model).streamEvents("Hi.", { version: "v2" })),
  initChatModel: ({ named }, wrap) => wrap(named).invoke("Hi.", { callbacks: [{}] }),
  "a stream of initChatModel": ({ named }, wrap) => all(wrap(named).stream("Hi.")),
  "initChatModel withStructuredOutput": ({ named }, wrap) => wrap(named).withStructuredOutput(schema).invoke("Hi."),
  "a chain on initChatModel": ({ named }, wrap) =>
    all(
      wrap(named)
        .pipe(String)
        .stream("Hi.", { callbacks: [{}] }),
    ),
};

/** The hooks change no request, count each one once, and can stop them all. */
async function compare(s: Stage, run: (hooked: boolean) => Promise<unknown>) {
  const { requests } = s.server;
  const sent = () => requests.map(({ raw }: any) => [raw.model, raw.tools, raw.messages.length, raw.stream]);
  await run(false);
  const bare = sent();
  await run(true);
  expect(sent().slice(bare.length)).toEqual(bare);
  expect(await s.seen("llm_end", "status")).toEqual(bare.map(([model]) => (model === "down" ? "error" : "ok")));
  s.hooks.guard("llm_start", { name: "no" }, () => deny("No calls."));
  await expect(run(true)).rejects.toMatchObject({ code: "denied" });
  expect(requests).toHaveLength(2 * bare.length);
}

describe.each(["values", "messages"] as const)("streaming %s", (streamMode) => {
  test.each(Object.keys(agents))("an agent with %s", async (name) => {
    const s = await stage();
    await compare(s, async (hooked) => {
      const bare = createAgent({
        model: s.model,
        tools: [s.refund],
        checkpointer: new MemorySaver(),
        ...agents[name]!(s, hooked ? guardModel : (model) => model),
      });
      const agent = hooked ? withHooks(bare, s.hooks) : bare;
      const options = { streamMode, configurable: { thread_id: "one" } };
      await all(agent.stream(input, options));
      if (name !== "a person in the loop") return;
      await all(agent.stream(new Command({ resume: { decisions: [{ type: "approve" }] } }), options));
    });
  });

  describe.each(["an unwrapped", "a guarded"])("%s model", (kind) => {
    test.each(Object.keys(calls))("%s", async (name) => {
      const s = await stage();
      await compare(s, (hooked) => {
        const wrap = hooked && kind === "a guarded" ? guardModel : (model: unknown) => model;
        const node = () => calls[name]!(s, wrap).then(() => ({}));
        const bare = new StateGraph(MessagesAnnotation).addNode("one", node).addEdge(START, "one").compile();
        return all((hooked ? withGraphHooks(bare, s.hooks) : bare).stream(input, { streamMode }));
      });
    });
  });
});
