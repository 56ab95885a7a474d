import { type BaseAgent, type Event, type InvocationContext, isBaseAgent, Runner } from "@google/adk";
import type { Hooks } from "../../core/api.js";
import { combineHooks } from "../../core/hooks.js";
import { currentDelegation, ownHooks, reach, startScope, type Wrapped } from "./agent.js";
import { type Content, toContent } from "./content.js";
import { override } from "./override.js";
import { isLayer, layer, pluginsAt, scopedPlugins } from "./plugins.js";
import type { Turn } from "./scope.js";
import { TurnDriver } from "./turn.js";

type Params = Parameters<Runner["runAsync"]>[0];

/** A workflow is no agent, so one that a tool's body runs is reached through its runner. */
export function reachWorkflowsFromTools(): void {
  override(Runner.prototype, "runAsync", (inherited) => {
    return function (this: Runner, params) {
      const delegation = isBaseAgent(this.agent) || isLayer(this.pluginManager) ? undefined : currentDelegation();
      if (!delegation) return inherited.call(this, params);
      return new RunnerTurn(delegation.turn.hooks.reduce(combineHooks), this, params).events();
    };
  });
}

export class RunnerTurn extends TurnDriver {
  protected readonly canHold = true;

  constructor(
    hooks: Hooks,
    private readonly runner: Runner,
    private readonly params: Params,
  ) {
    const own = (runner.agent as Wrapped)[ownHooks];
    super(own ? [hooks, own] : [hooks], params.abortSignal);
  }

  protected attempt(message?: Content): AsyncIterable<Event> {
    const own = this.runner.pluginManager;
    const pluginManager = layer(own, {
      runOnUserMessageCallback: async (params) => {
        const replaced = await own.runOnUserMessageCallback(params);
        return message ? replaced : ((await this.#start(params.invocationContext, replaced)) ?? replaced);
      },
      runBeforeRunCallback: async ({ invocationContext }) => {
        const early = await own.runBeforeRunCallback({ invocationContext });
        return (await this.#place(invocationContext, early !== undefined)) ?? early;
      },
    });
    return (Object.assign(Object.create(this.runner), { pluginManager }) as Runner).runAsync({
      ...this.params,
      ...(message && { newMessage: message, stateDelta: undefined }),
      abortSignal: this.controller.signal,
    });
  }

  /** Comes after the application's plugins, and before ADK stores the message. Gives it if it was rewritten. */
  async #start(context: InvocationContext, replaced: Content | undefined): Promise<Content | undefined> {
    const { run } = await this.enter(this.runner.agent.name, replaced ?? context.userContent, context.session.id);
    if (!run.inputChanged) return undefined;
    const userContent = toContent("user", run.input);
    Object.assign(context, { userContent });
    return userContent;
  }

  /** Ties the invocation to the run. Gives the answer if a hook has one for the root. */
  async #place(context: InvocationContext, answeredByPlugin: boolean): Promise<Content | undefined> {
    const turn = this.turn as Turn;
    const place = { turn, host: turn.run, top: true };
    if (isBaseAgent(turn.top?.agent)) context.agent = turn.top.agent as BaseAgent;
    reach(context.agent);
    if (context.agent && !answeredByPlugin) {
      Object.assign(context, { pluginManager: pluginsAt(place, context) });
      return undefined;
    }
    // No agent's `runAsync` will open this span: the root is a workflow, or does not run.
    const scope = await startScope(place, context.agent ?? this.runner.agent, context);
    Object.assign(context, { pluginManager: scopedPlugins(scope, context, reach) });
    return scope.span.answer && toContent("model", scope.span.answer.output);
  }
}
