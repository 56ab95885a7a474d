pydantic-ai-deny:
  file: python/src/hookplane/pydantic_ai/_capability.py
  text: "if span.outcome:"
  replacement: "if False:"
  test: test/python/frameworks.test.ts
  filter: ^Python pydantic-ai .*chat, unstreamed deny a tool call$

pydantic-ai-withhold:
  file: python/src/hookplane/pydantic_ai/_capability.py
  text: if outcome.result is shown else
  replacement: if True else
  test: test/python/frameworks.test.ts
  filter: ^Python pydantic-ai .*chat, unstreamed withhold a tool's result$

openai-agents-deny:
  file: python/src/hookplane/openai_agents/_tools.py
  text: "if span.outcome:"
  replacement: "if False:"
  test: test/python/frameworks.test.ts
  filter: ^Python openai-agents .*chat, unstreamed deny a tool call$

openai-agents-withhold:
  file: python/src/hookplane/openai_agents/_tools.py
  text: return result if outcome.result is result else
  replacement: return result if True else
  test: test/python/frameworks.test.ts
  filter: ^Python openai-agents .*chat, unstreamed withhold a tool's result$
