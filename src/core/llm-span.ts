import type { RawReply } from "./api.js";
import { andThen, ignore } from "./async.js";
import type { MaybePromise, ModelReply, Status } from "./events.js";
import { Plan } from "./registry.js";
import { withContext } from "./round.js";
import { thaw } from "./snapshot.js";
import { BaseSpan, cutShort, type Frame, refusedStatus } from "./span.js";
import type { Ending, LlmSpan, LlmStart, StartOptions, Timing } from "./span-api.js";
import { Deferred, defer } from "./step.js";
import { cleanUsage } from "./usage.js";
import type { Verdict } from "./verdict.js";

type Ended = ModelReply & { changed: boolean };

const nothing: readonly never[] = Object.freeze([]);

export class ModelCallSpan extends BaseSpan implements LlmSpan {
  readonly run: Frame;
  changes: LlmSpan["changes"];
  answer: ModelReply | undefined;
  readonly #request: LlmStart;
  /** Fixed at the start: a hook added later could not hold a stream that is already flowing. */
  readonly #endPlan: Plan;
  #firstTokenMs: number | undefined;
  #failed = false;
  #ending: MaybePromise<Ended> | undefined;

  constructor(agent: BaseSpan, request: LlmStart, options: StartOptions | undefined) {
    super(agent, agent.agent, options);
    this.run = agent.run;
    this.#request = request;
    const plan = this.run.view.plan("llm_end", this.agent, request.model);
    this.#endPlan = options?.happened ? new Plan(plan.observers) : plan;
  }

  get held(): boolean {
    return this.#endPlan.enforces;
  }

  start(injected: readonly string[], options: StartOptions | undefined): MaybePromise<this> {
    if (options?.reopen) return this;
    const { state, view } = this.run;
    const { provider, model, messages, tools } = this.#request;
    const instructions = withContext(this.#request.instructions, injected);
    if (injected.length > 0) this.changes = { instructions };
    const fields = { provider, model, instructions, messages: lazy(messages), tools: lazy(tools) };
    const step = this.step(
      view.plan("llm_start", this.agent, model),
      this.draft("llm_start", options, fields),
      options,
    );
    step.book = (to, { status, round }) => {
      if (status === "ok" && !round?.answer) state.ledger.startModelCall(to, step.draft.time);
    };
    return this.judge(step, (verdict) => this.#started(verdict, options));
  }

  firstToken(): void {
    this.#firstTokenMs ??= this.elapsed();
  }

  end(reply: RawReply, timing?: Timing): MaybePromise<Ended> {
    // A reply that comes after the span was cut short has passed no hook.
    return andThen(this.#end(this.answer ? "answered" : "ok", reply, { time: timing?.time }), (ended) => {
      if (this.#failed) throw this.run.stopped?.reason ?? new DOMException("Cut short.", "AbortError");
      return ended;
    });
  }

  fail(ending: Ending & { reply?: RawReply }): MaybePromise<void> {
    if (this.ended) return this.#ending instanceof Promise ? this.#ending.then(ignore, ignore) : undefined;
    this.#failed = true;
    const status = ending.status ?? (this.run.stopped ? "aborted" : "error");
    // What had arrived of a held reply has not been judged, so it is not recorded either.
    const reply = this.held ? { ...ending.reply, text: "", toolCalls: [] } : (ending.reply ?? {});
    return andThen(this.#end(status, reply, ending), ignore);
  }

  protected endWith(outer: Ending): MaybePromise<unknown> {
    return this.fail(cutShort(outer));
  }

  #started(verdict: Verdict, options: StartOptions | undefined): MaybePromise<this> {
    const fatal = this.fatal(verdict, "the model call", false);
    if (fatal) {
      return andThen(this.fail({ status: refusedStatus(verdict) }), () => {
        throw fatal.reason;
      });
    }
    const { changes, answer } = verdict.round ?? {};
    this.asked = verdict.asked;
    if (changes) this.changes = { ...this.changes, ...thaw(changes) };
    if (answer) {
      const { text = "", toolCalls = [] } = thaw(answer) as Partial<ModelReply>;
      this.answer = { text, toolCalls, finishReason: toolCalls.length > 0 ? "tool_calls" : "stop" };
    }
    if (!answer) this.run.state.prices.prepare(this.#request.model);
    this.startClock(options);
    return this;
  }

  #end(status: Status, reply: RawReply, ending: Ending): MaybePromise<Ended> {
    if (this.#ending) return this.#ending;
    this.ended = true;
    const end = this.endFields(status, ending);
    const { provider, model } = this.#request;
    const usage = status === "answered" ? undefined : cleanUsage(reply.usage);
    const responseModel = reply.model && reply.model !== model ? reply.model : undefined;
    const given = {
      text: reply.text ?? "",
      toolCalls: reply.toolCalls ?? nothing,
      finishReason: reply.finishReason,
      usage,
    };
    const price = this.run.state.prices.cost({ provider, model, responseModel, usage, time: ending.time });
    this.#ending = andThen(price, (costUsd) => {
      const firstTokenMs = reply.firstTokenMs ?? this.#firstTokenMs;
      const fields = {
        provider,
        model,
        responseModel,
        ...given,
        toolCalls: defer(given.toolCalls),
        costUsd,
        firstTokenMs,
      };
      const replied = status === "ok" || status === "answered";
      const plan = replied || status === "error" ? this.#endPlan : new Plan(this.#endPlan.observers);
      const step = this.step(plan, this.draft("llm_end", ending, { ...fields, ...end }));
      // A call that failed without usage cost nothing that we know of, and must not make a budget fail closed.
      if (status === "ok" || usage) {
        step.book = (to) => this.run.state.ledger.endModelCall(to, { model, usage, costUsd, time: step.draft.time });
      }
      return this.judge(step, (verdict) => {
        this.leave();
        if (!replied) return { ...given, changed: false };
        if (verdict.status !== "ok") throw this.fatal(verdict, "the model's reply", false)?.reason;
        const changes = verdict.round?.changes;
        return { ...given, ...thaw(changes), changed: changes !== undefined };
      });
    });
    return this.#ending;
  }
}

function lazy<T>(value: readonly T[] | (() => readonly T[]) | undefined): unknown {
  return typeof value === "function" ? new Deferred(value) : value ? defer(value) : nothing;
}
