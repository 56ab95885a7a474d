import type { Hooks, RawReply, ToolOutcome } from "../../core/api.js";
import { andThen } from "../../core/async.js";
import { enter } from "../../core/enter.js";
import { HookplaneError } from "../../core/errors.js";
import type { MaybePromise, Message, ToolDefinition } from "../../core/events.js";
import type { AgentSpan, Ending, LlmSpan, RunSpan, ToolSpan } from "../../core/span-api.js";
import { changedMessages, markOrigin, Slots } from "./conversation.js";
import { Lanes } from "./lanes.js";
import { errorFromWire, type Fields, type Handlers, type Op } from "./messages.js";
import { type Entry, type RemoteRun, SpanTable } from "./span-table.js";
import { waitRules } from "./wait-rules.js";

type SpanOp = Extract<Op, `${"run" | "agent" | "llm" | "tool"}.${string}` | "handoff" | "stop" | "abandon">;

/** Drives the runner for a client. A result with nothing in it means "go on". */
export class RemoteSpans {
  readonly slots = new Slots();
  readonly #table = new SpanTable();
  readonly #lanes = new Lanes();
  readonly #ending = new Set<Promise<void>>();

  constructor(private readonly hooks: Hooks) {}

  readonly handlers: Handlers<SpanOp> = {
    "run.start": (fields, waits) =>
      fields.parent ? this.#join(fields, fields.parent, waits) : this.#begin(fields, waits),
    "run.fail": ({ span, message }, waits) => this.#on(span, "run", waits, (run) => void run.fail(message)),
    "run.cannotEnforce": ({ span, ...what }, waits) => this.#on(span, "run", waits, (run) => run.cannotEnforce(what)),
    "run.end": (fields, waits) =>
      this.#end(fields.span, "run", waits, (run) => {
        const ended = this.#endRun(run, { ...toEnding(fields), resumeKeys: fields.resumeKeys });
        return waits || !run.root ? ended : undefined;
      }),

    "agent.start": ({ span, parent, agent, input, time }, waits) =>
      this.#start(span, "agent", parent, ["run", "agent", "tool"], waits, {
        open: (outer) => outer.startAgent({ agent, input }, { spanId: span, time }),
        result: ({ answer, injected }, run) =>
          (answer || injected.length > 0) && {
            answer,
            waitFor: injected.length > 0 ? watchModelCalls(run) : undefined,
          },
      }),
    "agent.end": (fields, waits) => this.#end(fields.span, "agent", waits, (agent) => agent.end(toEnding(fields))),

    "llm.start": ({ span, parent, time, provider, model, instructions, ...lists }, waits) => {
      const messages = this.slots.resolve(lists.messages as Delta<Message>, markOrigin);
      const tools = this.slots.resolve(lists.tools as Delta<ToolDefinition>);
      return this.#start(span, "llm", parent, ["agent"], waits, {
        open: (agent) => agent.startLlm({ provider, model, instructions, messages, tools }, { spanId: span, time }),
        result: ({ answer, changes }) => (answer || changes) && { answer, changes: requestChanges(changes, messages) },
      });
    },
    "llm.end": ({ span, reply, time }, waits) =>
      this.#end(span, "llm", waits, (llm) =>
        andThen(llm.end(toReply(reply), { time }), ({ changed, text, toolCalls }) =>
          changed ? { changes: { text, toolCalls } } : undefined,
        ),
      ),
    "llm.fail": (fields, waits) =>
      this.#end(fields.span, "llm", waits, (llm) =>
        llm.fail({ ...toEnding(fields), reply: fields.reply && toReply(fields.reply) }),
      ),

    "tool.start": ({ span, parent, time, tool, callId, args }, waits) =>
      this.#start(span, "tool", parent, ["agent"], waits, {
        open: (agent) => agent.startTool({ tool, callId, args }, { spanId: span, time }),
        result: ({ outcome, argsChanged, args }) =>
          outcome ? { outcome: toOutcome(outcome) } : argsChanged && { changes: { args } },
      }),
    "tool.end": (fields, waits) =>
      this.#end(fields.span, "tool", waits, (tool) =>
        andThen(tool.end({ ...toEnding(fields), result: fields.result }), (outcome) =>
          outcome.changed ? { outcome: toOutcome(outcome) } : undefined,
        ),
      ),
    "tool.hosted": ({ span, tool, callId, args, result }, waits) =>
      this.#on(span, "agent", waits, (agent) => agent.hostedTool({ tool, callId, args, result })),

    handoff: ({ span, to, time }, waits) => this.#on(span, "agent", waits, (agent) => agent.handoff({ to }, { time })),
    stop: ({ span, output, time }, waits) =>
      this.#on(span, "agent", waits, (agent) => agent.stop({ output }, { time })),

    abandon: ({ span }) => {
      const entry = this.#table.find(span);
      return entry && this.#lanes.run(entry.run.lane, false, () => this.#abandon(entry, "aborted"));
    },
  };

  /** Waits until all that has arrived is with the engine. */
  async settle(): Promise<void> {
    await this.#lanes.drain();
    await Promise.all(this.#ending);
  }

  /** The client has gone, so nobody knows how its open runs went. */
  async close(): Promise<void> {
    await this.#lanes.drain();
    await Promise.all(this.#table.roots().map((entry) => this.#abandon(entry, "unknown")));
    await this.settle();
  }

  async #begin(fields: Fields<"run.start">, waits: boolean) {
    if (!waits) throw new HookplaneError("invalid_input", "Send run.start with wait: true, to learn what else waits.");
    const { span, time, parent: _, ...options } = fields;
    const lane = options.sessionId ?? options.conversationId ?? span;
    const run: RemoteRun = { id: span, lane, abort: new AbortController(), waitFor: [] };
    const entry = this.#table.add(span, "run", run);
    const started = await this.#lanes.run(lane, true, () => {
      // In the same tick as the start, so that these are the hooks that the run gets.
      run.waitFor = waitRules(this.hooks);
      return this.#fill(entry, () => enter(this.hooks, { ...options, time, spanId: span, signal: run.abort.signal }));
    });
    run.lane = started.sessionId;
    const { sessionId, tags, input, inputChanged, injected } = started;
    const waitFor = injected.length > 0 ? watchModelCalls(run) : run.waitFor;
    return { sessionId, tags, waitFor, changes: inputChanged ? { input: input ?? null } : undefined };
  }

  #join({ span, time, framework, agent, input }: Fields<"run.start">, parent: string, waits: boolean) {
    return this.#start(span, "run", parent, ["run", "agent", "tool"], waits, {
      open: (outer) => outer.within(() => enter(this.hooks, { framework, agent, input, time })),
      result: () => undefined,
    });
  }

  #start<K extends Kind, P extends Kind>(
    id: string,
    kind: K,
    parentId: string,
    parentKinds: readonly P[],
    waits: boolean,
    steps: {
      open(parent: Kinds[P]): MaybePromise<Kinds[K]>;
      result(span: Kinds[K], run: RemoteRun): object | false | undefined;
    },
  ) {
    const parent = this.#table.get(parentId, parentKinds);
    const entry = this.#table.add(id, kind, parent.run);
    return this.#lanes.run(entry.run.lane, waits, () =>
      andThen(
        this.#fill(entry, () => steps.open(opened<P>(parent))),
        (span) => {
          const result = steps.result(span, entry.run) || undefined;
          if (result && !waits) throw span.run.fail(`The client did not wait for the decision on a ${kind} start.`);
          return result;
        },
      ),
    );
  }

  /** Gives the entry its span. One that did not start, or ended as it started, leaves the table. */
  #fill<S extends Kinds[Kind]>(entry: Entry, open: () => MaybePromise<S>): MaybePromise<S> {
    const keep = (span: S) => {
      entry.span = span;
      if (span.ended) this.#table.remove(entry);
      else if (entry.abandoned) void this.#abandon(entry, entry.abandoned);
      return span;
    };
    const drop = (error: unknown): never => {
      this.#table.remove(entry);
      throw error;
    };
    try {
      const span = open();
      return span instanceof Promise ? span.then(keep, drop) : keep(span);
    } catch (error) {
      return drop(error);
    }
  }

  #on<K extends Kind>(id: string, kind: K, waits: boolean, job: (span: Kinds[K]) => unknown) {
    const entry = this.#table.get(id, [kind]);
    return this.#lanes.run(entry.run.lane, waits, () => job(opened<K>(entry)));
  }

  /** A span may have been ended with its parent. That matters only to a client that waits for a decision. */
  #end<K extends Kind>(id: string, kind: K, waits: boolean, job: (span: Kinds[K]) => unknown) {
    if (!waits && !this.#table.find(id)) return undefined;
    const entry = this.#table.get(id, [kind]);
    this.#table.remove(entry);
    return this.#lanes.run(entry.run.lane, waits, () => {
      if (entry.span || waits) return job(opened<K>(entry));
      return this.#abandon(entry, "aborted");
    });
  }

  #endRun(span: RunSpan, ending: Parameters<RunSpan["end"]>[0]): Promise<void> {
    const ended = span.end(ending).finally(() => this.#ending.delete(ended));
    this.#ending.add(ended);
    return ended;
  }

  async #abandon(entry: Entry, status: "aborted" | "unknown"): Promise<void> {
    const { span, kind, run } = entry;
    entry.abandoned = status;
    if (!span) return entry.id === run.id ? run.abort.abort() : undefined;
    this.#table.remove(entry);
    if (kind === "run") return this.#endRun(span as RunSpan, { status });
    try {
      await (kind === "llm" ? (span as LlmSpan).fail({ status }) : (span as AgentSpan | ToolSpan).end({ status }));
    } catch {
      // The run's own end reports why it failed.
    }
  }
}

