import { allow, ask, block, createHooks, deny, inject, respond, rewrite, type Usage } from "hookplane";
import { expectTypeOf } from "vitest";

const hooks = createHooks();
const name = "x";

hooks.guard<{ amount: number }>("tool_start", { name }, (e) => {
  expectTypeOf(e.args.amount).toBeNumber();
  if (e.args.amount > 100) return ask("big");
});
hooks.guard("stop", { name }, async (_, ctx) => (ctx.run.succeeded("post") ? allow() : block("post first")));
hooks.guard("llm_end", { name }, (e) => (e.text ? deny("no") : undefined));
hooks.transform("tool_start", { name }, (e) => rewrite({ args: { ...e.args, dryRun: true } }));
hooks.transform("llm_start", { name }, (e) => (e.tools.length ? inject("x") : respond({ toolCalls: [{ tool: "t" }] })));
hooks.transform("run_end", { name }, (_, ctx) => ctx.state.set("done", true));
hooks.observe("llm_end", { name }, (e) => expectTypeOf(e.usage).toEqualTypeOf<Usage | undefined>());
hooks.observe(["tool_start", "tool_end"], { name }, (e) => expectTypeOf(e.tool).toBeString());
hooks.observe("*", { name }, (e) => e.type === "handoff" && expectTypeOf(e.to).toBeString());

// @ts-expect-error Only a stop guard blocks.
hooks.guard("tool_start", { name }, () => block("no"));
// @ts-expect-error The same, with typed arguments.
hooks.guard<{ n: number }>("tool_start", { name }, () => block("no"));
// @ts-expect-error An end cannot wait for a person.
hooks.guard("tool_end", { name }, () => ask("sure?"));
// @ts-expect-error A guard does not rewrite.
hooks.guard("tool_start", { name }, () => rewrite({ args: {} }));
// @ts-expect-error A transform does not deny.
hooks.transform("tool_start", { name }, () => deny("no"));
// @ts-expect-error The result belongs to the end.
hooks.transform("tool_start", { name }, () => rewrite({ result: 1 }));
// @ts-expect-error A field too many.
hooks.transform("tool_start", { name }, () => rewrite({ args: {}, text: "" }));
// @ts-expect-error A tool has no context to add to.
hooks.transform("tool_start", { name }, () => inject("x"));
// @ts-expect-error Nothing can stop a run that has ended.
hooks.guard("run_end", { name }, () => {});
// @ts-expect-error Decisions come only from the constructors.
hooks.guard("tool_start", { name }, () => ({ kind: "deny", reason: "no", halt: false }));
// @ts-expect-error Nor is a boolean one.
hooks.guard("tool_start", { name }, () => false);
// @ts-expect-error A model call has no tool.
hooks.guard("llm_start", { name }, (e) => void e.tool);

expectTypeOf(hooks.run({}, async () => 5)).resolves.toBeNumber();
