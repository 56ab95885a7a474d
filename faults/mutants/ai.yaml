deny:
  file: src/adapters/ai/tools.ts
  text: if (span.outcome) return this.#substitute(span.outcome);
  replacement: ""
  test: test/ai/contract.test.ts
  filter: ai 7 .*chat, unstreamed deny a tool call$

arguments:
  file: src/adapters/ai/tools.ts
  text: const args = span.args;
  replacement: const args = this.input;
  test: test/ai/contract.test.ts
  filter: ai 7 .*chat, unstreamed rewrite a tool's arguments$

withhold:
  file: src/adapters/ai/tools.ts
  text: "(outcome.changed ? this.#substitute(outcome) : result)"
  replacement: result
  test: test/ai/contract.test.ts
  filter: ai 7 .*chat, unstreamed withhold a tool's result$

error-text:
  file: src/adapters/ai/tools.ts
  text: if (outcome.changed) return this.#substitute(outcome);
  replacement: ""
  test: test/ai/contract.test.ts
  filter: ai 7 .*chat, unstreamed rewrite the text of a tool's error$

hidden-tool:
  file: src/adapters/ai/tools.ts
  text: call.hidden?.has(name)
  replacement: "false"
  test: test/ai/sdk.test.ts
  filter: a hook hid

request:
  file: src/adapters/ai/exchange.ts
  text: applyChanges(params, changes)
  replacement: params
  test: test/ai/contract.test.ts
  filter: ai 7 .*chat, unstreamed rewrite a model request$

reply:
  file: src/adapters/ai/exchange.ts
  text: reply.changed ?
  replacement: false ?
  test: test/ai/contract.test.ts
  filter: ai 7 .*chat, unstreamed rewrite the model's reply$

hold:
  file: src/adapters/ai/stream.ts
  text: if (span?.held &&
  replacement: if (false &&
  test: test/ai/contract.test.ts
  filter: ai 7 .*chat, streamed a denied reply reaches neither the reader nor the tools$

handoff:
  file: src/adapters/ai/call.ts
  text: if (move && move.status !== "ok")
  replacement: if (false)
  test: test/ai/contract.test.ts
  filter: ai 7 .*chat, unstreamed deny a handoff$

stop:
  file: src/adapters/ai/call.ts
  text: return again !== undefined;
  replacement: return false;
  test: test/ai/contract.test.ts
  filter: ai 7 .*chat, unstreamed send the agent back before it finishes$

hold-result:
  file: src/adapters/ai/tools.ts
  text: if (!held) yield result;
  replacement: yield result;
  test: test/ai/bypasses.test.ts
  filter: what a tool streams

replaced-callback:
  file: src/adapters/ai/options.ts
  text: if (announced === 0) throw
  replacement: if (false) throw
  test: test/ai/bypasses.test.ts
  filter: added to wrapped options

frozen-tools:
  file: src/adapters/ai/tools.ts
  text: Object.freeze(Object.fromEntries(guarded))
  replacement: Object.fromEntries(guarded)
  test: test/ai/bypasses.test.ts
  filter: added to wrapped options

initial-messages:
  file: src/adapters/ai/loop.ts
  text: call.rewriteInput(input.initialMessages)
  replacement: undefined
  test: test/ai/bypasses.test.ts
  filter: prepareStep builds anew

stream-halt:
  file: src/adapters/ai/tools.ts
  text: callers.set(input, call);
  replacement: ;
  test: test/ai/bypasses.test.ts
  filter: a halt ends a stream

stream-retry:
  file: src/adapters/ai/stream.ts
  text: "(over ? ends?.close() : undefined)"
  replacement: ends?.close()
  test: test/ai/bypasses.test.ts
  filter: that the SDK retries
