import { type InvocationContext, isAgentTool, isLlmAgent, type LlmAgent, type PluginManager } from "@google/adk";
import { type Place, type Positioned, position, type Scope } from "./scope.js";
import { callIn, ToolCall } from "./tool.js";

type AfterTool = Parameters<PluginManager["runAfterToolCallback"]>[0];

const own = Symbol("the application's plugins");

interface Scoped extends PluginManager {
  [own]: PluginManager;
  [position]: Scope;
  /** Guards an agent that comes into view only as the run goes on. */
  reach(node: unknown): void;
  nodeToolDepth: number;
}

/** A plugin manager that is `plugins` but for `fields`. Layers replace each other, so lookups stay short. */
export function layer(plugins: PluginManager, fields: Partial<Positioned>): PluginManager {
  const base = (plugins as Partial<Scoped>)[own] ?? plugins;
  return Object.assign(Object.create(base), { [own]: base }, fields);
}

export function isLayer(plugins: PluginManager): boolean {
  return own in plugins;
}

export function pluginsAt(place: Place, context: InvocationContext): PluginManager {
  return layer(context.pluginManager, { [position]: place });
}

export function scopedPlugins(scope: Scope, context: InvocationContext, reach: Scoped["reach"]): PluginManager {
  const plugins = Object.assign(pluginsAt(scope, context), guarding, { reach, nodeToolDepth: context.nodeToolDepth });
  return Object.defineProperty(plugins, "hasPlugins", { value: true });
}

const guarding: Partial<PluginManager> & ThisType<Scoped> = {
  runBeforeNodeCallback(params) {
    // An agent turns a hook's error into an event, after which its workflow would go on.
    const { failure } = this[position].span.run;
    if (failure) throw failure;
    this.reach(params.node);
    return this[own].runBeforeNodeCallback(params);
  },

  runBeforeModelCallback(params) {
    const { agent, span, modelCall } = this[position];
    if (modelCall?.request === params.llmRequest) return this[own].runBeforeModelCallback(params);
    throw span.run.fail(
      `The agent "${params.callbackContext.agentName}" is run by "${agent.name}" but is not among its subAgents, so hooks cannot reach it. List it there, or wrap it with withHooks.`,
    );
  },

  runAfterModelCallback(params) {
    this[position].modelCall?.receive(params.llmResponse);
    return this[own].runAfterModelCallback(params);
  },

  runBeforeToolCallback(params) {
    const { tool, toolContext } = params;
    if (isAgentTool(tool)) for (const field of Object.values(tool)) this.reach(field);
    ToolCall.open(this[position], tool, toolContext);
    return this[own].runBeforeToolCallback(params);
  },

  /** Always answers, for otherwise ADK shows the model the error whatever the hooks decide. */
  async runOnToolErrorCallback(params) {
    const thrown = callIn(params.toolContext)?.thrown;
    if (!thrown) throw params.error;
    const answer = thrown.error instanceof Error ? await this[own].runOnToolErrorCallback(params) : undefined;
    thrown.recovered = answer != null;
    return answer ?? {};
  },

  /** Answers too, having run the agent's callbacks itself, so that none comes after the hooks. */
  async runAfterToolCallback(params) {
    const call = callIn(params.toolContext) as ToolCall;
    const { agent, nodeToolDepth } = params.toolContext.invocationContext;
    const seen = call.thrown && !call.thrown.recovered ? { ...params, result: null as never } : params;
    let altered = await this[own].runAfterToolCallback(seen);
    // Deeper down it is a tool node of a workflow that the agent called, and has no callbacks.
    if (isLlmAgent(agent) && agent.canonicalAfterToolCallbacks.length > 0 && nodeToolDepth === this.nodeToolDepth) {
      altered ??= await runAgentCallbacks(agent, seen);
    }
    return call.end(params.toolArgs, altered ?? params.result);
  },
};

async function runAgentCallbacks(agent: LlmAgent, { tool, toolArgs, toolContext, result }: AfterTool) {
  for (const callback of agent.canonicalAfterToolCallbacks) {
    const altered = await callback({ tool, args: toolArgs, context: toolContext, response: result });
    if (altered) return altered;
  }
  return undefined;
}
