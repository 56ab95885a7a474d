import { type BaseTool, type InvocationContext, isAgentTool, isLlmAgent, type PluginManager } from "@google/adk";
import { derive } from "../shared/derive.js";
import { guardedRequests } from "./model.js";
import { type Place, positions, type Scope } from "./scope.js";
import { guardTool, ToolCall, toolCalls } from "./tool.js";

type AfterTool = Parameters<PluginManager["runAfterToolCallback"]>[0];

const ownPlugins = new WeakMap<PluginManager, PluginManager>();

/** A plugin manager that runs the application's plugins and stands for a position in the run. */
export function pluginsAt(
  position: Place | Scope,
  context: InvocationContext,
  fields: (own: PluginManager) => Partial<PluginManager> = () => ({}),
): PluginManager {
  const own = ownPlugins.get(context.pluginManager) ?? context.pluginManager;
  const plugins = derive(own, fields(own));
  ownPlugins.set(plugins, own);
  positions.set(plugins, position);
  return plugins;
}

/** `reach` guards an agent that comes into view only as the run goes on. */
export function scopedPlugins(scope: Scope, context: InvocationContext, reach: (node: unknown) => void): PluginManager {
  const recovered = new WeakSet<ToolCall>();
  return pluginsAt(scope, context, (own) => ({
    hasPlugins: true,
    runBeforeNodeCallback(params) {
      reach(params.node);
      return own.runBeforeNodeCallback(params);
    },
    runBeforeModelCallback(params) {
      if (guardedRequests.has(params.llmRequest)) return own.runBeforeModelCallback(params);
      throw scope.span.run.fail(
        `The agent "${params.callbackContext.agentName}" is run by "${scope.agent.name}" but is not among its subAgents, so hooks cannot reach it. List it there, or wrap it with withHooks.`,
      );
    },
    runBeforeToolCallback(params) {
      const { tool, toolContext } = params;
      guardTool(tool);
      if (isAgentTool(tool)) reach(agentOf(tool));
      toolCalls.set(toolContext, new ToolCall(scope, tool, toolContext));
      return own.runBeforeToolCallback(params);
    },
    // Always answers, for otherwise ADK shows the model the error whatever the hooks decide.
    async runOnToolErrorCallback(params) {
      const call = toolCalls.get(params.toolContext);
      if (!call?.thrown) throw params.error;
      const answer = call.thrown.error instanceof Error ? await own.runOnToolErrorCallback(params) : undefined;
      if (answer != null) recovered.add(call);
      return answer ?? {};
    },
    // Answers too, having run the agent's callbacks itself, so that none comes after the hooks.
    async runAfterToolCallback(params) {
      const call = toolCalls.get(params.toolContext) as ToolCall;
      const failed = call.thrown !== undefined && !recovered.has(call);
      const seen = failed ? { ...params, result: null as never } : params;
      const altered = (await own.runAfterToolCallback(seen)) ?? (await runAgentCallbacks(seen, context));
      return call.end(params.toolArgs, altered ?? params.result, recovered.has(call));
    },
  }));
}

export function agentOf(tool: BaseTool): unknown {
  return (tool as { agent?: unknown }).agent;
}

async function runAgentCallbacks({ tool, toolArgs, toolContext, result }: AfterTool, outer: InvocationContext) {
  const { agent, nodeToolDepth } = toolContext.invocationContext;
  // Deeper down it is a tool node of a workflow that the agent called, and has no callbacks.
  if (!isLlmAgent(agent) || nodeToolDepth !== outer.nodeToolDepth) return undefined;
  for (const callback of agent.canonicalAfterToolCallbacks) {
    const altered = await callback({ tool, args: toolArgs, context: toolContext, response: result });
    if (altered) return altered;
  }
  return undefined;
}
