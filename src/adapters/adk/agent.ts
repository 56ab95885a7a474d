import {
  BaseAgent,
  type BaseNode,
  createEvent,
  type Event,
  type InvocationContext,
  isBaseAgent,
  isLlmAgent,
} from "@google/adk";
import type { Hooks } from "../../core/api.js";
import { currentSpan } from "../../core/context-store.js";
import { enter } from "../../core/enter.js";
import { type Content, toContent, toInput } from "./content.js";
import { guardModel } from "./model.js";
import { override } from "./override.js";
import { pluginsAt, scopedPlugins } from "./plugins.js";
import { Relay } from "./relay.js";
import {
  delegations,
  endScope,
  noteHooks,
  Outcome,
  type Place,
  type Positioned,
  position,
  type Scope,
  type Turn,
} from "./scope.js";
import { framework, TurnDriver } from "./turn.js";

type Events = AsyncGenerator<Event, void, undefined>;
type RunAgent = (context: InvocationContext) => Events;

/** On an agent that was wrapped itself. A property, so that the copy which `node()` makes has it too. */
export const ownHooks = Symbol("hooks");
export type Wrapped = BaseNode & { [ownHooks]?: Hooks };

/** Guards an agent, and every agent that it can start or transfer to. */
export function reach(node: unknown, seen = new Set<BaseAgent>()): void {
  if (!isBaseAgent(node) || seen.has(node)) return;
  seen.add(node);
  override(node, "runAsync", (inherited) => {
    return function (this: BaseAgent, context) {
      return runAgent(this, context, inherited.bind(this));
    };
  });
  if (isLlmAgent(node)) guardModel(node);
  // A custom agent may keep the agents that it runs in fields of its own.
  for (const field of Object.values(node)) {
    if (Array.isArray(field)) for (const item of field) reach(item, seen);
    else reach(field, seen);
  }
}

/** A tool's body may run any agent, on a runner of its own. Outside a guarded tool call this calls straight through. */
export function reachFromTools(): void {
  override(BaseAgent.prototype, "runAsync", (inherited) => {
    return function (this: BaseAgent, context) {
      if (Object.hasOwn(this, "runAsync") || !currentDelegation()) return inherited.call(this, context);
      reach(this);
      return runAgent(this, context, inherited.bind(this));
    };
  });
}

export function currentDelegation(): Place | undefined {
  const span = currentSpan();
  return span && delegations.get(span);
}

function runAgent(agent: BaseAgent & Wrapped, context: InvocationContext, run: RunAgent): Events {
  const delegation = currentDelegation();
  const placed = (context.pluginManager as Positioned)[position];
  // A wrapped runner inside a tool has a turn of its own.
  const from = placed && placed.turn !== delegation?.turn ? placed : delegation;
  if (from) return runFrom(from, agent, context, run);
  const hooks = agent[ownHooks];
  return hooks ? new AgentTurn(hooks, agent, context).events() : run(context);
}

function runFrom(from: Place | Scope, agent: BaseAgent, context: InvocationContext, run: RunAgent): Events {
  let scope: Scope | undefined;
  const open = async () => {
    scope = await startScope("span" in from ? await placeUnder(from, agent, context) : from, agent, context);
    const { answer } = scope.span;
    const events = answer
      ? only(eventOf(context, agent.name, toContent("model", answer.output)))
      : run(context.clone({ pluginManager: scopedPlugins(scope, context, reach) }));
    return scope.top ? events : ending(scope, events);
  };
  return new Relay(open, (step) => (scope ? scope.span.within(step) : step()));
}

async function* only(event: Event): Events {
  yield event;
}

async function* ending(scope: Scope, events: Events): Events {
  const outcome = new Outcome();
  try {
    for await (const event of events) {
      outcome.read(event);
      yield event;
    }
  } catch (error) {
    outcome.error = error;
    throw error;
  } finally {
    await endScope(scope, outcome.ending(scope.span.run));
  }
}

/** ADK runs the target of a transfer inside the agent that left. To the hooks it takes that agent's place. */
async function placeUnder(parent: Scope, agent: BaseAgent, context: InvocationContext): Promise<Place> {
  const { turn, host, top, span, movingTo } = parent;
  parent.movingTo = undefined;
  if (movingTo !== agent.name) {
    const asked = isLlmAgent(parent.agent) && context.session.events.at(-1)?.actions.transferToAgent === agent.name;
    if (!asked) return { turn, host: span, top: false };
    // An event callback named the target once the tool was done, when the model can no longer be told.
    const move = await span.handoff({ to: agent.name });
    if (move.status !== "ok") throw span.run.fail(`The transfer to "${agent.name}" was refused. ${move.reason}`);
  }
  if (parent.resumes || (top && extraHooks(agent, turn))) return { turn, host, top: false };
  await endScope(parent, {});
  return { turn, host, top };
}

export async function startScope(place: Place, agent: Wrapped, context: InvocationContext): Promise<Scope> {
  const { turn, host, top } = place;
  // The stop gate has sent it back.
  if (top && turn.top?.agent === agent && !turn.top.span.ended) return turn.top;
  const start = { agent: agent.name, input: toInput(context.userContent) };
  const hooks = extraHooks(agent, turn);
  if (hooks && top) {
    // An agent that joins a run has no stop gate, so the root agent's span holds it.
    const root = await startScope(place, (agent as BaseAgent).rootAgent, context);
    return startScope({ turn, host: root.span, top: false }, agent, context);
  }
  const joined = hooks && (await host.within(() => enter(hooks, { framework, ...start })));
  if (joined) noteHooks(joined, [hooks], host);
  const span = await (joined ?? host).startAgent(start);
  const scope = { turn, host, top, agent, joined, span };
  if (top) turn.top = scope;
  return scope;
}

function extraHooks(agent: Wrapped, turn: Turn): Hooks | undefined {
  const hooks = agent[ownHooks];
  return hooks && !turn.hooks.includes(hooks) ? hooks : undefined;
}

function eventOf({ invocationId, branch }: InvocationContext, author: string, content: Content): Event {
  return createEvent({ invocationId, branch, author, content });
}

/** The run of a wrapped agent whose runner is not wrapped, such as the one that `AgentTool` makes. */
class AgentTurn extends TurnDriver {
  protected readonly canHold = false;

  constructor(
    hooks: Hooks,
    private readonly agent: BaseAgent,
    private readonly context: InvocationContext,
  ) {
    super([hooks], context.abortSignal);
  }

  protected async *attempt(message?: Content): Events {
    const { context } = this;
    const { session } = context;
    reach(this.agent);
    const turn = this.turn ?? (await this.enter(this.agent.name, context.userContent, session.id));
    if (turn.run.inputChanged) {
      throw turn.run.fail(
        `A hook rewrote the input of "${this.agent.name}", which ADK has already stored. Wrap the Runner instead of the agent.`,
      );
    }
    if (message) await context.sessionService?.appendEvent({ session, event: eventOf(context, "user", message) });
    const agent = (turn.top?.agent ?? this.agent) as BaseAgent;
    const pluginManager = pluginsAt({ turn, host: turn.run, top: true }, context);
    yield* agent.runAsync(context.clone({ pluginManager, abortSignal: this.controller.signal }));
  }
}
