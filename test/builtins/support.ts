import { createHooks, type Hooks, type HooksOptions, type Plugin } from "hookplane";

/** An `ask` leaves the call pending at once, so a status tells the three decisions apart. */
export function hooksWith(plugins: Plugin | Plugin[], options: HooksOptions = {}): Hooks {
  return createHooks({ onAsk() {}, askTimeoutMs: 0, ...options }).use(...[plugins].flat());
}

/** One call in a run of its own. The tool only returns `result`: no command in these tests is ever run. */
export function call(hooks: Hooks, tool: string, args: unknown = {}, result: unknown = "done", sessionId?: string) {
  return hooks.run({ agent: "a", sessionId }, (run) => run.tool({ tool, args }, () => result));
}

const decisions: Record<string, string> = { ok: "allow", pending: "ask", denied: "deny" };

/** Fails if the hook failed, which would otherwise pass for a denial. */
export function decider(plugin: Plugin) {
  const failures: Error[] = [];
  const hooks = hooksWith(plugin, { onHookError: (error) => failures.push(error) });
  return async (args: unknown, tool = "bash") => {
    const { status } = await call(hooks, tool, typeof args === "string" ? { command: args } : args);
    if (failures.length > 0) throw failures.pop();
    return decisions[status];
  };
}

export const user = (content: string) => ({ role: "user", parts: [{ type: "text" as const, content }] });

/** Answers with each draft in turn until the stop gate accepts one. Gives it, and what the agent was told. */
export function finish(hooks: Hooks, drafts: string[], input?: string) {
  return hooks.run({ agent: "a", input }, async (run) => {
    const told: string[] = [];
    for (;;) {
      const text = drafts[Math.min(told.length, drafts.length - 1)];
      const reply = await run.llm({ model: "m" }, () => ({ text }));
      const again = await run.stop({ output: reply.text });
      if (!again) return { output: reply.text, told };
      told.push(again.message);
    }
  });
}
