import { AgentTool, InMemoryRunner, LlmAgent, SequentialAgent } from "@google/adk";
import { createHooks } from "hookplane";
import { withHooks } from "hookplane/adk";
import { expectTypeOf } from "vitest";

const hooks = createHooks();
const agent = new LlmAgent({ name: "support" });
class Tenants extends InMemoryRunner {
  tenant = "acme";
}

expectTypeOf(withHooks(new Tenants({ agent }), hooks)).toEqualTypeOf<Tenants>();
expectTypeOf(withHooks(agent, hooks)).toEqualTypeOf<LlmAgent>();
expectTypeOf(withHooks(new SequentialAgent({ name: "flow" }), hooks)).toEqualTypeOf<SequentialAgent>();
// @ts-expect-error The agent inside it is the target.
withHooks(new AgentTool({ agent }), hooks);
