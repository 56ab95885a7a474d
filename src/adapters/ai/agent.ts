import type { Hooks } from "../../core/api.js";
import { derive } from "../shared/derive.js";
import { Call } from "./call.js";
import { Loop } from "./loop.js";
import type { ModelListener } from "./model.js";
import { whenAbandoned } from "./readers.js";
import type { Fields, Options } from "./sdk.js";
import { dropDrafts } from "./stream.js";

type Params = Partial<Options>;

export interface Agent {
  readonly id?: string;
  readonly settings: Fields & {
    prepareCall?(options: Options): Options | undefined | PromiseLike<Options | undefined>;
  };
  generate(params: Params): Promise<unknown>;
  stream(params: Params): Promise<object>;
}

export function guardAgent(agent: Agent, hooks: Hooks): Agent {
  const newCall = (params: Params) => {
    const call = new Call(hooks, agent.id ?? "agent");
    call.follow(params.abortSignal);
    return call;
  };
  return derive(agent, {
    async generate(params) {
      const call = newCall(params);
      const result = await agent.generate
        .call(agentFor(call, agent, params), params)
        .catch((error) => call.throw(error));
      await call.finish();
      if (call.run?.failure) throw call.run.failure;
      return result;
    },
    async stream(params) {
      const call = newCall(params);
      const transform = () =>
        dropDrafts({
          error: (error) => {
            call.failed = { error, attempts: 0 };
          },
          close: () => call.finish(),
        });
      const result = await agent.stream
        .call(agentFor(call, agent, params), {
          ...params,
          abortSignal: call.controller.signal,
          experimental_transform: [transform, ...[params.experimental_transform ?? []].flat()],
        })
        .catch((error) => call.throw(error));
      return whenAbandoned(result, (error) => (error ? void call.fail(error.cause) : call.abort()));
    },
  });
}

/** The agent for one call. The guards go on after its own `prepareCall`, which may swap the model or the tools. */
function agentFor(call: Call, agent: Agent, params: Params): Agent {
  const { settings } = agent;
  const listener: ModelListener = {
    // With steering, this signal also aborts for an interruption, after which the call goes on.
    started: ({ abortSignal }) => call.follow(params.experimental_steering ? undefined : abortSignal),
    failed: () => undefined,
  };
  const prepareCall = async (given: Options) => {
    const options = (await settings.prepareCall?.(given)) ?? given;
    return { ...options, ...new Loop(options, { create: () => call, listen: () => listener }).guards };
  };
  return derive(agent, { settings: { ...settings, prepareCall } });
}
