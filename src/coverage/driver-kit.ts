import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { z as Zod } from "zod";
import type { Hooks } from "../core/api.js";
import { describeError } from "../core/errors.js";
import type { AgentSpec, Host, NativeEvent, Outcome, RunResult, RunSpec, Spec, ToolSpec } from "./driver.js";

/** The part of a driver's work that is the same for every framework in this process. */
export class Stage {
  readonly nativeEvents: NativeEvent[] = [];
  /** Give this to the framework as the caller's signal. */
  readonly signal: AbortSignal;
  readonly #toolRuns: Outcome["toolRuns"] = [];
  readonly #caller = new AbortController();

  constructor(
    readonly spec: Spec,
    readonly host: Host,
  ) {
    this.signal = AbortSignal.any([host.signal, this.#caller.signal]);
    // Concurrent runs share it.
    setMaxListeners(0, this.signal);
  }

  /** A tool's body. */
  body(tool: ToolSpec): (args: unknown) => Promise<string> {
    return async (args) => {
      this.#toolRuns.push({ tool: tool.name, args: { ...(args as object) } });
      if (tool.aborts) this.#caller.abort();
      if (tool.waitsMs) await sleep(tool.waitsMs);
      if (tool.throws) throw new Error(tool.throws);
      return tool.returns;
    };
  }

  /** Applies the adapter as often as the agent's spec says. */
  wrap<T>(target: T, agent: AgentSpec, withHooks: (target: T, hooks: Hooks) => T): T {
    return agent.wrap.reduce((wrapped, index) => withHooks(wrapped, this.host.hooks[index] as Hooks), target);
  }

  /** Call it for each text chunk of a stream. If it gives true, `break` out of the loop. */
  read(result: RunResult, chunk: string): boolean {
    if (chunk === "") return false;
    const { interrupt } = this.spec;
    if (result.chunks.push(chunk) !== interrupt?.afterChunks) return false;
    if (interrupt.by === "abort") this.#caller.abort();
    return interrupt.by === "break";
  }

  /** The body of the native logging hook on a tool's end. Return what it returns to the framework. */
  logToolEnd(): Promise<void> | undefined {
    const rule = this.spec.native;
    this.nativeEvents.push({ type: "tool_end" });
    if (rule?.do === "throw") throw new Error("The logging hook is broken.");
    return rule?.do === "wait" ? sleep(rule.ms) : undefined;
  }

  /** Starts every run at once. `play` fills in its result, and what it throws becomes the result's error. */
  async play(play: (run: RunSpec, result: RunResult) => Promise<void>): Promise<Outcome> {
    const started = performance.now();
    const results = await Promise.all(
      this.spec.runs.map(async (run) => {
        const result: RunResult = { chunks: [], pauses: 0 };
        const [hooks] = this.host.hooks;
        try {
          await (run.session && hooks ? hooks.session(run.session, () => play(run, result)) : play(run, result));
        } catch (error) {
          result.error = describeError(error);
        }
        return result;
      }),
    );
    return { results, toolRuns: this.#toolRuns, nativeEvents: this.nativeEvents, ms: performance.now() - started };
  }
}

/** The tool's parameters as a schema of the driver's own copy of Zod. */
export function zodParameters(z: typeof Zod, { parameters }: ToolSpec): Zod.ZodObject {
  const fields = Object.entries(parameters.properties).map(([name, property]) => {
    const field: Zod.ZodType = z[property.type]();
    return [name, property.default === undefined ? field : field.default(property.default)];
  });
  return z.object(Object.fromEntries(fields));
}
