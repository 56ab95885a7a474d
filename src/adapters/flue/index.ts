import { instrument, useAgentFinish, useAgentStart, useDelivery, useResponseFinish } from "@flue/runtime";
import type { Hooks } from "../../core/api.js";
import { HookplaneError } from "../../core/errors.js";
import { setupOf } from "../../core/internals.js";
import { type Agent, everyRender } from "./agent.js";
import { frames, type UseHooksOptions } from "./frame.js";
import { instrumentation } from "./instrumentation.js";
import { tapModelRegistry } from "./registry.js";

export type { UseHooksOptions } from "./frame.js";

// On import, because it must be in place before the first agent function renders.
instrument(instrumentation);

/**
 * Applies hooks to the agent whose function calls this, with its tools and subagents.
 *
 * @example
 * export function Support() {
 *   useHooks(hooks);
 *   useModel("anthropic/claude-sonnet-4-6");
 *   return "Help the customer.";
 * }
 */
export function useHooks(hooks: Hooks, options: UseHooksOptions = {}): void {
  setupOf(hooks);
  tapModelRegistry();
  const frame = frames.getStore();
  const root = useLifecycle();
  if (!frame) return;
  // Flue renders the agent again before each turn, when its run has long begun.
  if (root && frame.nested) {
    if (frame.agent?.covers(hooks)) return;
    const message = `This agent began its response without these hooks. ${everyRender}`;
    throw frame.agent?.span.run.fail(message) ?? new HookplaneError("invalid_target", message);
  }
  const { declared } = frame;
  if (!declared.hooks.includes(hooks)) declared.hooks.push(hooks);
  Object.assign(declared.options, options);
  if (root) declared.delivery = useDelivery();
}

/** Gives false in a subagent, to which Flue gives no lifecycle. */
function useLifecycle(): boolean {
  let delivery: ReturnType<typeof useDelivery>;
  try {
    useAgentStart(async ({ append, signal }) => {
      const agent = guardedAgent();
      agent.abortWith(signal);
      for (const body of await agent.receive(delivery)) append({ kind: "signal", type: "context", body });
    });
  } catch (error) {
    if (String(error).includes("not available in a subagent render")) return false;
    throw new HookplaneError("invalid_target", "Call useHooks(hooks) in the body of a Flue agent function.", {
      cause: error,
    });
  }
  delivery = useDelivery();
  useAgentFinish(async ({ append }) => {
    const body = await guardedAgent().finish();
    if (body !== undefined) append({ kind: "signal", type: "feedback", body });
  });
  // Flue's reply joins the text of every turn, drafts included.
  useResponseFinish(() => {
    const agent = guardedAgent();
    return agent.sentBack ? { acceptedText: agent.output } : undefined;
  });
  return true;
}

function guardedAgent(): Agent {
  const agent = frames.getStore()?.agent;
  if (agent) return agent;
  throw new HookplaneError(
    "invalid_target",
    'This agent began its response without hooks. Import "hookplane/flue" before it runs, and call useHooks on every render, not under a condition.',
  );
}
