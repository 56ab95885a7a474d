import {
  type BaseNode,
  type Event,
  getFunctionResponses,
  isFinalResponse,
  type LlmRequest,
  type LlmResponse,
  type PluginManager,
} from "@google/adk";
import type { Hooks } from "../../core/api.js";
import type { AgentParent, AgentSpan, Ending, RunSpan, Span } from "../../core/span-api.js";
import { fromResponse, textOf } from "./content.js";
import { errorOf } from "./reply.js";

/** What a sequence of ADK events has come to so far. ADK reports errors and pauses as events too. */
export class Outcome {
  output: unknown;
  error: unknown;
  /** The ids of calls that wait for the application: confirmations, credentials and long-running tools. */
  readonly waiting = new Set<string>();

  read(event: Event): void {
    if (event.partial) return;
    const results = getFunctionResponses(event);
    for (const id of event.longRunningToolIds ?? []) this.waiting.add(id);
    for (const { id = "" } of results) this.waiting.delete(id);
    const error = errorOf(event);
    if (error || event.content || event.errorCode) [this.error, this.output] = [error, error ? undefined : ""];
    if (event.output !== undefined) this.output = event.output;
    else if (results.length > 0 && isFinalResponse(event)) this.output = fromResponse(results.at(-1)?.response);
    else if (event.content) this.output = textOf(event.content.parts);
  }

  ending(run: RunSpan): Ending {
    if (run.failure) return { error: run.failure };
    if (run.signal.aborted) return { status: "aborted" };
    if (this.error) return { error: this.error };
    return this.waiting.size > 0 ? { status: "paused" } : { output: this.output };
  }
}

/** One call of `runAsync` by the application. */
export interface Turn {
  /** The sets of hooks that the whole run is under. */
  readonly hooks: readonly Hooks[];
  readonly run: RunSpan;
  /** The agent that answers the user. Its span stays open until the stop gate lets it finish. */
  top?: Scope;
}

/** Where an agent starts. */
export interface Place {
  readonly turn: Turn;
  readonly host: AgentParent;
  readonly top: boolean;
}

/** One agent at work. */
export interface Scope extends Place {
  readonly agent: BaseNode;
  readonly span: AgentSpan;
  /** Set where the agent was wrapped with hooks of its own. */
  readonly joined?: RunSpan;
  /** The agent to which the guards have let it transfer. */
  movingTo?: string;
  /** Its last stream ended with usage alone, after which ADK returns to it even from a transfer. */
  resumes?: boolean;
  /** Its latest model call. */
  modelCall?: { readonly request: LlmRequest; receive(response: LlmResponse): void };
}

export async function endScope({ span, joined }: Scope, ending: Ending): Promise<void> {
  await span.end(ending);
  await joined?.end(ending);
}

/**
 * ADK copies an invocation context for every agent, branch and node, and keeps no field that it
 * does not know. The plugin manager is in every copy, so each agent gets its own, to be found by.
 */
export const position = Symbol("position");
export type Positioned = PluginManager & { [position]?: Scope | Place };

/** The spans of tool calls, any of which may run an agent. `AgentTool` starts a runner that has no plugins. */
export const delegations = new WeakMap<Span, Place>();

const hooksByRun = new WeakMap<RunSpan, readonly Hooks[]>();

/** The sets of hooks that apply inside a span of an ADK run. */
export function hooksAround(span: Span | undefined): readonly Hooks[] | undefined {
  return span && hooksByRun.get(span.run);
}

export function noteHooks(run: RunSpan, hooks: readonly Hooks[], parent: Span | undefined): void {
  const outer = run.root ? undefined : hooksAround(parent);
  hooksByRun.set(run, outer ? [...new Set([...outer, ...hooks])] : hooks);
}
