import { Agent, Runner, tool } from "@openai/agents";
import * as internal from "@openai/agents-core/utils/internal";
import type { Hooks } from "../../core/api.js";
import { HookplaneError } from "../../core/errors.js";
import { wrapOnce } from "../shared/wrap-once.js";
import { wrapAgent } from "./agent-tool.js";
import { wrapRunner } from "./runner.js";

/**
 * Gives a `Runner` whose runs pass through the hooks, handoffs included. An agent that is used as
 * a tool runs on a runner of its own, so wrap it too: `withHooks(agent, hooks).asTool(...)`.
 */
export function withHooks<T extends Runner | Pick<Agent, "name" | "handoffDescription">>(target: T, hooks: Hooks): T {
  if (!(target instanceof Runner || target instanceof Agent)) {
    throw new HookplaneError(
      "invalid_target",
      'withHooks from "hookplane/openai-agents" takes a Runner, or an Agent that is used as a tool: withHooks(new Runner(), hooks). If it is one, load @openai/agents with import, not require, and install only one copy of it.',
    );
  }
  requireSeams();
  return wrapOnce<T>(target, hooks, (bare, all) => {
    return (bare instanceof Runner ? wrapRunner(bare, all) : wrapAgent(bare as Agent, all)) as T;
  });
}

let checked = false;

/** With another version, or a second copy, of the SDK's core, guards could miss a call or its real arguments. */
function requireSeams(): void {
  if (checked) return;
  const parameters = { type: "object" as const, properties: {}, required: [], additionalProperties: false as const };
  const sample = tool({ name: "sample", description: "", parameters, execute: () => "" });
  const methods = ["getAllTools", "getEnabledHandoffs", "getSystemPrompt", "asTool"];
  checked = methods.every((name) => name in Agent.prototype) && !!internal.prepareFunctionToolInput?.(sample, "{}");
  if (checked) return;
  throw new HookplaneError(
    "unsupported",
    "This installation of @openai/agents lacks a seam that Hookplane needs. Install @openai/agents 0.20, with one copy of @openai/agents-core of the same version.",
  );
}
