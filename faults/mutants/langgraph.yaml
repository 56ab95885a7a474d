tool-node:
  file: src/adapters/shared/pregel/nodes.ts
  text: return node.tools.map(guardTool);
  replacement: return node.tools;
  test: test/langgraph/contract.test.ts
  filter: chat, unstreamed deny a tool call$

error-text:
  file: src/adapters/shared/pregel/tool-call.ts
  text: if (outcome.changed && "error" in ending)
  replacement: if (false)
  test: test/langgraph/contract.test.ts
  filter: chat, unstreamed rewrite the text of a tool's error$

handoff:
  file: src/adapters/shared/pregel/tool-call.ts
  text: if (status !== "ok") return substitute
  replacement: if (false) return substitute
  test: test/langgraph/contract.test.ts
  filter: chat, unstreamed deny a handoff$

unguarded-tool:
  file: src/adapters/shared/pregel/watch.ts
  text: if (decides(scope, (await scope.caller()).name, tool)) throw
  replacement: if (false) throw
  test: test/langchain/bypasses.test.ts
  filter: a tool with callbacks

unguarded-model:
  file: src/adapters/shared/pregel/watch.ts
  text: if (span.changes || span.answer || span.held) {
  replacement: if (false) {
  test: test/langgraph/graphs.test.ts
  filter: llm_start|llm_end

hold:
  file: src/adapters/shared/pregel/model-call.ts
  text: if (span.held || span.answer) {
  replacement: if (span.answer) {
  test: test/langchain/bypasses.test.ts
  filter: streams a guarded model

stop-node:
  file: src/adapters/langgraph/index.ts
  text: message === undefined ?
  replacement: true ?
  test: test/langgraph/graphs.test.ts
  filter: where stopGate says
