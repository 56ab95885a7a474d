import { openai } from "@ai-sdk/openai";
import { generateText, Output, stepCountIs, streamText, ToolLoopAgent, tool } from "ai";
import * as v6 from "ai-v6";
import { openai as openai6 } from "ai-v6-openai";
import { createHooks } from "hookplane";
import { withHooks } from "hookplane/ai";
import { expectTypeOf, test } from "vitest";
import { z } from "zod";

const hooks = createHooks();
const model = openai("gpt-4.1");
const tools = {
  refund: tool({ inputSchema: z.object({ amount: z.number() }), execute: async () => ({ sent: true }) }),
};

test("an agent keeps its type", () => {
  const agent = new ToolLoopAgent({ model, tools, callOptionsSchema: z.object({ tenant: z.string() }) });
  expectTypeOf(withHooks(agent, hooks)).toEqualTypeOf(agent);
  const older = new v6.ToolLoopAgent({ model: openai6("gpt-4.1") });
  expectTypeOf(withHooks(older, hooks)).toEqualTypeOf(older);
});

test("options keep the types of their tools, output and callbacks", async () => {
  const result = await generateText(
    withHooks(
      {
        model,
        tools,
        messages: [{ role: "user", content: "Hello." }],
        toolChoice: "required",
        stopWhen: stepCountIs(5),
        output: Output.object({ schema: z.object({ ok: z.boolean() }) }),
        onFinish: ({ text }) => void expectTypeOf(text).toEqualTypeOf<string>(),
      },
      hooks,
    ),
  );
  expectTypeOf(result.staticToolResults[0]!.output).toEqualTypeOf<{ sent: boolean }>();
  expectTypeOf(result.output).toEqualTypeOf<{ ok: boolean }>();

  const streamed = streamText({ ...withHooks({ model: "openai/gpt-4.1", tools }, hooks), prompt: "Hello." });
  expectTypeOf((await streamed.staticToolCalls)[0]!.input).toEqualTypeOf<{ amount: number }>();
  await v6.generateText(withHooks({ model: openai6("gpt-4.1"), prompt: "Hello." }, hooks));
});

test("other targets do not compile", () => {
  // @ts-expect-error A model alone has no loop to guard.
  withHooks(model, hooks);
  // @ts-expect-error The options are the target, not the function.
  withHooks(generateText, hooks);
});
