import { Agent, Runner } from "@openai/agents";
import { createHooks } from "hookplane";
import { withHooks } from "hookplane/openai-agents";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const hooks = createHooks();
const agent = new Agent({ name: "adder", outputType: z.object({ sum: z.number() }) });

expectTypeOf(withHooks(agent, hooks)).toEqualTypeOf(agent);
expectTypeOf((await withHooks(new Runner(), hooks).run(agent, "1 + 1")).finalOutput).toEqualTypeOf<
  { sum: number } | undefined
>();

// @ts-expect-error: neither a runner nor an agent.
withHooks({ run() {} }, hooks);
