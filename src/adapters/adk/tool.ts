import { AgentTransferLlmRequestProcessor, type BaseTool, type Context, isFunctionTool } from "@google/adk";
import type { ToolOutcome } from "../../core/api.js";
import { andThen } from "../../core/async.js";
import type { MaybePromise, Status } from "../../core/events.js";
import type { ToolSpan } from "../../core/span-api.js";
import { toResponse } from "./content.js";
import { override } from "./override.js";
import { delegations, type Scope } from "./scope.js";

type Args = Record<string, unknown>;
type Response = Record<string, unknown>;
type Validating = { validateArgs(args: Args): Args };

/** Kept on ADK's context, of which each tool call has its own. */
const inProgress = Symbol("tool call");
type Calling = Context & { [inProgress]?: ToolCall };

export function callIn(context: Calling | undefined): ToolCall | undefined {
  return context?.[inProgress];
}

const transfer = Object.values(new AgentTransferLlmRequestProcessor()).find(isFunctionTool);
const judgedArgs = new WeakSet<Args>();

/** Puts the guards inside the tool, past every callback that could still change its arguments. */
function guardTool(tool: BaseTool): void {
  override(tool, "runAsync", (inherited) => {
    return function (this: BaseTool, request) {
      const call = callIn(request.toolContext);
      if (call?.tool !== this) return inherited.call(this, request);
      return call.run(request.args, (args) => inherited.call(this, { args, toolContext: request.toolContext }));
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
  /** `recovered` means that a plugin has answered in the error's place. */
  thrown?: { error: unknown; recovered?: boolean };
  #span?: ToolSpan;

  constructor(
    private readonly scope: Scope,
    readonly tool: BaseTool,
    private readonly context: Calling,
  ) {}

  static open(scope: Scope, tool: BaseTool, context: Calling): void {
    guardTool(tool);
    context[inProgress] = new ToolCall(scope, tool, context);
  }

  async run(given: Args, execute: (args: Args) => Promise<unknown>): Promise<unknown> {
    if (this.#isTransfer) return execute(given);
    // A callback may run the tool again, which is another call for the guards.
    if (this.#span && !this.#span.ended) await this.#span.end({ ...this.thrown });
    this.thrown = undefined;
    const parsed = this.#parse(given);
    const started = this.#start(parsed ?? given);
    const span = started instanceof Promise ? await started : started;
    if (span.outcome) return respond(span.outcome);
    const args = span.argsChanged ? (structuredClone(span.args) as Args) : (parsed ?? given);
    if (parsed && isFunctionTool(this.tool)) judgedArgs.add(args);
    delegations.set(span, { turn: this.scope.turn, host: span, top: false });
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
  end(args: Args, result: unknown): MaybePromise<Response | undefined> {
    return andThen(this.#isTransfer ? toResponse(result) : this.#judgeResult(args, result), (response) => {
      const to = this.context.actions.transferToAgent;
      return to ? this.#judgeTransfer(to, response) : response;
    });
  }

  get #isTransfer(): boolean {
    // Not by its name alone, which a tool with effects of its own could have too.
    const { tool } = this;
    return tool.name === transfer?.name && tool.description === transfer.description && isFunctionTool(tool);
  }

  /** Nothing if the schema refuses them, which the tool will then report. */
  #parse(args: Args): Args | undefined {
    try {
      return isFunctionTool(this.tool) ? (this.tool as unknown as Validating).validateArgs(args) : args;
    } catch {
      return undefined;
    }
  }

  #start(args: Args): MaybePromise<ToolSpan> {
    const { scope, tool, context } = this;
    return andThen(scope.span.startTool({ tool: tool.name, callId: context.functionCallId, args }), (span) => {
      this.#span = span;
      return span;
    });
  }

  #judgeResult(args: Args, result: unknown): MaybePromise<Response | undefined> {
    const span = this.#span;
    // A callback answered in the tool's place.
    if (!span) return andThen(this.#start(this.#parse(args) ?? args), (late) => finish(late, result, "answered"));
    if (this.thrown) return fail(span, this.thrown, result);
    if (this.tool.isLongRunning && result == null) {
      return andThen(span.end({ status: "paused" }), () => undefined);
    }
    return andThen(this.#heldBackByAdk(args), (status) => finish(span, result, status));
  }

  /** ADK's own confirmations and credentials. */
  #heldBackByAdk(args: Args): MaybePromise<Status | undefined> {
    const { actions, functionCallId: id = "", toolConfirmation } = this.context;
    // Listing no keys is much faster than looking up an id that is new each time.
    const asks = (requests: object) => Object.keys(requests).includes(id);
    if (asks(actions.requestedToolConfirmations) || asks(actions.requestedAuthConfigs)) return "paused";
    if (toolConfirmation?.confirmed !== false) return undefined;
    return this.tool.checkRequireConfirmation(args, this.context).then((gated) => (gated ? "denied" : undefined));
  }

  /** Any tool or callback can ask for a transfer. */
  async #judgeTransfer(to: string, response: Response | undefined): Promise<Response | undefined> {
    const { actions } = this.context;
    // Cleared first, so that it stays cleared if a guard ends the run.
    actions.transferToAgent = undefined;
    const { status, reason } = await this.scope.span.handoff({ to });
    if (status !== "ok") return this.#isTransfer ? { error: reason } : { ...response, transferError: reason };
    actions.transferToAgent = to;
    this.scope.movingTo = to;
    return response;
  }
}

function finish(span: ToolSpan, result: unknown, status: Status | undefined): MaybePromise<Response> {
  if (span.outcome) return respond(span.outcome);
  return andThen(span.end({ result, status }), (outcome) => (outcome.changed ? respond(outcome) : toResponse(result)));
}

async function fail(span: ToolSpan, { error, recovered }: NonNullable<ToolCall["thrown"]>, result: unknown) {
  const outcome = await span.end(recovered ? { error, result } : { error });
  if (outcome.changed) return respond(outcome);
  return recovered ? toResponse(result) : { error: error instanceof Error ? error.message : error };
}

function respond({ status, result }: ToolOutcome): Response {
  const failed = status !== "ok" && status !== "answered" && typeof result === "string";
  return failed ? { error: result } : toResponse(result);
}
