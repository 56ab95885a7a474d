import type { Hooks } from "../../core/api.js";
import { currentSpan } from "../../core/context-store.js";
import { enter } from "../../core/enter.js";
import { type ErrorCode, HookplaneError } from "../../core/errors.js";
import type { AgentSpan, RunSpan, Span } from "../../core/span-api.js";
import { Asides } from "./asides.js";
import { approvalIds, inputOf, withInput } from "./input.js";
import { isClientCall, type SdkMessage, type Step } from "./sdk.js";

/** On a running tool's span: the agent behind it. The SDK has no handoff, so an agent that starts in a tool counts as one. */
export const delegator = Symbol("hookplane.delegator");
export type Delegating = Span & { [delegator]?: AgentSpan };

/** By a tool call's input, which is all that a stream transform can tell its call by. */
export const callers = new WeakMap<object, Call>();

/** An error that the model reads word for word: version 7 shows it `toString()`, version 6 `message`. */
export function refusal(code: ErrorCode, text: string, approvalId?: string): HookplaneError {
  return Object.assign(new HookplaneError(code, text, { approvalId }), { toString: () => text });
}

/** One call of `generateText` or `streamText`, which is one agent, and one run unless it is nested. */
export class Call {
  readonly asides = new Asides();
  run?: RunSpan;
  agent?: AgentSpan;
  steps: readonly Step[] = [];
  /** The SDK's major version, as its first step shows it. */
  version?: 6 | 7;
  /** The tools that a hook took out of the last request. They must not run if the model names them anyway. */
  hidden?: ReadonlySet<string>;
  /** Set while the last attempt at a model call stands as failed. */
  failed?: { error: unknown; attempts: number };
  /** A hook's answer for the whole agent, until it has been given. */
  answer?: { output: unknown };
  /** Once met, the caller's `stopWhen` stays met: a step count is true for one step only. */
  limitReached = false;
  #beginning?: Promise<AgentSpan>;
  #ending?: Promise<void>;
  #userMessage?: SdkMessage;
  #accepted = false;
  readonly #followed = new Map<AbortSignal, () => void>();

  constructor(
    private readonly hooks: Hooks,
    private readonly name: string,
    private controller?: AbortController,
  ) {}

  /** Made on demand, since a signal costs as much as a model call's hooks. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    return this.controller.signal;
  }

  /** Starts the run at the first step, or before that at a tool which the user has approved. */
  begin(messages: SdkMessage[]): Promise<AgentSpan> {
    this.#beginning ??= this.#begin(messages).catch((error) => this.throw(error));
    return this.#beginning;
  }

  async #begin(messages: SdkMessage[]): Promise<AgentSpan> {
    const agent = this.name;
    const from = (currentSpan() as Delegating | undefined)?.[delegator];
    const move = from && (await from.handoff({ to: agent }));
    if (move && move.status !== "ok") throw refusal(move.status, move.reason ?? "", move.approvalId);
    this.#userMessage = messages.findLast((message) => message.role === "user");
    const [resumeKey] = approvalIds(messages);
    const input = inputOf(this.#userMessage);
    this.run = await enter(this.hooks, { framework: "ai", agent, input, resumeKey, signal: this.controller?.signal });
    this.agent = await this.run.startAgent({ agent, input: this.run.input });
    this.answer = this.agent.answer;
    this.controller?.signal.throwIfAborted();
    return this.agent;
  }

  /** The messages with a hook's rewrite of the input, or nothing if there is none to make. */
  rewriteInput(messages: SdkMessage[]): SdkMessage[] | undefined {
    if (!this.run?.inputChanged) return undefined;
    const original = this.#userMessage;
    if (!original) throw this.run.fail("A hook rewrote the input, but the call has no user message.");
    const at = messages.lastIndexOf(original);
    return at < 0 ? undefined : messages.with(at, withInput(original, this.run.input));
  }

  /** Ends the run as soon as this signal aborts, since a stream that nobody reads reports nothing. */
  follow(signal: AbortSignal | undefined): void {
    if (!signal || signal === this.signal || this.#followed.has(signal) || this.#ending) return;
    const abort = () => this.abort(signal.reason);
    this.#followed.set(signal, abort);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
  }

  abort(reason?: unknown): void {
    if (this.#ending) return;
    const { signal } = this;
    this.controller?.abort(reason);
    // Not at once: a hook may be the one that aborts, in the middle of its event.
    if (this.agent) queueMicrotask(() => this.#end({ status: "aborted", error: signal.reason }));
  }

  /** Asks the stop gate. If it sends the agent back, the next request carries the message. */
  async sentBack(output: string, draft?: string): Promise<boolean> {
    const again = await this.agent?.stop({ output });
    if (again) this.asides.add(again.message, draft);
    this.#accepted = !again;
    return again !== undefined;
  }

  /** The SDK's loop is over. */
  async finish(): Promise<void> {
    if (this.failed || this.run?.failure) return this.fail(this.failed?.error);
    const { text: output = "", content = [] } = this.steps.at(-1) ?? {};
    if (this.#accepted || this.#ending) return this.#end({ output });
    const answered = new Set(content.filter((piece) => piece.type !== "tool-call").map((piece) => piece.toolCallId));
    const requests = content.filter((piece) => piece.type === "tool-approval-request" && !piece.isAutomatic);
    if (requests.length > 0 || content.some((piece) => isClientCall(piece) && !answered.has(piece.toolCallId))) {
      return this.#end({ status: "paused", resumeKeys: requests.map((piece) => piece.approvalId as string) });
    }
    try {
      if (await this.sentBack(output)) throw this.run?.fail("A stop guard blocked a loop that had already ended.");
      await this.#end({ output });
    } catch (error) {
      await this.fail(error);
    }
  }

  fail(error: unknown): Promise<void> {
    return this.#end({ error: this.run?.failure ?? error });
  }

  /** Ends the run, and throws what the caller should get. */
  async throw(thrown: unknown): Promise<never> {
    await this.fail(thrown);
    throw this.forCaller(thrown);
  }

  /**
   * After an error, `streamText` still resolves `result.text` with the last step's, unless the
   * error has the mark of a `NoOutputGeneratedError`. What a hook ended must not look like a success.
   */
  forCaller(thrown: unknown): unknown {
    const error = this.run?.failure ?? thrown;
    if (!(error instanceof HookplaneError)) return error;
    return Object.defineProperty(error, Symbol.for("vercel.ai.error.AI_NoOutputGeneratedError"), { value: true });
  }

  #end(ending: Parameters<RunSpan["end"]>[0]): Promise<void> {
    this.#ending ??= (async () => {
      for (const [signal, abort] of this.#followed) signal.removeEventListener("abort", abort);
      try {
        await this.agent?.end(ending);
      } finally {
        await this.run?.end(ending);
      }
    })().catch(() => {});
    return this.#ending;
  }
}
