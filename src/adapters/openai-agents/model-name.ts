import {
  getCurrentSpan,
  type Model,
  type ModelRequest,
  NoopTrace,
  OpenAIChatCompletionsModel,
  OpenAIResponsesModel,
  withTrace,
} from "@openai/agents";

const names = new WeakMap<Model, Promise<string>>();

export function providerOf(model: Model): string | undefined {
  return model instanceof OpenAIResponsesModel || model instanceof OpenAIChatCompletionsModel ? "openai" : undefined;
}

/** The name of a model that was given as an object. The SDK's `Model` has no field for it. */
export function nameOf(model: Model): Promise<string> {
  let name = names.get(model);
  if (!name) {
    name = findName(model);
    names.set(model, name);
  }
  return name;
}

async function findName(model: Model): Promise<string> {
  const fields = model as { _model?: unknown; model?: unknown; modelId?: unknown; name?: unknown };
  const known = [fields._model, fields.model, fields.modelId, fields.name].find((value) => typeof value === "string");
  const name = known ?? (model instanceof OpenAIChatCompletionsModel ? await tracedName(model) : undefined);
  return typeof name === "string" ? name : model.constructor.name;
}

/**
 * This class keeps its name private, but writes it on its trace span before it reads the settings.
 * So it gets a request that stops there, under a trace that goes nowhere. Nothing is sent.
 */
async function tracedName(model: OpenAIChatCompletionsModel): Promise<unknown> {
  let name: unknown;
  const modelSettings = {
    get temperature(): never {
      name = (getCurrentSpan()?.spanData as { model?: string } | undefined)?.model;
      throw new Error("The name is all that was wanted.");
    },
  };
  const request = { input: [], tools: [], handoffs: [], modelSettings, signal: AbortSignal.abort() };
  const ask = () => OpenAIChatCompletionsModel.prototype.getResponse.call(model, request as unknown as ModelRequest);
  await withTrace(new NoopTrace(), ask).catch(() => {});
  return name;
}
