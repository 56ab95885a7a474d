import { tool } from "@langchain/core/tools";
import { Annotation, END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createHooks } from "hookplane";
import { guardModel, guardTools, stopGate, withHooks } from "hookplane/langgraph";
import { expectTypeOf, test } from "vitest";
import { z } from "zod";

const hooks = createHooks();
const State = Annotation.Root({ ...MessagesAnnotation.spec, total: Annotation<number> });
const builder = new StateGraph(State)
  .addNode("agent", () => ({ total: 1 }))
  .addNode("stop", stopGate("agent"), { ends: ["agent", END] })
  .addEdge(START, "agent")
  .addEdge("agent", "stop");

test("a graph keeps its type", async () => {
  const graph = builder.compile();
  expectTypeOf(withHooks(graph, hooks)).toEqualTypeOf<typeof graph>();
  expectTypeOf((await withHooks(graph, hooks).invoke({})).total).toEqualTypeOf<number>();
});

test("a model and tools keep theirs", () => {
  const refund = tool(() => 1, { name: "refund", schema: z.object({ amount: z.number() }) });
  const lookup = tool(() => "", { name: "lookup", schema: z.object({ id: z.string() }) });
  expectTypeOf(guardModel(new ChatOpenAI("gpt-4.1"))).toEqualTypeOf<ChatOpenAI>();
  expectTypeOf(guardTools([refund, lookup])).toEqualTypeOf<[typeof refund, typeof lookup]>();
});

test("a graph that is not compiled does not compile", () => {
  // @ts-expect-error compile() is missing.
  withHooks(builder, hooks);
});
