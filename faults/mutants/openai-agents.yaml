deny:
  file: src/adapters/openai-agents/tools.ts
  text: if (span.outcome) {
  replacement: if (false) {
  test: test/contract/openai-agents.test.ts
  filter: responses, unstreamed deny a tool call$

arguments:
  file: src/adapters/openai-agents/tools.ts
  text: "span.argsChanged ? asText(span.args) : input"
  replacement: input
  test: test/contract/openai-agents.test.ts
  filter: responses, unstreamed rewrite a tool's arguments$

withhold:
  file: src/adapters/openai-agents/tools.ts
  text: outcome.changed && !paused
  replacement: "false"
  test: test/contract/openai-agents.test.ts
  filter: responses, unstreamed withhold a tool's result$

hidden-tool:
  file: src/adapters/openai-agents/tools.ts
  text: scope.turn?.hidden?.has(name)
  replacement: "false"
  test: test/openai-agents/tools.test.ts
  filter: took out of the request

local-deny:
  file: src/adapters/openai-agents/local-tools.ts
  text: if (outcome) return
  replacement: if (false) return
  test: test/openai-agents/tools.test.ts
  filter: local shell

local-withhold:
  file: src/adapters/openai-agents/local-tools.ts
  text: if (changed) return
  replacement: if (false) return
  test: test/openai-agents/bypasses.test.ts
  filter: that is withheld

computer:
  file: src/adapters/openai-agents/exchange.ts
  text: if (span.outcome || span.argsChanged) {
  replacement: if (false) {
  test: test/openai-agents/tools.test.ts
  filter: computer action

resumed-call:
  file: src/adapters/openai-agents/runner.ts
  text: call.tool = guardTool(call.tool, scope, agent);
  replacement: ;
  test: test/openai-agents/runner.test.ts
  filter: asks a hook's question once

request:
  file: src/adapters/openai-agents/exchange.ts
  text: if (!changes) return;
  replacement: return;
  test: test/contract/openai-agents.test.ts
  filter: responses, unstreamed rewrite a model request$

reply:
  file: src/adapters/openai-agents/exchange.ts
  text: rewritten ||= reply.changed;
  replacement: ""
  test: test/contract/openai-agents.test.ts
  filter: responses, unstreamed rewrite the model's reply$

hold:
  file: src/adapters/openai-agents/model.ts
  text: if (span.held || done)
  replacement: if (done)
  test: test/contract/openai-agents.test.ts
  filter: responses, streamed a denied reply reaches neither the reader nor the tools$

handoff:
  file: src/adapters/openai-agents/exchange.ts
  text: if (status !== "ok") judged
  replacement: if (false) judged
  test: test/contract/openai-agents.test.ts
  filter: responses, unstreamed deny a handoff$

stop:
  file: src/adapters/openai-agents/exchange.ts
  text: "return message === undefined ? output : [...output, sendBack(message)];"
  replacement: return output;
  test: test/contract/openai-agents.test.ts
  filter: responses, unstreamed send the agent back before it finishes$

nested-runner:
  file: src/adapters/openai-agents/runner.ts
  text: if (!body) return
  replacement: return
  test: test/openai-agents/bypasses.test.ts
  filter: is guarded in asTool

thrown-error:
  file: src/adapters/openai-agents/tools.ts
  text: throw outcome.changed &&
  replacement: throw false &&
  test: test/openai-agents/bypasses.test.ts
  filter: as a hook rewrote it

unwrapped-runner:
  file: src/adapters/openai-agents/runner.ts
  text: return ownHooks.has(first)
  replacement: return false
  test: test/openai-agents/bypasses.test.ts
  filter: does not run without them

resumed-own-hooks:
  file: src/adapters/openai-agents/runner.ts
  text: "?? ownHooks.get(first)"
  replacement: ""
  test: test/openai-agents/bypasses.test.ts
  filter: does not run without them

bound-runner:
  file: src/adapters/openai-agents/runner.ts
  text: "Object.assign(this, { config: hookConfig(this.config) });"
  replacement: ""
  test: test/openai-agents/bypasses.test.ts
  filter: bound to itself

callback-runner:
  file: src/adapters/openai-agents/runner.ts
  text: (body ?? scope)?.hooks
  replacement: body?.hooks
  test: test/openai-agents/bypasses.test.ts
  filter: is nested, not a handoff
