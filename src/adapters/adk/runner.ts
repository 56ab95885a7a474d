import { type BaseAgent, type Event, type InvocationContext, isBaseAgent, Runner } from "@google/adk";
import type { Hooks } from "../../core/api.js";
import { type Ambient, ambient } from "../../core/context-store.js";
import { HookplaneError } from "../../core/errors.js";
import { currentDelegation, ownHooks, reach, startScope, type Wrapped } from "./agent.js";
import { type Content, toContent } from "./content.js";
import { override } from "./override.js";
import { isLayer, layer, pluginsAt, scopedPlugins } from "./plugins.js";
import { Relay } from "./relay.js";
import { hooksAround, type Turn } from "./scope.js";
import { TurnDriver } from "./turn.js";

type Params = Parameters<Runner["runAsync"]>[0];

export function runLive(): never {
  throw new HookplaneError(
    "unsupported",
    "runLive cannot be guarded: a live model speaks before any hook can judge it. Use runAsync, with StreamingMode.SSE to stream.",
  );
}

/** The hooks of a turn whose run has yet to start, while plugins have the user's message. */
const starting = new WeakMap<Ambient, readonly Hooks[]>();

function currentHooks(): readonly Hooks[] | undefined {
  const around = ambient.getStore();
  return around && (starting.get(around) ?? hooksAround(around.span));
}

/** Puts a runner that code inside a guarded run starts under that run's hooks. Elsewhere this calls straight through. */
export function reachNestedRunners(): void {
  override(Runner.prototype, "runAsync", (inherited) => {
    return function (this: Runner, params) {
      const hooks = currentHooks();
      // An agent that a tool runs is reached through its own `runAsync`.
      const reached = isLayer(this.pluginManager) || (isBaseAgent(this.agent) && currentDelegation());
      if (!hooks || reached) return inherited.call(this, params);
      return new RunnerTurn(hooks, this, params, inherited).events();
    };
  });
  override(Runner.prototype, "runLive", (inherited) => {
    return function (this: Runner, params) {
      return currentHooks() ? runLive() : inherited.call(this, params);
    };
  });
}

export class RunnerTurn extends TurnDriver {
  protected readonly canHold = true;
  /** What plugins and a root workflow run in. ADK's first step has begun before its span is known. */
  readonly #ambient: Ambient = { ...ambient.getStore() };

  constructor(
    hooks: readonly Hooks[],
    private readonly runner: Runner,
    private readonly params: Params,
    private readonly runAsync: Runner["runAsync"] = runner.runAsync,
  ) {
    const own = (runner.agent as Wrapped)[ownHooks];
    super(own ? [...hooks, own] : hooks, params.abortSignal);
    starting.set(this.#ambient, hooks);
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
    const open = () =>
      this.runAsync.call(Object.assign(Object.create(this.runner), { pluginManager }), {
        ...this.params,
        ...(message && { newMessage: message, stateDelta: undefined }),
        abortSignal: this.controller.signal,
      });
    return new Relay(open, (step) => ambient.run(this.#ambient, step));
  }

  /** Comes after the application's plugins, and before ADK stores the message. Gives it if it was rewritten. */
  async #start(context: InvocationContext, replaced: Content | undefined): Promise<Content | undefined> {
    const { run } = await this.enter(this.runner.agent.name, replaced ?? context.userContent, context.session.id);
    starting.delete(this.#ambient);
    this.#ambient.span = run;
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
    this.#ambient.span = scope.span;
    Object.assign(context, { pluginManager: scopedPlugins(scope, context, reach) });
    return scope.span.answer && toContent("model", scope.span.answer.output);
  }
}
