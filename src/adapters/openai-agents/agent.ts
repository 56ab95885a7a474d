import { Agent, type FunctionToolResult, type Model, type ToolToFinalOutputFunction } from "@openai/agents";
import { matchesFunctionToolName, toSmartString } from "@openai/agents/utils";
import type { Hooks } from "../../core/api.js";
import { hookModel } from "./model.js";
import { noticeTool } from "./notices.js";
import { type AnyAgent, currentScope, type Scope } from "./scope.js";
import { guardTool, toolName } from "./tools.js";

/** The hooks of the agents that `withHooks` gave out. */
export const ownHooks: WeakMap<AnyAgent, Hooks> = new WeakMap();
const instrumented = new WeakSet<AnyAgent>();
const gates = new WeakSet<object>();

/**
 * Puts the hooks' seams on an agent and on those it hands off to. This is done in place, because a
 * copy would differ from `result.lastAgent` and a state restored against the original would escape
 * it. Outside a run under hooks, each seam gives what the agent gave before.
 */
export function instrument(agent: AnyAgent): void {
  if (instrumented.has(agent)) return;
  instrumented.add(agent);
  const { getAllTools, getEnabledHandoffs, clone } = agent;
  define(agent, {
    getEnabledHandoffs(this: AnyAgent, context) {
      const scope = currentScope();
      const found = getEnabledHandoffs.call(this, context);
      return scope ? found.then((handoffs) => beginTurn(scope, this, handoffs)) : found;
    },
    getAllTools(this: AnyAgent, ...args) {
      const scope = currentScope();
      const found = getAllTools.apply(this, args);
      return scope ? found.then((tools) => guardAll(scope, this, tools)) : found;
    },
    // The SDK runs a sandbox agent as a clone with more tools.
    clone(this: AnyAgent, config) {
      const made = clone.call(this, config);
      if (currentScope()) instrument(made);
      return made;
    },
  });
  underHooks(agent, "model", (model) => (typeof model === "object" ? hookModel(model as Model) : model));
  underHooks(agent, "toolUseBehavior", (given, scope) => (given === "run_llm_again" ? given : gated(given, scope)));
  underHooks(agent, "inputGuardrails", aside);
  underHooks(agent, "outputGuardrails", aside);
  agent.on("agent_handoff", (_, next) => currentScope() && instrument(next));
  for (const next of agent.handoffs) instrument(next instanceof Agent ? next : next.agent);
}

/** Overrides methods on one object. They stay out of spreads, as inherited ones do. */
export function define<T extends object>(target: T, methods: Partial<T>): void {
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(target, name, { value, configurable: true, writable: true, enumerable: false });
  }
}

function underHooks<Key extends keyof AnyAgent>(
  agent: AnyAgent,
  key: Key,
  change: (value: AnyAgent[Key], scope: Scope) => AnyAgent[Key],
): void {
  let value = agent[key];
  Object.defineProperty(agent, key, {
    get() {
      const scope = currentScope();
      return scope ? change(value, scope) : value;
    },
    set(next) {
      value = next;
    },
  });
}

/** A guardrail often runs an agent of its own, which must not be taken for this loop's next one. */
function aside<T extends { execute(args: never): unknown }>(guardrails: T[], scope: Scope): T[] {
  return guardrails.map((given) => ({ ...given, execute: (args: never) => scope.aside(() => given.execute(args)) }));
}

function beginTurn<T extends NonNullable<Scope["turn"]>["handoffs"]>(scope: Scope, agent: AnyAgent, handoffs: T): T {
  const own = ownHooks.get(agent);
  if (own && !scope.covers(own)) {
    throw scope.run.fail(
      `The agent ${agent.name} has hooks of its own, which a handoff does not bring along. Wrap the Runner with them too.`,
    );
  }
  scope.turn = { agent, handoffs, guarded: new Set() };
  return handoffs;
}

function guardAll(scope: Scope, agent: AnyAgent, tools: AnyAgent["tools"]): AnyAgent["tools"] {
  if (scope.turn?.agent === agent) scope.turn.guarded = new Set(tools.map(toolName));
  const guarded = tools.map((tool) => guardTool(tool, scope, agent));
  const quiet = scope.turn?.handoffs.length === 0 && scope.running(agent)?.gated === false;
  return quiet ? guarded : [...guarded, noticeTool];
}

type Behavior = Exclude<AnyAgent["toolUseBehavior"], "run_llm_again">;
const goOn = { isFinalOutput: false, isInterrupted: undefined } as const;

/** Where a tool's result may be the final output, the stop gate must judge that too. */
function gated(behavior: Behavior, scope: Scope): Behavior {
  if (typeof behavior === "function" && gates.has(behavior)) return behavior;
  const gate: ToolToFinalOutputFunction = async (context, all) => {
    if (scope.run.failure) throw scope.run.failure;
    const results = all.filter(
      ({ tool, runItem }) => tool !== noticeTool && !scope.refused.has((runItem.rawItem as { callId: string }).callId),
    );
    if (results.length === 0) return goOn;
    const outcome = typeof behavior === "function" ? await behavior(context, results) : finalOf(behavior, results);
    if (!outcome.isFinalOutput) return outcome;
    scope.reminder = await scope.stop(outcome.finalOutput);
    return scope.reminder === undefined ? outcome : goOn;
  };
  gates.add(gate);
  return gate;
}

function finalOf(behavior: Exclude<Behavior, ToolToFinalOutputFunction>, results: FunctionToolResult[]) {
  const last = results.find(
    ({ tool }) =>
      behavior === "stop_on_first_tool" || behavior.stopAtToolNames.some((name) => matchesFunctionToolName(tool, name)),
  );
  if (last?.type !== "function_output") return goOn;
  return { isFinalOutput: true, isInterrupted: undefined, finalOutput: toSmartString(last.output) } as const;
}
