import { HookplaneError } from "../../core/errors.js";
import type { Call } from "./call.js";
import { approvalIds } from "./input.js";
import { GuardedModel, type ModelListener, resolveModel } from "./model.js";
import type { Execution, Options, SdkMessage, Step, StepInput, StepSettings } from "./sdk.js";
import { guardTools } from "./tools.js";

/** Who makes calls with a set of options: one run of an agent, or anyone who holds them. */
export interface Owner extends ModelListener {
  create(): Call;
}

/**
 * Guards the SDK's loop through three options. Options can serve many calls at once, which are told
 * apart by the arrays that the SDK makes for each: its steps, and each step's messages.
 */
export class Loop {
  readonly guards: Pick<Options, "tools" | "prepareStep" | "stopWhen">;
  readonly #calls = new WeakMap<object, Call>();
  /** Calls that began with an approved tool and have yet to take a step, by their approval. */
  readonly #resumed = new Map<string | undefined, Call>();

  constructor(
    private readonly options: Options,
    private readonly owner: Owner,
  ) {
    this.guards = {
      prepareStep: (input) => this.#prepareStep(input),
      stopWhen: (state) => this.#stopWhen(state),
      tools: options.tools && guardTools(options.tools, (execution) => this.#callOfTool(execution)),
    };
  }

  callOf(steps: Step[]): Call | undefined {
    return this.#calls.get(steps);
  }

  #callOfTool({ messages = [] }: Execution): Call {
    const marked = this.#calls.has(messages) ? messages : messages.findLast((message) => this.#calls.has(message));
    if (marked) return this.#calls.get(marked) as Call;
    const [approval] = approvalIds(messages);
    if (approval === undefined) {
      throw new HookplaneError(
        "invalid_target",
        "This tool belongs to options that withHooks returned, but ran outside their call. Pass all of those options to generateText or streamText.",
      );
    }
    const call = this.#resumed.get(approval) ?? this.owner.create();
    this.#resumed.set(approval, call);
    return call;
  }

  #callOfStep({ steps, messages, initialMessages }: StepInput): Call {
    let call = this.#calls.get(steps);
    if (!call) {
      const [approval] = approvalIds(messages);
      call = this.#resumed.get(approval) ?? this.owner.create();
      this.#resumed.delete(approval);
      this.#calls.set(steps, call);
      call.steps = steps;
      call.version = initialMessages ? 7 : 6;
    }
    this.#calls.set(messages, call);
    return call;
  }

  async #prepareStep(input: StepInput): Promise<StepSettings> {
    const { options, owner } = this;
    const call = this.#callOfStep(input);
    try {
      const agent = call.agent ?? (await call.begin(input.messages));
      if (agent.run.failure) throw agent.run.failure;
      if (input.steps.length === 0) this.#warn(call);
      const rewritten = call.rewriteInput(input.messages);
      const given = standIn in input.model ? await resolveModel(options.model) : input.model;
      const prepare = options.prepareStep ?? options.experimental_prepareStep;
      const initialMessages = input.initialMessages && call.rewriteInput(input.initialMessages);
      const shown = {
        model: given,
        messages: rewritten ?? input.messages,
        ...(initialMessages && { initialMessages }),
      };
      const settings = prepare && (await prepare({ ...input, ...shown }));
      const model = new GuardedModel(call, agent, settings?.model ? await resolveModel(settings.model) : given, owner);
      const messages = settings?.messages ?? rewritten ?? (options.experimental_toolCallers && input.messages);
      if (Array.isArray(messages)) return { ...settings, model, messages: this.#mark(messages, call) };
      return settings ? { ...settings, model } : { model };
    } catch (error) {
      return call.throw(error);
    }
  }

  /** Version 7 gives tools a copy of these messages, so the last one is made this call's own. */
  #mark(messages: SdkMessage[], call: Call): SdkMessage[] {
    if (messages.length === 0) return messages;
    const own = { ...messages.at(-1) } as SdkMessage;
    this.#calls.set(own, call);
    return messages.with(-1, own);
  }

  /** Never throws for a hook: the next step does, where a stream reports errors. */
  async #stopWhen(state: { steps: Step[] }): Promise<boolean> {
    const { stopWhen = () => true } = this.options;
    const call = this.#calls.get(state.steps);
    let met: boolean;
    try {
      met = Array.isArray(stopWhen)
        ? (await Promise.all(stopWhen.map((one) => one(state)))).includes(true)
        : await stopWhen(state);
    } catch (error) {
      await call?.fail(error);
      throw error;
    }
    if (!call) return met;
    call.limitReached ||= met;
    if (!call.limitReached || call.run?.failure) return false;
    return !(await call.sentBack(state.steps.at(-1)?.text ?? "").catch(() => true));
  }

  #warn({ run }: Call): void {
    for (const [tool, { execute, type }] of Object.entries(this.options.tools ?? {})) {
      if (execute) continue;
      const why =
        type === "provider"
          ? "the provider runs that tool itself"
          : "it has no execute function, so your own code runs it";
      for (const event of ["tool_start", "tool_end"]) run?.cannotEnforce({ event, tool, why });
    }
  }
}

/** Marks the model that options show in place of the real one. */
export const standIn = Symbol("hookplane.stand-in");
