import type { Hooks } from "../../core/api.js";
import { HookplaneError } from "../../core/errors.js";
import { Call } from "./call.js";
import { Loop, standIn } from "./loop.js";
import type { Fields, Model, Options, Step } from "./sdk.js";
import { dropDrafts } from "./stream.js";

type Callback = (event: never) => unknown;

/** Options know of a call's end only through the SDK's callbacks. */
export function guardOptions(options: Options, hooks: Hooks): Options {
  const telemetry = (options.telemetry ?? options.experimental_telemetry) as { functionId?: string } | undefined;
  const byPrompt = new WeakMap<object, Call>();
  let { maxRetries = 2 } = options;
  let toolsReplaced = false;
  /** Calls whose `onStart` has shown their tools, and which have yet to begin. */
  let announced = 0;

  const loop = new Loop(options, {
    create() {
      if (toolsReplaced) throw replaced("tools");
      if (announced === 0) throw replaced("onStart");
      announced--;
      // The caller may add a signal later, which shows only at the first model call.
      const call = new Call(hooks, telemetry?.functionId ?? "agent", new AbortController());
      call.follow(options.abortSignal);
      return call;
    },
    started(call, { prompt, abortSignal }) {
      byPrompt.set(prompt, call);
      // With steering, this signal also aborts for an interruption, after which the call goes on.
      if (!options.experimental_steering) call.follow(abortSignal);
    },
    failed(call, error, attempts) {
      // Version 6 has no `onStepError`, so its rule for retries is applied here.
      const retried = (error as Fields | undefined)?.isRetryable === true && attempts <= maxRetries;
      return call.version === 7 || retried ? undefined : call.fail(error);
    },
  });

  return {
    ...options,
    ...loop.guards,
    model: standInFor(options.model),
    experimental_transform: [() => dropDrafts(), ...[options.experimental_transform ?? []].flat()],
    ...before(options, ["onStart", "experimental_onStart"], (event: { tools?: object; maxRetries: number }) => {
      toolsReplaced ||= event.tools !== loop.guards.tools;
      announced++;
      maxRetries = event.maxRetries;
    }),
    ...before(options, ["onStepError"], (event: { promptMessages: object; error: unknown }) => {
      return byPrompt.get(event.promptMessages)?.fail(event.error);
    }),
    ...before(options, ["onEnd", "onFinish"], (event: { steps: Step[] }) => loop.callOf(event.steps)?.finish()),
  };
}

/** Runs ours before the user's, under the name that they chose, else the last, which both versions know. */
function before(options: Options, names: string[], ours: Callback): Fields {
  const name = names.find((it) => options[it] !== undefined) ?? (names.at(-1) as string);
  const theirs = options[name] as Callback | undefined;
  return {
    [name]: async (event: never) => {
      await ours(event);
      return theirs?.(event);
    },
  };
}

/** The real model comes from `prepareStep`, so a call that lost that option cannot reach it. */
function standInFor(model: Model | string): Model {
  const { provider, modelId } = typeof model === "string" ? { provider: "gateway", modelId: model } : model;
  const refuse = () => Promise.reject(replaced("prepareStep"));
  const standing = { specificationVersion: "v3", provider, modelId, supportedUrls: {}, [standIn]: true };
  return { ...standing, doGenerate: refuse, doStream: refuse };
}

function replaced(option: string): HookplaneError {
  return new HookplaneError(
    "invalid_target",
    `The option ${option} was replaced after withHooks, which would leave the call unguarded. Give it to withHooks: withHooks({ ...options, ${option} }, hooks).`,
  );
}