type Kinds = { run: RunSpan; agent: AgentSpan; llm: LlmSpan; tool: ToolSpan };
type Kind = keyof Kinds;
type Delta<T> = { slot: number; keep: number; add: T[] } | undefined;

function opened<K extends Kind>({ id, span }: Entry): Kinds[K] {
  if (span) return span as Kinds[K];
  throw new HookplaneError("invalid_input", `The span ${id} has not started. Wait for the answer to its start.`);
}

/** Injected context reaches the model through `llm.start`, so from now on that must wait. */
function watchModelCalls(run: RemoteRun) {
  run.waitFor = [...run.waitFor.filter(({ event }) => event !== "llm_start"), { event: "llm_start" }];
  return run.waitFor;
}

function requestChanges(changes: LlmSpan["changes"], given: readonly Message[]) {
  if (!changes) return undefined;
  const instructions = "instructions" in changes ? (changes.instructions ?? null) : undefined;
  return { instructions, tools: changes.tools, messages: changes.messages && changedMessages(changes.messages, given) };
}

function toEnding({ time, status, error, output }: Omit<Fields<"agent.end">, "span">): Ending {
  return { time, status, output, ...(error && { error: errorFromWire(error) }) };
}

function toReply({ toolCalls, ...reply }: Fields<"llm.end">["reply"]): RawReply {
  return {
    ...reply,
    toolCalls: toolCalls?.map(({ callId = crypto.randomUUID(), tool, args }) => ({ callId, tool, args })),
  };
}

function toOutcome({ status, result, reason, approvalId }: ToolOutcome) {
  return { status, result, reason, approvalId };
}
