import type { MaybePromise } from "../../core/events.js";
import type { AgentSpan } from "../../core/span-api.js";
import type { Call } from "./call.js";
import { Exchange, type Stage } from "./exchange.js";
import { sumUsage } from "./reply.js";
import type { Fields, Generated, Model, ModelParams, Streamed } from "./sdk.js";
import { stream } from "./stream.js";

/** How the owner of a call hears of its model calls. */
export interface ModelListener {
  started(call: Call, params: ModelParams): void;
  /** The SDK may yet try again. */
  failed(call: Call, error: unknown, attempts: number): Promise<void> | undefined;
}

export class GuardedModel implements Model, Stage {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  readonly supportedUrls: unknown;

  constructor(
    readonly call: Call,
    readonly agent: AgentSpan,
    readonly model: Model,
    private readonly listener: ModelListener,
  ) {
    this.specificationVersion = model.specificationVersion;
    this.provider = model.provider;
    this.modelId = model.modelId;
    this.supportedUrls = model.supportedUrls;
  }

  /** Gives the SDK one reply, after as many as the stop gate asks for. */
  async doGenerate(params: ModelParams): Promise<Generated> {
    this.listener.started(this.call, params);
    let exchange: Exchange | undefined;
    let usage: Fields | undefined;
    try {
      for (;;) {
        // Most of these steps wait for nothing, and each needless `await` costs as much as ten guards.
        const started = Exchange.start(this, params);
        exchange = started instanceof Promise ? await started : started;
        const ended = exchange.end(exchange.answer ?? (await this.model.doGenerate(exchange.params)));
        const result = ended instanceof Promise ? await ended : ended;
        usage = sumUsage(usage, result.usage);
        const again = exchange.sentBack(result);
        if (!again || !(await again)) return usage === result.usage ? result : { ...result, usage };
      }
    } catch (error) {
      await exchange?.fail(error);
      throw await this.#failed(error);
    }
  }

  async doStream(params: ModelParams): Promise<Streamed> {
    this.listener.started(this.call, params);
    try {
      return await stream(this, params, (error) => this.#failed(error));
    } catch (error) {
      throw await this.#failed(error);
    }
  }

  async #failed(error: unknown): Promise<unknown> {
    const { call } = this;
    call.failed = { error, attempts: (call.failed?.attempts ?? 0) + 1 };
    await (call.run?.failure ? call.fail(error) : this.listener.failed(call, error, call.failed.attempts));
    return call.forCaller(error);
  }
}

/** A model's id, resolved as the SDK resolves it. */
export function resolveModel(model: Model | string): MaybePromise<Model> {
  if (typeof model !== "string") return model;
  type Provider = { languageModel(id: string): Model };
  const custom = (globalThis as Fields).AI_SDK_DEFAULT_PROVIDER as Provider | undefined;
  return (
    custom?.languageModel(model) ??
    import("ai").then(({ gateway }) => (gateway as unknown as Provider).languageModel(model))
  );
}
