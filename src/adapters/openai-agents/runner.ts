import { isDeepStrictEqual } from "node:util";
import {
  type AgentInputItem,
  type NonStreamRunOptions,
  Runner,
  RunResult,
  RunState,
  StreamedRunResult,
  type StreamRunOptions,
} from "@openai/agents";
import type { Hooks } from "../../core/api.js";
import { enter } from "../../core/enter.js";
import { combineHooks } from "../../core/hooks.js";
import { define, instrument, ownHooks } from "./agent.js";
import { runnerHasNoHooks } from "./agent-tool.js";
import { hookConfig } from "./model.js";
import { currentToolBody } from "./nested.js";
import { type AnyAgent, currentScope, framework, Scope } from "./scope.js";
import { endAfter } from "./streamed.js";
import { guardTool } from "./tools.js";

type State = RunState<unknown, AnyAgent>;
type Input = string | AgentInputItem[] | State;
type Options = NonStreamRunOptions<unknown, AnyAgent> | StreamRunOptions<unknown, AnyAgent>;
type Result = RunResult<unknown, AnyAgent> | StreamedRunResult<unknown, AnyAgent>;
type RunBare = (agent: AnyAgent, input: Input, options?: Options) => Promise<Result>;

/** A twin of the runner, with its class, settings and listeners. A proxy could not reach its private methods. */
export function wrapRunner(bare: Runner, hooks: Hooks): Runner {
  const twin: Runner = Object.setPrototypeOf(new Runner(), Object.getPrototypeOf(bare));
  Object.assign(twin, bare);
  const runBare = bare.run.bind(twin) as RunBare;
  const run: RunBare = (agent, input, options) => runUnderHooks(runBare, twin, hooks, agent, input, options);
  define(twin, { run } as Partial<Runner>);
  return twin;
}

/**
 * `asTool` and the bare `run()` make runners that nobody can wrap. So any runner that starts inside
 * a guarded tool call, or in a callback of a guarded loop, joins that run. Everywhere else this
 * calls straight through.
 */
export function guardNestedRunners(): void {
  const inherited = Runner.prototype.run as RunBare;
  function run(this: Runner, ...[agent, input, options]: Parameters<RunBare>): Promise<Result> {
    const [body, scope] = [currentToolBody(), currentScope()];
    if (scope?.belongsTo(this, agent)) {
      // It need not be the twin: a `run` that was bound leads back to the bare runner.
      Object.assign(this, { config: hookConfig(this.config) });
      return inherited.call(this, agent, input, options);
    }
    const hooks = (body ?? scope)?.hooks;
    if (!hooks) {
      // A resumed run starts its approved calls before it asks the agent for anything.
      const first = input instanceof RunState ? input.currentAgent : agent;
      return ownHooks.has(first)
        ? Promise.reject(runnerHasNoHooks(first))
        : inherited.call(this, agent, input, options);
    }
    const start = () => runUnderHooks(inherited.bind(this), this, hooks, agent, input, options);
    if (!body) return (scope as Scope).aside(start);
    return start().then((result) => {
      body.result = result;
      return result;
    });
  }
  define(Runner.prototype, { run } as Partial<Runner>);
}

async function runUnderHooks(
  runBare: RunBare,
  runner: Runner,
  given: Hooks,
  agent: AnyAgent,
  input: Input,
  options: Options | undefined,
): Promise<Result> {
  // For each run, since a model may have been set since the last.
  const { config } = Object.assign(runner, { config: hookConfig(runner.config) });
  const paused = input instanceof RunState ? new RunResult(input) : undefined;
  const first = paused?.lastAgent ?? agent;
  const hooks = combineHooks(given, ownHooks.get(agent) ?? ownHooks.get(first) ?? given);
  const reader = options?.stream ? new AbortController() : undefined;
  const run = await enter(hooks, {
    framework,
    agent: first.name,
    input: paused ? paused.input : input,
    signal: reader ? AbortSignal.any([reader.signal, ...(options?.signal ? [options.signal] : [])]) : options?.signal,
    conversationId: options?.conversationId ?? (await options?.session?.getSessionId()) ?? config.groupId,
    resumeKey: paused && resumeKeys(paused)[0],
  });
  const scope = new Scope(run, hooks, agent, runner);
  let result: Result;
  try {
    instrument(first);
    await scope.agentSpan(first, run.input);
    if (paused) resume(scope, paused);
    result = await run.within(() => runBare(agent, paused ? input : (run.input as Input), options));
  } catch (error) {
    return fail(scope, error);
  }
  if (!(result instanceof StreamedRunResult)) return finish(scope, result);
  const streamed = result;
  const ended = streamed.completed.then<unknown>(
    () => (streamed.cancelled ? scope.end({ status: "aborted" }) : finish(scope, streamed)),
    (error) => fail(scope, error),
  );
  return endAfter(streamed, ended, () => reader?.abort());
}

/** The SDK wraps what a tool throws, so a hook's reason for ending the run comes first. */
async function fail(scope: Scope, thrown: unknown): Promise<never> {
  const error = scope.run.failure ?? thrown;
  await scope.end({ error });
  throw error;
}

async function finish(scope: Scope, result: Result): Promise<Result> {
  const { run } = scope;
  try {
    if (run.failure) throw run.failure;
    if (result.interruptions.length > 0) {
      await scope.end({ status: "paused", resumeKeys: resumeKeys(result) });
      return result;
    }
    const output = result.finalOutput;
    // An error handler's output has not met the stop gate, and the loop that could go on is over.
    const message = scope.accepted ? undefined : await scope.stop(output);
    if (message !== undefined) throw run.fail(`The agent cannot be sent back after an error handler. ${message}`);
    await scope.end({ output });
    return result;
  } catch (error) {
    return fail(scope, error);
  }
}

/** The SDK's saved state has no room for a run's id, so the calls that it waits for stand in. */
function resumeKeys({ interruptions, lastResponseId }: Result): string[] {
  return interruptions.map(({ rawItem }) => `${lastResponseId} ${"callId" in rawItem ? rawItem.callId : rawItem.id}`);
}

/** A saved state holds the tools of its waiting calls, which were looked up before this run began. */
function resume(scope: Scope, { state, input }: RunResult<unknown, AnyAgent>): void {
  const { run } = scope;
  if (!("_lastProcessedResponse" in state)) {
    throw run.fail("This version of @openai/agents hides the calls of a paused run. Install version 0.20.");
  }
  const agent = state.currentAgent;
  const waiting = state._lastProcessedResponse;
  for (const call of waiting?.functions ?? []) call.tool = guardTool(call.tool, scope, agent);
  for (const call of waiting?.shellActions ?? []) call.shell = guardTool(call.shell, scope, agent);
  for (const call of waiting?.applyPatchActions ?? []) call.applyPatch = guardTool(call.applyPatch, scope, agent);
  if (run.inputChanged && !isDeepStrictEqual(run.input, input)) {
    run.cannotEnforce({ event: "run_start", why: "a resumed run keeps the input that it began with" });
  }
}
