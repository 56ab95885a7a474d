import { AsyncLocalStorage } from "node:async_hooks";
import { type Event, getFunctionResponses, isFinalResponse, isLlmAgent } from "@google/adk";
import type { Hooks } from "../../core/api.js";
import { enter } from "../../core/enter.js";
import { combineHooks } from "../../core/hooks.js";
import type { Ending } from "../../core/span-api.js";
import { type Content, toContent, toInput } from "./content.js";
import { stepping } from "./override.js";
import { endScope, Outcome, type Turn } from "./scope.js";

type Events = AsyncGenerator<Event, void, undefined>;

export const framework = "adk";

/** A run from the side of the application, which reads its events. */
export abstract class TurnDriver {
  protected turn?: Turn;
  /** ADK stops only for its signal: it turns errors into events and goes on. */
  protected readonly controller = new AbortController();
  #outcome = new Outcome();
  /** The reader has had the answer, so to stop reading now is no abort. */
  #answered = false;

  constructor(
    private readonly hooks: readonly Hooks[],
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** Runs the agent: at first without a message, then with each one from the stop gate. */
  protected abstract attempt(message?: Content): AsyncIterable<Event>;
  /** Whether events are already in the session when they arrive, so that a draft can be kept from the reader. */
  protected abstract readonly canHold: boolean;

  events(): Events {
    const events = stepping(this.#drive(), AsyncLocalStorage.snapshot());
    const leave = events.return.bind(events);
    return Object.assign(events, {
      return: () => {
        if (!this.#answered) this.controller.abort();
        return leave();
      },
    });
  }

  protected async enter(agent: string, message: Content | undefined, conversationId: string): Promise<Turn> {
    const resumeKey = getFunctionResponses({ content: message } as Event)[0]?.id;
    const { hooks, controller } = this;
    const input = toInput(message);
    const run = await enter(hooks.reduce(combineHooks), {
      framework,
      agent,
      input,
      conversationId,
      resumeKey,
      signal: controller.signal,
    });
    run.signal.addEventListener("abort", () => controller.abort(run.signal.reason), { once: true });
    this.turn = { hooks, run };
    return this.turn;
  }

  async *#drive(): Events {
    const abort = () => this.controller.abort(this.signal?.reason);
    if (this.signal?.aborted) abort();
    this.signal?.addEventListener("abort", abort, { once: true });
    try {
      const accepted = yield* this.#attempts();
      await this.#end();
      this.#answered = true;
      yield* accepted;
    } catch (thrown) {
      const error = this.turn?.run.failure ?? thrown;
      await this.#end({ error });
      // Like ADK itself, which ends an aborted run without an error.
      if (this.turn?.run.failure || !this.signal?.aborted) throw error;
    } finally {
      this.signal?.removeEventListener("abort", abort);
      if (this.#answered && !this.turn?.run.ended) await this.#stop();
      await this.#end();
    }
  }

  /** Gives the events that were held back for the stop gate. */
  async *#attempts(): AsyncGenerator<Event, Event[], undefined> {
    let message: Content | undefined;
    let held: Event[] = [];
    do {
      this.#outcome = new Outcome();
      held = held.filter((event) => !event.content);
      for await (const event of this.attempt(message)) {
        this.#outcome.read(event);
        if (event.content || event.errorCode) yield* held.splice(0);
        const gated = this.turn?.top?.span.gated ?? false;
        this.#answered = !gated && this.#isAnswer(event);
        if (gated && this.canHold && (held.length > 0 || isDraft(event))) held.push(event);
        else yield event;
      }
      this.#answered = false;
      if (this.turn?.run.failure) throw this.turn.run.failure;
      message = await this.#stop();
    } while (message);
    return this.controller.signal.aborted ? [] : held;
  }

  #isAnswer(event: Event): boolean {
    const agent = this.turn?.top?.agent;
    // In a stream, the text before a tool call looks final too, but has no finish reason.
    const finished = event.finishReason !== undefined || this.#outcome.waiting.size > 0;
    return isLlmAgent(agent) && event.author === agent.name && isFinalResponse(event) && finished;
  }

  async #stop(): Promise<Content | undefined> {
    if (!this.turn?.top) return undefined;
    const ending = this.#outcome.ending(this.turn.run);
    const again = "output" in ending ? await this.turn.top.span.stop({ output: ending.output }) : undefined;
    return again && toContent("user", again.message);
  }

  async #end(given?: Ending): Promise<void> {
    if (!this.turn || this.turn.run.ended) return;
    const { run, top } = this.turn;
    const ending = given ?? this.#outcome.ending(run);
    if (top) await endScope(top, ending);
    await run.end({ ...ending, resumeKeys: [...this.#outcome.waiting] });
  }
}

function isDraft(event: Event): boolean {
  const answers = event.content !== undefined && isFinalResponse(event);
  return answers && !event.longRunningToolIds?.length && getFunctionResponses(event).length === 0;
}
