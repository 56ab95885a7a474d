import { type BaseTool, type Context, isAgentTool, isFunctionTool, NodeTool } from "@google/adk";
import type { ToolOutcome } from "../../core/api.js";
import type { Status } from "../../core/events.js";
import type { ToolSpan } from "../../core/span-api.js";
import { toResponse } from "./content.js";
import { override } from "./override.js";
import { delegations, type Scope } from "./scope.js";

type Args = Record<string, unknown>;
type Response = Record<string, unknown>;
type Validating = { validateArgs(args: Args): Args };

/** By ADK's context, of which each tool call has its own. */
export const toolCalls = new WeakMap<Context, ToolCall>();
const judgedArgs = new WeakSet<Args>();

/** Puts the guards inside the tool, past every callback that could still change its arguments. */
export function guardTool(tool: BaseTool): void {
  override(tool, "runAsync", (inherited) => {
    return function (this: BaseTool, request) {
      const call = toolCalls.get(request.toolContext);
      if (call?.tool !== this) return inherited.call(this, request);
      return call.run(request.args, (args) => inherited.call(this, { ...request, args }));
    };
  });
  if (!isFunctionTool(tool)) return;
  // A schema can give other values on a second pass, and the tool must get those that were judged.
  override(tool as unknown as Validating, "validateArgs", (inherited) => {
    return function (this: Validating, args) {
      return judgedArgs.has(args) ? args : inherited.call(this, args);
    };
  });
}

/** Starts inside the tool, and ends after the application's callbacks have had the result. */
export class ToolCall {
  /** Set while the tool's error stands: a plugin may yet answer in its place. */
  thrown?: { error: unknown };
  #span?: ToolSpan;

  constructor(
    private readonly scope: Scope,
    readonly tool: BaseTool,
    private readonly context: Context,
  ) {}

  async run(given: Args, execute: (args: Args) => Promise<unknown>): Promise<unknown> {
    if (this.#isTransfer) return execute(given);
    // A callback may run the tool again, which is another call for the guards.
    if (this.#span && !this.#span.ended) await this.#span.end(this.thrown ?? {});
    this.thrown = undefined;
    const parsed = this.#parse(given);
    const span = await this.#start(parsed ?? given);
    if (span.outcome) return respond(span.outcome);
    const args = span.argsChanged ? (structuredClone(span.args) as Args) : (parsed ?? given);
    const valid = parsed !== undefined;
    if (valid && isFunctionTool(this.tool)) judgedArgs.add(args);
    if (isAgentTool(this.tool) || this.tool instanceof NodeTool) {
      delegations.set(span, { turn: this.scope.turn, host: span, top: false });
    }
    try {
      return await span.within(() => execute(args));
    } catch (error) {
      this.thrown = { error };
      // ADK shows any other value to the model without telling its plugins.
      throw error instanceof Error ? error : new Error(String(error));
    } finally {
      judgedArgs.delete(args);
    }
  }

  /** What the model reads, or nothing while a long-running tool has no result. */
  async end(args: Args, result: unknown, recovered: boolean): Promise<Response | undefined> {
    const response = this.#isTransfer ? toResponse(result) : await this.#judgeResult(args, result, recovered);
    const refusal = await this.#judgeTransfer();
    if (refusal === undefined) return response;
    return this.#isTransfer ? { error: refusal } : { ...response, transferError: refusal };
  }

  get #isTransfer(): boolean {
    return this.tool.name === "transfer_to_agent";
  }

  /** Nothing if the schema refuses them, which the tool will then report. */
  #parse(args: Args): Args | undefined {
    try {
      return isFunctionTool(this.tool) ? (this.tool as unknown as Validating).validateArgs(args) : args;
    } catch {
      return undefined;
    }
  }

  async #start(args: Args): Promise<ToolSpan> {
    this.#span = await this.scope.span.startTool({ tool: this.tool.name, callId: this.context.functionCallId, args });
    return this.#span;
  }

  async #judgeResult(args: Args, result: unknown, recovered: boolean): Promise<Response | undefined> {
    const byCallback = !this.#span;
    const span = this.#span ?? (await this.#start(this.#parse(args) ?? args));
    if (span.outcome) return respond(span.outcome);
    if (this.thrown) {
      const { error } = this.thrown;
      const outcome = await span.end(recovered ? { error, result } : { error });
      if (recovered) return outcome.changed ? respond(outcome) : toResponse(result);
      return outcome.changed ? respond(outcome) : { error: error instanceof Error ? error.message : error };
    }
    const unanswered = this.tool.isLongRunning && result == null;
    const status = unanswered ? "paused" : byCallback ? "answered" : await this.#heldBackByAdk(args);
    const outcome = await span.end({ result, status });
    if (outcome.changed) return respond(outcome);
    return unanswered ? undefined : toResponse(result);
  }

  /** ADK's own confirmations and credentials. */
  async #heldBackByAdk(args: Args): Promise<Status | undefined> {
    const { actions, functionCallId = "", toolConfirmation } = this.context;
    if (actions.requestedToolConfirmations[functionCallId] || actions.requestedAuthConfigs[functionCallId]) {
      return "paused";
    }
    const refused = toolConfirmation?.confirmed === false;
    return refused && (await this.tool.checkRequireConfirmation(args, this.context)) ? "denied" : undefined;
  }

  /** Any tool or callback can ask for a transfer. Gives the reason if it may not happen. */
  async #judgeTransfer(): Promise<string | undefined> {
    const { actions } = this.context;
    const to = actions.transferToAgent;
    if (!to) return undefined;
    // Cleared first, so that it stays cleared if a guard ends the run.
    actions.transferToAgent = undefined;
    const move = await this.scope.span.handoff({ to });
    if (move.status !== "ok") return move.reason ?? "";
    actions.transferToAgent = to;
    this.scope.movingTo = to;
    return undefined;
  }
}

function respond({ status, result }: ToolOutcome): Response {
  const failed = status !== "ok" && status !== "answered" && typeof result === "string";
  return failed ? { error: result } : toResponse(result);
}
