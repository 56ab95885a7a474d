import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import type { Callbacks } from "@langchain/core/callbacks/manager";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { BaseLLM } from "@langchain/core/language_models/llms";
import type { RunnableConfig } from "@langchain/core/runnables";
import { handlersOf, withCallbacks, withHandler } from "./callbacks.js";
import { currentScope } from "./scope.js";
import { watch } from "./watch.js";

/** Does nothing but mark a guarded model's call, which the watch must not count a second time. */
class Judged extends BaseCallbackHandler {
  name = "hookplane-judged";
  override awaitHandlers = true;
  override ignoreLLM = true;
}

const judged = new Judged();

export function asJudged(callbacks: Callbacks | undefined): Callbacks | undefined {
  return callbacks && withHandler(callbacks, judged);
}

type Start = (this: unknown, input: unknown, options?: RunnableConfig, ...rest: unknown[]) => unknown;

let watching = false;

/**
 * The callbacks that a caller gives a model replace the ambient ones, and the watch with them. So
 * inside a guarded graph it is put back. Elsewhere this calls straight through.
 */
export function watchModelCalls(): void {
  if (watching) return;
  watching = true;
  for (const { prototype } of [BaseChatModel, BaseLLM]) {
    const methods = prototype as unknown as Record<"generate" | "_streamIterator", Start>;
    for (const name of ["generate", "_streamIterator"] as const) {
      const inherited = methods[name];
      methods[name] = function (input, options, ...rest) {
        return inherited.call(this, input, watched(options), ...rest);
      };
    }
  }
}

function watched(options: RunnableConfig | undefined): RunnableConfig | undefined {
  const own = options?.callbacks;
  if (!own || !currentScope() || handlersOf(own).some((it) => it === watch || it === judged)) return options;
  return withCallbacks(options, withHandler(own, watch));
}
