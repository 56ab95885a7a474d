deny:
  file: src/adapters/flue/tools.ts
  text: if (span.outcome) return respond(span.outcome);
  replacement: ""
  test: test/flue/contract.test.ts
  filter: chat, streamed deny a tool call$

arguments:
  file: src/adapters/flue/tools.ts
  text: if (span.argsChanged && !span.outcome)
  replacement: if (false)
  test: test/flue/contract.test.ts
  filter: chat, streamed rewrite a tool's arguments$

judged-again:
  file: src/adapters/flue/tools.ts
  text: admission?.expected.some((form) => isDeepStrictEqual(form, args))
  replacement: admission
  test: test/flue/agents.test.ts
  filter: own steps leave them

withhold:
  file: src/adapters/flue/tools.ts
  text: "return outcome.changed ? respond(outcome, given, structured) : given;"
  replacement: return given;
  test: test/flue/contract.test.ts
  filter: chat, streamed withhold a tool's result$

error-text:
  file: src/adapters/flue/tools.ts
  text: throw outcome.changed ?
  replacement: throw false ?
  test: test/flue/contract.test.ts
  filter: chat, streamed rewrite the text of a tool's error$

request:
  file: src/adapters/flue/model.ts
  text: "final ? request.with(final) : context"
  replacement: context
  test: test/flue/contract.test.ts
  filter: chat, streamed rewrite a model request$

reply:
  file: src/adapters/flue/model.ts
  text: return final.changed ?
  replacement: return false ?
  test: test/flue/contract.test.ts
  filter: chat, streamed rewrite the model's reply$

hold:
  file: src/adapters/flue/model.ts
  text: if (!span?.held && waiting
  replacement: if (waiting
  test: test/flue/contract.test.ts
  filter: chat, streamed a denied reply reaches neither the reader nor the tools$

handoff:
  file: src/adapters/flue/instrumentation.ts
  text: if (move.status === "ok") return next();
  replacement: return next();
  test: test/flue/contract.test.ts
  filter: chat, streamed deny a handoff$

stop:
  file: src/adapters/flue/index.ts
  text: if (body !== undefined) append
  replacement: if (false) append
  test: test/flue/contract.test.ts
  filter: chat, streamed send the agent back before it finishes$

shared-id:
  file: src/adapters/flue/tools.ts
  text: if (twin) throw
  replacement: if (false) throw
  test: test/flue/agents.test.ts
  filter: does not borrow the decision

hidden-tool:
  file: src/adapters/flue/tools.ts
  text: this.#hidden.has(tool)
  replacement: "false"
  test: test/flue/agents.test.ts
  filter: took out of the request

late-hooks:
  file: src/adapters/flue/index.ts
  text: if (frame.agent?.covers(hooks)) return;
  replacement: return;
  test: test/flue/agents.test.ts
  filter: that a later render adds

dropped-hooks:
  file: src/adapters/flue/agent.ts
  text: "!nested && !agent.accepted"
  replacement: "false"
  test: test/flue/agents.test.ts
  filter: leaves out useHooks

nameless-subagent:
  file: src/adapters/flue/agent.ts
  text: nameless && namesAnAgent(frame.agent, declared.hooks)
  replacement: "false"
  test: test/flue/processes.test.ts
  filter: guards that name it
  build: true
