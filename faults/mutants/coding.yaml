claude-code-deny:
  file: src/adapters/coding/claude-code.ts
  text: 'refuse ? "deny" :'
  replacement: 'false ? "deny" :'
  test: test/coding/hook.test.ts
  filter: ^claude-code a halt denies
  build: true

codex-deny:
  file: src/adapters/coding/codex.ts
  text: 'refuse ? "deny" :'
  replacement: 'false ? "deny" :'
  test: test/coding/hook.test.ts
  filter: ^codex a halt denies
  build: true

gemini-deny:
  file: src/adapters/coding/gemini.ts
  text: 'reason ? "deny" :'
  replacement: 'false ? "deny" :'
  test: test/coding/hook.test.ts
  filter: ^gemini a halt denies
  build: true

withhold:
  file: src/adapters/coding/tool-moments.ts
  text: if (!outcome.changed) return {};
  replacement: return {};
  test: test/coding/hook.test.ts
  filter: ^claude-code a result is masked
  build: true
