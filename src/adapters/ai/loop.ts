import { HookplaneError } from "../../core/errors.js";
import type { Call } from "./call.js";
import { approvalIds } from "./input.js";
import { guardModel, type ModelListener, resolveModel } from "./model.js";
import type { Execution, Options, SdkMessage, Step, StepInput, StepSettings } from "./sdk.js";
import { guardTools } from "./tools.js";

/** Who makes calls with a set of options: one run of an agent, or anyone who holds them. */
export interface Owner {
  create(): Call;
  listen(call: Call, step: StepInput): ModelListener;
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
      ...(options.tools && { tools: guardTools(options.tools, (execution) => this.#callOfTool(execution)) }),
      prepareStep: (input) => this.#prepareStep(input),
      stopWhen: ({ steps }) => this.#stopWhen(steps),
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

  #callOfStep({ steps, messages }: StepInput): Call {
    let call = this.#calls.get(steps);
    if (!call) {
      const [approval] = approvalIds(messages);
      call = this.#resumed.get(approval) ?? this.owner.create();
      this.#resumed.delete(approval);
      this.#calls.set(steps, call);
      call.steps = steps;
    }
    this.#calls.set(messages, call);
    return call;
  }

  async #prepareStep(input: StepInput): Promise<StepSettings> {
    const { options } = this;
    const call = this.#callOfStep(input);
    try {
      const agent = await call.begin(input.messages);
      if (agent.run.failure) throw agent.run.failure;
      if (input.steps.length === 0) this.#warn(call);
      const rewritten = call.rewriteInput(input.messages);
      const given = standIn in input.model ? await resolveModel(options.model) : input.model;
      const prepare = options.prepareStep ?? options.experimental_prepareStep;
      const settings = await prepare?.({ ...input, model: given, messages: rewritten ?? input.messages });
      const model = await resolveModel(settings?.model ?? given);
      const messages = settings?.messages ?? rewritten ?? (options.experimental_toolCallers && input.messages);
      return {
        ...settings,
        model: guardModel({ call, agent, model }, this.owner.listen(call, input)),
        messages: Array.isArray(messages) ? this.#mark(messages, call) : undefined,
      };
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
  async #stopWhen(steps: Step[]): Promise<boolean> {
    const call = this.#calls.get(steps);
    const conditions = [this.options.stopWhen ?? (() => true)].flat();
    const met = await Promise.all(conditions.map(async (condition) => condition({ steps }))).catch((error) => {
      return call ? call.throw(error) : Promise.reject(error);
    });
    if (!call) return met.includes(true);
    call.limitReached ||= met.includes(true);
    if (!call.limitReached || call.run?.failure) return false;
    return !(await call.sentBack(steps.at(-1)?.text ?? "").catch(() => true));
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
