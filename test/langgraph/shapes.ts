import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";

export function loop(model: any, tools: any, options?: object): any {
  return new StateGraph(MessagesAnnotation)
    .addNode("agent", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode("tools", Array.isArray(tools) ? new ToolNode(tools) : tools)
    .addEdge(START, "agent")
    .addConditionalEdges("agent", toolsCondition)
    .addEdge("tools", "agent")
    .compile(options);
}
export const single = (node: any): any =>
  new StateGraph(MessagesAnnotation).addNode("only", node).addEdge(START, "only").compile();
export const byHand = (refund: any) => async (state: any) => ({
  messages: [await refund.invoke(state.messages.at(-1).tool_calls[0])],
});
