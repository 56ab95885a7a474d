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

adk-deny:
  file: python/src/hookplane/_kit.py
  text: "if span.outcome:"
  replacement: "if False:"
  test: test/python/frameworks.test.ts
  filter: ^Python adk .*gemini, unstreamed deny a tool call$

langchain-rewrite:
  file: python/src/hookplane/langchain/_tools.py
  text: "if outcome.result is self._shown():"
  replacement: "if True:"
  test: test/python/frameworks.test.ts
  filter: ^Python langchain .*chat, unstreamed rewrite a tool's result$

langchain-deny:
  file: python/src/hookplane/_kit.py
  text: "if span.outcome:"
  replacement: "if False:"
  test: test/python/frameworks.test.ts
  filter: ^Python langchain .*chat, unstreamed deny a tool call$

autogen-withhold:
  file: python/src/hookplane/autogen/_tools.py
  text: own if outcome.result is own.content else
  replacement: own if True else
  test: test/python/frameworks.test.ts
  filter: ^Python autogen .*chat, unstreamed withhold a tool's result$

crewai-withhold:
  file: python/src/hookplane/crewai/_tools.py
  text: "if outcome.result is not shown:"
  replacement: "if False:"
  test: test/python/frameworks.test.ts
  filter: ^Python crewai .*chat, unstreamed withhold a tool's result$

autogen-deny:
  file: python/src/hookplane/autogen/_tools.py
  text: "if span.outcome:"
  replacement: "if False:"
  test: test/python/frameworks.test.ts
  filter: ^Python autogen .*chat, unstreamed deny a tool call$

crewai-deny:
  file: python/src/hookplane/crewai/_tools.py
  text: "        if span.outcome:"
  replacement: "        if False:"
  test: test/python/frameworks.test.ts
  filter: ^Python crewai .*chat, unstreamed deny a tool call$

adk-gate-on-answer:
  file: python/src/hookplane/adk/_run.py
  text: "        elif last:"
  replacement: "        elif last and not last.span.answered:"
  test: test/python/frameworks.test.ts
  filter: ^Python adk .*unstreamed the stop gate judges a hook's answer
