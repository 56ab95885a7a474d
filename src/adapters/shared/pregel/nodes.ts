import type { RunnableConfig } from "@langchain/core/runnables";
import { derive } from "../derive.js";
import { withHandler } from "./callbacks.js";
import { guardTool } from "./tool.js";
import { type Graph, type GraphNode, isGraph, type Step } from "./types.js";
import { watch } from "./watch.js";

type ToolHandler = (request: { tool?: object }) => unknown;

interface ToolNode extends Step {
  tools: object[];
  func(input: unknown, config: RunnableConfig): unknown;
  run(input: unknown, config: RunnableConfig): unknown;
  /** Only in the node of `createAgent`. */
  options?: { wrapToolCall?(request: unknown, handler: ToolHandler): unknown };
}

interface Subgraphs {
  /** For one that is a node. */
  guard(graph: Graph): Graph;
  /** For one that a node says it calls. */
  divert(graph: Graph): void;
}

/**
 * Guards subgraphs and tool nodes, and watches the rest. The watch is put on each node, not on the
 * graph, where any callback at all makes LangGraph half as slow again.
 */
export function guardNodes(nodes: Graph["nodes"], subgraphs: Subgraphs): Graph["nodes"] {
  const guardNode = (name: string, node: GraphNode): GraphNode => {
    const writers = node.writers.map((writer) => ("writes" in writer ? writer : watched(writer)));
    const { bound } = node;
    if (name === "__start__") return derive(node, { writers });
    if (isGraph(bound)) {
      const subgraph = subgraphs.guard(bound) as Graph & Step;
      return derive(node, { writers, bound: subgraph, subgraphs: [subgraph] });
    }
    for (const declared of node.subgraphs ?? []) if (isGraph(declared)) subgraphs.divert(declared);
    return derive(node, { writers, bound: watched(isToolNode(bound) ? guardToolNode(bound) : bound) });
  };
  return Object.fromEntries(Object.entries(nodes).map(([name, node]) => [name, guardNode(name, node)]));
}

function watched(step: Step): Step {
  return derive(step, {
    invoke: (input, config) => step.invoke(input, { ...config, callbacks: withHandler(config?.callbacks, watch) }),
  });
}

function isToolNode(step: Step): step is ToolNode {
  return "runTool" in step && "tools" in step && Array.isArray(step.tools);
}

function guardToolNode(node: ToolNode): ToolNode {
  if ("wrapToolCall" in node) {
    // It has private members, so it is built anew. Middleware can hand it tools that it never held.
    const theirs = node.options?.wrapToolCall;
    const wrapToolCall = (request: unknown, handler: ToolHandler) =>
      theirs?.(request, (final) => handler({ ...final, tool: final.tool && guardTool(final.tool) }));
    const Same = node.constructor as new (tools: object[], options: object) => ToolNode;
    return new Same(node.tools.map(guardTool), { ...node.options, wrapToolCall: theirs && wrapToolCall });
  }
  const view: ToolNode = derive(node, {
    get tools() {
      return node.tools.map(guardTool);
    },
    func: (input, config) => view.run(input, config),
  });
  return view;
}
