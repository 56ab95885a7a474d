import { AsyncLocalStorage } from "node:async_hooks";
import type { DeliveredMessage } from "@flue/runtime";
import type { Hooks } from "../../core/api.js";
import type { AgentParent } from "../../core/span-api.js";
import type { Agent } from "./agent.js";
import type { ModelCall } from "./model.js";

export interface UseHooksOptions {
  /** Default: the session of `hooks.session` around the dispatch, else Flue's conversation id. */
  sessionId?: string;
  tags?: Readonly<Record<string, string | number | boolean>>;
}

/** One attempt at answering a delivered message. */
export interface Submission {
  readonly id: string;
  /** From 1. Flue tries again after a crash. */
  readonly attempt: number;
  readonly agentName: string;
  /** Runs a function in the async context of whoever sent the message. */
  readonly asSender: <T>(fn: () => T) => T;
}

/** What an agent function declared when it last rendered. */
export interface Declared {
  hooks: Hooks[];
  options: UseHooksOptions;
  delivery?: DeliveredMessage;
}

/**
 * Where the work at hand stands. Flue's interceptors are given ids alone, but its operations nest
 * in one async context, and it renders agents and emits events inside that.
 */
export interface Frame {
  readonly submission: Submission;
  /** For the next agent that starts from here. */
  readonly declared: Declared;
  /** The hooked agent at work. */
  readonly agent?: Agent;
  /** Its tool call, under which a nested agent starts. */
  readonly tool?: { span: AgentParent; refused?: "denied" | "pending" };
  /** The delegation that is about to start. */
  task?: { agent?: string; prompt: string };
  /** Flue's id for the delegation that this work is part of. */
  readonly taskId?: string;
  /** Set below the agent that answers the submission. */
  readonly nested?: boolean;
  readonly modelCall?: ModelCall;
}

export const frames = new AsyncLocalStorage<Frame>();

export function nothingDeclared(): Declared {
  return { hooks: [], options: {} };
}
