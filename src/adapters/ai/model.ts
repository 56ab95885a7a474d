import { Exchange, type Stage } from "./exchange.js";
import { sumUsage } from "./reply.js";
import type { Fields, Generated, Model, ModelParams } from "./sdk.js";
import { stream } from "./stream.js";

/** How the owner of a call hears of its model calls. */
export interface ModelListener {
  started(params: ModelParams): void;
  /** The SDK may yet try again. */
  failed(error: unknown, attempts: number): Promise<void> | undefined;
}

export function guardModel(stage: Stage, listener: ModelListener): Model {
  const { call, model } = stage;
  const failed = async (error: unknown) => {
    call.failed = { error, attempts: (call.failed?.attempts ?? 0) + 1 };
    await (call.run?.failure ? call.fail(error) : listener.failed(error, call.failed.attempts));
    return call.forCaller(error);
  };
  const attempt = async <T>(params: ModelParams, work: () => Promise<T>) => {
    listener.started(params);
    try {
      return await work();
    } catch (error) {
      throw await failed(error);
    }
  };
  return {
    specificationVersion: model.specificationVersion,
    provider: model.provider,
    modelId: model.modelId,
    supportedUrls: model.supportedUrls,
    doGenerate: (params) => attempt(params, () => generate(stage, params)),
    doStream: (params) => attempt(params, () => stream(stage, params, failed)),
  };
}

async function generate(stage: Stage, params: ModelParams): Promise<Generated> {
  let usage: Fields | undefined;
  for (;;) {
    const exchange = await Exchange.start(stage, params);
    let result = exchange.answer;
    try {
      result ??= await stage.model.doGenerate(exchange.params);
    } catch (error) {
      await exchange.fail(error);
      throw error;
    }
    result = await exchange.end(result);
    usage = sumUsage(usage, result.usage);
    if (!(await exchange.sentBack(result))) return usage === result.usage ? result : { ...result, usage };
  }
}

/** A model's id, resolved as the SDK resolves it. */
export async function resolveModel(model: Model | string): Promise<Model> {
  if (typeof model !== "string") return model;
  const custom = (globalThis as Fields).AI_SDK_DEFAULT_PROVIDER;
  const provider = (custom ?? (await import("ai")).gateway) as { languageModel(id: string): Model };
  return provider.languageModel(model);
}
