import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Plugin } from "../core/api.js";
import {
  type Script,
  type ScriptedApi,
  type ScriptedReply,
  type ScriptedRequest,
  startScriptedModel,
} from "../testing/scripted-model/index.js";
import { agent, agentOf } from "./cast.js";
import type { AgentSpec, Driver, NativeRule, Spec, ToolSpec } from "./driver.js";
import { startMcpServer } from "./mcp-server.js";
import { Played } from "./played.js";
import { Probe, type ProbeOptions } from "./probe.js";

type Replies = readonly (ScriptedReply | string)[];

export interface Case extends Partial<Pick<Spec, "agent" | "runs" | "interrupt" | "approval" | "native">> {
  /** One script, or a list of replies for each agent by its name. */
  script: Script | { readonly [agent: string]: Replies };
  /** A plugin for new hooks, or the probes that `AgentSpec.wrap` counts. */
  hooks?: Plugin | readonly Probe[];
  options?: ProbeOptions;
  /** Tools that the first agent gets from an MCP server. */
  mcp?: readonly ToolSpec[];
  /** Run the framework without Hookplane. */
  bare?: boolean;
  /** The bare framework may itself send a request that a provider refuses. */
  mayBeRefused?: boolean;
  signal?: AbortSignal;
}

export interface Scenario {
  name: string;
  /** Set if it makes sense in one mode only. */
  stream?: boolean;
  /** What native hooks must attempt for the same effect. Such a scenario is a row of `hookplane coverage`. */
  native?: NativeRule;
  /** Throws if the promise is not kept. */
  run(trial: Trial): Promise<void>;
}

/** Long enough for another language's runtime to start on a busy machine. */
const deadlineMs = 100_000;

/** One way of running scenarios: a framework, a wire format, streamed or not, under Hookplane or native hooks. */
export class Trial {
  constructor(
    readonly driver: Driver,
    readonly api: ScriptedApi,
    readonly stream: boolean,
    readonly native?: NativeRule,
  ) {}

  handoff(to: string): ScriptedReply {
    return { toolCalls: [this.driver.handoffCall(to, "Take this over.")] };
  }

  delegate(to: string): ScriptedReply {
    return { toolCalls: [this.driver.delegateCall(to, "Look into this.")] };
  }

  mcpTool(name: string): string {
    return this.driver.mcpToolName?.(name) ?? name;
  }

  /** Runs the case, and checks what must hold of every run. */
  async play(given: Case): Promise<Played> {
    const native = given.native ?? this.native;
    const bare = given.bare || native !== undefined;
    const probes = bare ? [] : probesOf(given);
    const [model, mcp] = await Promise.all([
      startScriptedModel(scriptOf(given.script)),
      given.mcp && startMcpServer(given.mcp),
    ]);
    const over = new AbortController();
    try {
      const first = { ...(given.agent ?? agent("support")), mcpUrl: mcp?.url };
      const spec: Spec = {
        url: model.url,
        api: this.api,
        stream: this.stream,
        agent: bare ? unwrapped(first) : first,
        runs: given.runs ?? [{ input: "Please help with order 17." }],
        native,
        interrupt: given.interrupt,
        approval: given.approval,
      };
      const stuck = new AbortController();
      const signal = AbortSignal.any([stuck.signal, ...(given.signal ? [given.signal] : [])]);
      const outcome = await Promise.race([
        this.driver.run(spec, { hooks: probes.map((probe) => probe.hooks), signal }),
        sleep(deadlineMs, undefined, { signal: over.signal }).then(() => {
          stuck.abort();
          assert.fail(`The run had not ended after ${deadlineMs / 1000} s.`);
        }),
      ]);
      await Promise.all(probes.map((probe) => probe.settle()));
      const toolRuns = [...outcome.toolRuns, ...(mcp?.toolRuns ?? [])];
      const played = new Played({ ...outcome, toolRuns }, model.requests, probes);
      const refused = given.mayBeRefused ? [] : model.rejections;
      assert.deepEqual(refused, [], `The model server refused a request: ${refused[0]}`);
      played.checkSpans();
      return played;
    } finally {
      over.abort();
      await Promise.all([model.close(), mcp?.close()]);
    }
  }
}

function probesOf({ hooks, options }: Case): readonly Probe[] {
  return typeof hooks === "object" ? hooks : [new Probe(hooks, options)];
}

function unwrapped(spec: AgentSpec): AgentSpec {
  return { ...spec, wrap: [], handoffs: spec.handoffs.map(unwrapped), delegates: spec.delegates.map(unwrapped) };
}

function scriptOf(script: Case["script"]): Script {
  if (typeof script === "function" || Array.isArray(script)) return script as Script;
  const left = new Map(Object.entries(script).map(([name, replies]) => [name, [...(replies as Replies)]]));
  return (request: ScriptedRequest) =>
    left.get(agentOf(request))?.shift() ?? assert.fail(`The ${agentOf(request)} agent made one model call too many.`);
}
