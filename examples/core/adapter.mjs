import { createHooks, deny } from "hookplane";
import { enter, wrapOnce } from "hookplane/adapter";

/** A framework in miniature: it calls each of its tools once. */
const worker = {
  name: "worker",
  tools: { look: async () => "seen", touch: async () => "touched" },
  async run() {
    const results = [];
    for (const tool of Object.values(this.tools)) results.push(await tool({}));
    return results;
  },
};

function withHooks(target, hooks) {
  return wrapOnce(target, hooks, (original, all) => ({
    ...original,
    async run(input) {
      const run = await enter(all, { framework: "miniature", agent: original.name, input });
      try {
        const agent = await run.startAgent({ agent: original.name, input: run.input });
        const tools = Object.fromEntries(
          Object.entries(original.tools).map(([name, fn]) => [name, guarded(agent, name, fn)]),
        );
        const output = agent.answer ? agent.answer.output : await original.run.call({ ...original, tools }, run.input);
        if (await agent.stop({ output })) throw run.fail("This framework cannot send an agent back.");
        await run.end({ output });
        return output;
      } catch (error) {
        await run.end({ error });
        throw run.failure ?? error;
      }
    },
  }));
}

function guarded(agent, tool, fn) {
  return async (args) => {
    const span = await agent.startTool({ tool, args });
    if (span.outcome) return span.outcome.result;
    const ending = await span
      .within(async () => fn(span.args))
      .then(
        (result) => ({ result }),
        (error) => ({ error }),
      );
    return (await span.end(ending)).result;
  };
}

const hooks = createHooks();
hooks.guard("tool_start", { name: "hands-off", tool: "touch" }, () => deny("Look, don't touch."));
console.log(await withHooks(worker, hooks).run("go"));
