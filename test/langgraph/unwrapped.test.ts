import { RunnableLambda } from "@langchain/core/runnables";
import { StructuredTool, tool } from "@langchain/core/tools";
import { END, MessagesAnnotation, START, StateGraph, task } from "@langchain/langgraph";
import { deny, inject } from "hookplane";
import { withHooks } from "hookplane/langgraph";
import { getCurrentRunTree, traceable } from "langsmith/traceable";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { all, calling } from "../support/scripted.js";
import { byHand, loop, single } from "./shapes.js";
import { callRefund, input, setUp } from "./support.js";

// LangChain prints what a callback throws.
beforeEach(() => vi.spyOn(console, "error").mockImplementation(() => {}).mockRestore);

describe("a model or tool that was not wrapped", () => {
  const generator = (work: any) =>
    RunnableLambda.from(async function* () {
      getCurrentRunTree(true)?.createChild({ name: "mine" });
      yield await work();
    });
  const hideouts: Record<string, (work: () => Promise<unknown>) => Promise<unknown>> = {
    "a generator's body": (work) => generator(work).invoke({}),
    "a generator's body, streamed": (work) => all(generator(work).stream({})),
    "a chain in a generator's body": (work) => generator(() => RunnableLambda.from(work).invoke({})).invoke({}),
    "LangSmith's traceable": (work) => traceable(work)(),
    "traceable in a generator's body": (work) => generator(traceable(work)).invoke({}),
  };
  test.each(Object.keys(hideouts))("is seen in %s", async (place) => {
    const { model, refund, hooks, seen, server } = await setUp(["One.", "Two."]);
    hooks.guard("llm_start", { name: "one" }, (_, ctx) => (ctx.run.modelCalls > 0 ? deny("Enough.") : undefined));
    const work = async () => {
      return [await refund.invoke({ amount: 1 }), await model.invoke("First."), await model.invoke("Second.")];
    };
    const graph = single(() => hideouts[place]!(work).then(() => ({})));
    await expect(withHooks(graph, hooks).invoke(input)).rejects.toMatchObject({ code: "denied" });
    expect(server.requests).toHaveLength(1);
    expect(await seen("llm_end", "status")).toEqual(["ok", "denied"]);
    expect(await seen("tool_end", "tool", "result")).toEqual(["refund sent to 4471"]);
  });

  const edges: Record<string, (refund: any) => any> = {
    "a function": (refund) => () => refund.invoke({ amount: 1 }).then(() => END),
    "a function that passes its config on": (refund) => (_: any, config: any) =>
      refund.invoke({ amount: 1 }, config).then(() => END),
    "a function that returns a runnable": (refund) => () =>
      RunnableLambda.from(() => refund.invoke({ amount: 1 }).then(() => END)),
    "a generator": (refund) =>
      async function* () {
        yield await refund.invoke({ amount: 1 }).then(() => END);
      },
    "a chain": (refund) => RunnableLambda.from(() => refund.invoke({ amount: 1 })).pipe(() => END),
  };
  test.each(Object.keys(edges))("is recorded in an edge that is %s, but not in the bare graph", async (edge) => {
    const { refund, hooks, seen, body } = await setUp();
    const bare = new StateGraph(MessagesAnnotation).addConditionalEdges(START, edges[edge]!(refund)).compile();
    await withHooks(bare, hooks).invoke(input);
    await bare.invoke(input);
    expect(body).toHaveBeenCalledTimes(2);
    expect(await seen("tool_end", "tool", "result")).toEqual(["refund sent to 4471"]);
  });

  test("is recorded, and can be denied, where no hook needs more", async () => {
    const { model, refund, hooks, seen, server } = await setUp();
    hooks.guard("llm_start", { name: "one" }, (_, ctx) => (ctx.run.modelCalls > 0 ? deny("Enough.") : undefined));
    await expect(withHooks(loop(model, byHand(refund)), hooks).invoke(input)).rejects.toMatchObject({ code: "denied" });
    expect(server.requests).toHaveLength(1);
    expect(await seen("llm_end", "model", "status")).toEqual(["gpt-4.1 ok", "gpt-4.1 denied"]);
    expect(await seen("tool_end", "tool", "result")).toEqual(["refund sent to 4471"]);
  });

  test.each(["llm_start", "llm_end"] as const)(
    "fails the run before a request that a hook on %s cannot reach",
    async (event) => {
      const { model, refund, hooks, server } = await setUp();
      hooks.transform(event as "llm_start", { name: "hook" }, () =>
        event === "llm_start" ? inject("Be brief.") : undefined,
      );
      await expect(withHooks(loop(model, [refund]), hooks).invoke(input)).rejects.toThrow("guardModel(model)");
      expect(server.requests).toEqual([]);
    },
  );

  const places: Record<string, (model: any, refund: any) => any> = {
    "a node": (model, refund) => loop(model, byHand(refund)),
    "a node that swallows errors": (_, refund) => single(() => refund.invoke({ amount: 1 }).catch(() => ({}))),
    "a task": (_, refund) => single(() => task("pay", () => refund.invoke({ amount: 1 }))().then(() => ({}))),
    "a graph that a node calls": (model, refund) => single(() => loop(model, [refund]).invoke(input)),
    "another tool": (model, refund) =>
      loop(model, [tool(() => refund.invoke({ amount: 1 }), { name: "refund_all", schema: z.object({}) })]),
    "a tool that is a class": (model, refund) => {
      class RefundAll extends StructuredTool {
        name = "refund_all";
        description = "Refunds everything.";
        schema = z.object({});
        _call = () => refund.invoke({ amount: 1 });
      }
      return loop(model, [new RefundAll()]);
    },
    "an edge": (_, refund) =>
      new StateGraph(MessagesAnnotation)
        .addConditionalEdges(START, () => refund.invoke({ amount: 1 }).then(() => END))
        .compile(),
  };
  test.each(Object.keys(places))("fails the run before a guarded tool runs in %s", async (place) => {
    const { model, refund, hooks, body } = await setUp([place.includes("tool") ? calling("refund_all") : callRefund]);
    hooks.guard("tool_start", { name: "looks", tool: "refund" }, () => {});
    await expect(withHooks(places[place]!(model, refund), hooks).invoke(input)).rejects.toThrow("guardTools(tools)");
    expect(body).not.toHaveBeenCalled();
  });
});
