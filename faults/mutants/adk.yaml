deny:
  file: src/adapters/adk/tool.ts
  text: |-
    if (span.outcome) return respond(span.outcome);
        const args
  replacement: const args
  test: test/adk/contract.test.ts
  filter: gemini, unstreamed deny a tool call$

arguments:
  file: src/adapters/adk/tool.ts
  text: const args = span.argsChanged ?
  replacement: const args = false ?
  test: test/adk/contract.test.ts
  filter: gemini, unstreamed rewrite a tool's arguments$

withhold:
  file: src/adapters/adk/tool.ts
  text: "(outcome.changed ? respond(outcome) : toResponse(result))"
  replacement: toResponse(result)
  test: test/adk/contract.test.ts
  filter: gemini, unstreamed withhold a tool's result$

error-text:
  file: src/adapters/adk/tool.ts
  text: if (outcome.changed) return respond(outcome);
  replacement: ""
  test: test/adk/contract.test.ts
  filter: gemini, unstreamed rewrite the text of a tool's error$

request:
  file: src/adapters/adk/model.ts
  text: if (changes) applyChanges(request, changes);
  replacement: ""
  test: test/adk/contract.test.ts
  filter: gemini, unstreamed rewrite a model request$

reply:
  file: src/adapters/adk/model.ts
  text: judged.changed ?
  replacement: false ?
  test: test/adk/contract.test.ts
  filter: gemini, unstreamed rewrite the model's reply$

hold:
  file: src/adapters/adk/model.ts
  text: "&& !span.held &&"
  replacement: "&&"
  test: test/adk/contract.test.ts
  filter: gemini, streamed a denied reply reaches neither the reader nor the tools$

handoff:
  file: src/adapters/adk/tool.ts
  text: if (status !== "ok") return this.#isTransfer
  replacement: if (false) return this.#isTransfer
  test: test/adk/contract.test.ts
  filter: gemini, unstreamed deny a handoff$

stop:
  file: src/adapters/adk/turn.ts
  text: if (!again) return undefined;
  replacement: return undefined;
  test: test/adk/contract.test.ts
  filter: gemini, unstreamed send the agent back before it finishes$

nested-runner:
  file: src/adapters/adk/index.ts
  text: |2
      reachFromTools();
  replacement: ""
  test: test/adk/bypasses.test.ts
  filter: a bare runner

callback-runner:
  file: src/adapters/adk/runner.ts
  text: if (!hooks || reached)
  replacement: if (true)
  test: test/adk/bypasses.test.ts
  filter: an agent's callback starts

plugin-runner:
  file: src/adapters/adk/runner.ts
  text: this.#ambient.span = run;
  replacement: ""
  test: test/adk/bypasses.test.ts
  filter: a plugin starts is guarded

early-runner:
  file: src/adapters/adk/runner.ts
  text: starting.set(this.#ambient, hooks);
  replacement: ""
  test: test/adk/bypasses.test.ts
  filter: on the user's message

nested-live:
  file: src/adapters/adk/runner.ts
  text: currentHooks() ? runLive()
  replacement: false ? runLive()
  test: test/adk/bypasses.test.ts
  filter: a live run

joined-hooks:
  file: src/adapters/adk/agent.ts
  text: if (joined) noteHooks(joined, [hooks], host);
  replacement: ""
  test: test/adk/bypasses.test.ts
  filter: with its own hooks starts

next-node:
  file: src/adapters/adk/plugins.ts
  text: if (failure) throw failure;
  replacement: ""
  test: test/adk/bypasses.test.ts
  filter: no node of a workflow

bound-runner:
  file: src/adapters/adk/index.ts
  text: Object.hasOwn(runner, "runAsync") ||
  replacement: ""
  test: test/adk/bypasses.test.ts
  filter: bound to itself
