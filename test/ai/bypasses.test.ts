import { inspect } from "node:util";
import { block, deny, rewrite } from "hookplane";
import { withHooks } from "hookplane/ai";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import type { Script } from "../../src/testing/scripted-model/index.js";
import { all, calling, recording, scripted } from "../support/scripted.js";
import { versions } from "./versions.js";

const refundThenDone: Script = ({ messages }) => (messages.at(-1)?.role === "tool" ? "Done." : calling("refund"));
const prompt = "Refund order 17.";

describe.each(versions)("%s", (version, { ai, openai }) => {
  async function setUp(script = refundThenDone) {
    const server = await scripted(script);
    const provider = openai.createOpenAI({ baseURL: server.baseURL, apiKey: "none" });
    const execute = vi.fn(async () => "sent");
    const tools: any = { refund: ai.tool({ inputSchema: z.object({}), execute }) };
    const options = { model: provider.chat("gpt-4.1"), stopWhen: ai.stepCountIs(9), onError() {} };
    const { hooks } = recording();
    hooks.guard("tool_start", { name: "no-refunds", tool: "refund" }, () => deny("No refunds."));
    return { server, provider, execute, tools, options, hooks };
  }

  test("tools and a model that are given to one call of an agent are guarded", async () => {
    const { options, tools, provider, hooks, execute, server } = await setUp();
    const agent = withHooks(new ai.ToolLoopAgent(options), hooks);
    await agent.generate({ prompt, tools, model: provider.chat("gpt-4o"), prepareStep: () => ({}) } as any);
    expect([execute.mock.calls, server.sent()]).toEqual([[], expect.stringContaining("No refunds.")]);
  });

  test("a tool that is an instance with private fields is guarded", async () => {
    const { options, hooks, execute, server } = await setUp();
    class Refund {
      inputSchema = z.object({});
      readonly #description = "Pays back.";
      readonly #execute = execute;
      #heard = 0;
      get description() {
        return this.#description;
      }
      get execute() {
        return this.#execute;
      }
      get heard() {
        return this.#heard;
      }
      onInputAvailable() {
        this.#heard++;
      }
    }
    const refund = new Refund();
    await ai.generateText(withHooks({ ...options, tools: { refund }, prompt } as any, hooks));
    expect([execute.mock.calls, refund.heard]).toEqual([[], 1]);
    expect(server.sent()).toMatch(/Pays back\..*No refunds\.|No refunds\..*Pays back\./s);
  });

  test("an agent that is made of wrapped options is guarded", async () => {
    const { options, tools, hooks, execute, server } = await setUp();
    await new ai.ToolLoopAgent(withHooks({ ...options, tools }, hooks)).generate({ prompt });
    expect([execute.mock.calls, server.sent()]).toEqual([[], expect.stringContaining("No refunds.")]);
  });

  test("tools that are added to wrapped options do not run, whichever callbacks come with them", async () => {
    const { options, tools, hooks, execute, server } = await setUp();
    const callbacks = { onStart() {}, experimental_onStart() {} };
    const call = ai.generateText({ ...withHooks(options, hooks), ...callbacks, tools, prompt });
    await expect(call).rejects.toThrow("was replaced after withHooks");
    const guarded = withHooks({ ...options, tools: {} }, hooks);
    expect(() => Object.assign(guarded.tools, tools)).toThrow(TypeError);
    expect([execute.mock.calls, server.requests]).toEqual([[], []]);
  });

  test.each([deny("Private."), rewrite({ result: "[card]" })])(
    "what a tool streams does not reach the reader before the decision: $kind",
    async (decision) => {
      const { options, hooks } = await setUp([calling("lookup"), "Done."]);
      hooks[decision.kind === "deny" ? "guard" : "transform"]("tool_end", { name: "cards" }, () => decision as never);
      async function* execute() {
        yield "card 44-71";
        yield "card 44-71, found";
      }
      const tools = { lookup: ai.tool({ inputSchema: z.object({}), execute }) };
      const parts = inspect(await all(ai.streamText(withHooks({ ...options, tools, prompt }, hooks)).fullStream), {
        depth: 20,
      });
      expect(parts).toMatch(/Private|\[card\]/);
      expect(parts).not.toContain("44-71");
    },
  );

  test.each(["chat", "responses"] as const)("a rewritten reply is nowhere in the result, on %s", async (api) => {
    const { provider, hooks } = await setUp(() => "hunter");
    hooks.transform("llm_end", { name: "redact" }, () => rewrite({ text: "[gone]" }));
    const options = withHooks({ model: provider[api]("gpt-4.1"), prompt, includeRawChunks: true }, hooks);
    const results = [await ai.generateText(options), await all(ai.streamText(options).fullStream)];
    const whole = inspect(results, { depth: 20 });
    expect([whole.includes("[gone]"), whole.match(/.*hunter.*/g)]).toEqual([true, null]);
  });

  test("the history that prepareStep builds anew holds the rewritten input", async () => {
    const { options, tools, hooks, server } = await setUp();
    hooks.transform("run_start", { name: "redact" }, () => rewrite({ input: "[gone]" }));
    const prepareStep = ({ initialMessages, responseMessages }: any) =>
      initialMessages && { messages: [...initialMessages, ...responseMessages] };
    await ai.generateText(withHooks({ ...options, tools, prepareStep, prompt: "hunter" }, hooks));
    expect([server.sent(0), server.sent(1)].map((sent) => sent.match(/gone|hunter/g))).toEqual([["gone"], ["gone"]]);
  });

  test("a halt ends a stream with its error though another call waits for the caller", async () => {
    const { options, tools, hooks } = await setUp(() => ({
      text: "On it.",
      toolCalls: [{ tool: "wipe" }, { tool: "confirm" }],
    }));
    hooks.guard("tool_start", { name: "halt", tool: "wipe" }, () => deny("Never.", { halt: true }));
    const settings = { ...options, tools: { wipe: tools.refund, confirm: ai.tool({ inputSchema: z.object({}) }) } };
    const agent = withHooks(new ai.ToolLoopAgent(settings), hooks);
    for (const start of [
      () => agent.stream({ prompt }),
      () => ai.streamText(withHooks({ ...settings, prompt }, hooks)),
    ]) {
      const result = await start();
      const errors = (await all<any>(result.fullStream)).filter(({ type }) => type === "error");
      expect(errors).toMatchObject([{ error: { code: "denied" } }]);
      await expect(result.text).rejects.toMatchObject({ code: "denied" });
    }
  });

  test.runIf(version === "ai 7").each(["agent", "options"])(
    "a stream that the SDK retries goes on in the same run: %s",
    async (target) => {
      const server = await scripted(["Cut off", "Draft.", "Final."]);
      const { hooks, seen } = recording();
      hooks.guard("stop", { name: "again" }, (e) => (e.output === "Draft." ? block("Again.") : undefined));
      const cut = new TransformStream({
        transform(piece, controller) {
          controller.enqueue(piece.type === "finish" ? { type: "error", error: new Error("Overloaded.") } : piece);
        },
      });
      const wrapStream = async ({ doStream }: any) => {
        const result = await doStream();
        return server.requests.length > 1 ? result : { ...result, stream: result.stream.pipeThrough(cut) };
      };
      const chat = openai.createOpenAI({ baseURL: server.baseURL, apiKey: "none" }).chat("gpt-4.1");
      const settings = {
        model: ai.wrapLanguageModel({ model: chat, middleware: { wrapStream } as any }),
        streamRetries: 1,
      };
      const result =
        target === "agent"
          ? await withHooks(new ai.ToolLoopAgent(settings), hooks).stream({ prompt })
          : ai.streamText(withHooks({ ...settings, prompt }, hooks));
      expect(await result.text).toBe("Final.");
      expect([await seen("llm_end", "status"), await seen("run_end", "status")]).toEqual([
        ["error", "ok", "ok"],
        ["ok"],
      ]);
    },
  );

  test("a stream that the user's transform stops ends its run", async () => {
    const { options } = await setUp(() => ({ text: ["Hello", " there", "."], delayMs: 20 }));
    const { hooks, seen } = recording();
    const experimental_transform = ({ stopStream }: any) =>
      new TransformStream({
        transform(piece, controller) {
          if (piece.type === "start-step") stopStream();
          controller.enqueue(piece);
        },
      });
    const agent = withHooks(new ai.ToolLoopAgent(options), hooks);
    await all((await agent.stream({ prompt, experimental_transform } as any)).fullStream);
    await vi.waitFor(async () => expect(await seen("run_end", "type")).toHaveLength(1));
  });
});
