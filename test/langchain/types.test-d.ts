import { createHooks } from "hookplane";
import { withHooks } from "hookplane/langchain";
import { createAgent } from "langchain";
import { expectTypeOf, test } from "vitest";
import { z } from "zod";

const hooks = createHooks();
const agent = createAgent({ model: "openai:gpt-4.1", responseFormat: z.object({ refunded: z.boolean() }) });

test("an agent keeps its type", async () => {
  expectTypeOf(withHooks(agent, hooks)).toEqualTypeOf<typeof agent>();
  const { structuredResponse } = await withHooks(agent, hooks).invoke({ messages: "Hello." });
  expectTypeOf(structuredResponse).toEqualTypeOf<{ refunded: boolean }>();
});

test("a graph does not compile", () => {
  // @ts-expect-error It belongs to hookplane/langgraph.
  withHooks(agent.graph, hooks);
});
