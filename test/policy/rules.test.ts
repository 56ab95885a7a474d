import type { Hooks } from "hookplane";
import { describe, expect, test, vi } from "vitest";
import { callTool, hooksOf, policyOf } from "./support.js";

const onTool = (rest: string, name = "r") => `{ name: ${name}, event: tool_start, ${rest} }`;
const askModel = (hooks: Hooks, options = {}) =>
  hooks.run(options, (run) => run.llm({ model: "m" }, (request) => ({ text: request.instructions ?? "" })));

describe("decisions", () => {
  test("deny stops the tool that matches, where the condition holds", async () => {
    const hooks = await hooksOf(
      policyOf(onTool('tool: pay_*, when: args.n > 1, deny: "{{ args.n }} to {{ args.to }}"')),
    );
    const execute = vi.fn();
    const outcome = await hooks.run({}, (run) =>
      run.tool({ tool: "pay_out", args: { n: 2, to: ["{{ tool }}"] } }, execute),
    );
    expect(outcome).toMatchObject({ status: "denied", reason: '2 to ["{{ tool }}"]' });
    expect(execute).not.toHaveBeenCalled();
    expect((await callTool(hooks, "pay_out", { n: 1 })).status).toBe("ok");
    expect((await callTool(hooks, "other", { n: 2 })).status).toBe("ok");
  });

  test("halt ends the run, and allow overrides nothing", async () => {
    const hooks = await hooksOf(policyOf(onTool("allow: true", "a"), onTool("deny: No, halt: true")));
    await expect(callTool(hooks, "t")).rejects.toMatchObject({ code: "denied", hook: "r" });
  });

  test("ask waits for a person", async () => {
    const onAsk = vi.fn((request) => hooks.approvals.approve(request.id));
    const hooks: Hooks = await hooksOf(policyOf(onTool('ask: "Pay {{ args.n }}?"')), { onAsk });
    expect((await callTool(hooks, "t", { n: 5 })).status).toBe("ok");
    expect(onAsk.mock.calls[0]?.[0].reason).toBe("Pay 5?");
  });

  test("block sends the agent back, as often as its options say", async () => {
    const hooks = await hooksOf(policyOf("{ name: r, event: stop, block: Again, maxBlocks: 1, onExhausted: finish }"));
    const answers: unknown[] = [];
    await hooks.run({}, async (run) => answers.push(await run.stop({}), await run.stop({})));
    expect(answers).toEqual([{ message: expect.stringContaining("Again") }, undefined]);
  });

  test("rewrite sets paths, keeps types and leaves the original alone", async () => {
    const paths = `args.a.b: "{{ args.n * 2 }}", args.list.1.on: true, args.new.text: "n={{ args.n }}", args.map: "{{ {'k': {'v': '}}'}} }}"`;
    const args = { n: 2, a: { keep: 1 }, list: [0, { id: 7 }] };
    const before = structuredClone(args);
    const { result } = await callTool(await hooksOf(policyOf(onTool(`rewrite: { ${paths} }`))), "t", args);
    const changed = {
      a: { keep: 1, b: 4 },
      list: [0, { id: 7, on: true }],
      new: { text: "n=2" },
      map: { k: { v: "}}" } },
    };
    expect(result).toEqual({ n: 2, ...changed });
    expect(args).toEqual(before);
  });

  test("a guard judges the rewritten value, wherever it stands", async () => {
    const hooks = await hooksOf(policyOf(onTool("when: args.n > 5, deny: No", "g"), onTool("rewrite: { args.n: 9 }")));
    expect((await callTool(hooks, "t", { n: 1 })).status).toBe("denied");
  });

  test("respond answers in the tool's place", async () => {
    const hooks = await hooksOf(policyOf(onTool('respond: { result: { id: "{{ args.id }}" } }')));
    expect(await callTool(hooks, "t", { id: 3, more: 1 })).toEqual({ status: "answered", result: { id: 3 } });
  });

  test("inject reaches the model", async () => {
    const hooks = await hooksOf(policyOf('{ name: r, event: llm_start, inject: "You are {{ agent }}." }'));
    expect((await askModel(hooks, { agent: "billing" })).text).toContain("You are billing.");
  });

  test("shadow changes nothing", async () => {
    expect((await callTool(await hooksOf(policyOf(onTool("deny: No, shadow: true"))), "t")).status).toBe("ok");
  });
});

test("set, tag and log write through the context", async () => {
  const onLog = vi.fn();
  const text = policyOf(
    onTool(
      'tool: a, set: { n: "{{ state.n.orValue(0) + 1 }}" }, tag: { last: "{{ args.id }}" }, log: "was {{ state.n }}"',
    ),
    onTool('tool: b, deny: "{{ state.n }} {{ tags.last }} {{ session.count() }}"', "report"),
    onTool("tool: c, set: { n: null }", "clear"),
  );
  const hooks = await hooksOf(text, { onLog });
  const reasons = await hooks.run({}, async (run) => {
    const found = [];
    for (const tool of "aabcb") found.push((await run.tool({ tool, args: { id: 7 } }, () => 0)).reason);
    return found.filter(Boolean);
  });
  expect(reasons).toEqual(["2 7 2", "? 7 3"]);
  expect(onLog.mock.calls.map(([line]) => line)).toEqual(["was ?", "was 1"]);
});

describe("a rule that fails", () => {
  test.each([
    ["when: args.n > 1, deny: No", {}],
    ["when: args.n > 1, deny: No", { n: "500" }],
    ["when: args.n, deny: No", { n: 0 }],
    ["rewrite: { args.n.deeper: 1 }", { n: 5 }],
  ])("%s on %j denies, and names the rule", async (rest, args) => {
    const onHookError = vi.fn();
    const hooks = await hooksOf(policyOf(onTool(rest)), { onHookError });
    expect((await callTool(hooks, "t", args)).status).toBe("denied");
    expect(onHookError.mock.calls[0]?.[0].message).toContain('The rule "r" (hookplane.yaml:3)');
  });

  test("under onError: open lets the action through, unless only the reason failed", async () => {
    const hooks = await hooksOf(policyOf(onTool('when: args.n > 1, deny: "No {{ args.gone }}", onError: open')));
    expect((await callTool(hooks, "t")).status).toBe("ok");
    expect(await callTool(hooks, "t", { n: 2 })).toMatchObject({ status: "denied", reason: "No ?" });
  });
});

describe("use", () => {
  test("takes a name, a matcher and a condition", async () => {
    const hooks = await hooksOf(
      policyOf('{ use: budget, name: none, model: m, when: tags.plan == "free", with: { calls: 0 } }'),
    );
    await expect(askModel(hooks, { tags: { plan: "free" } })).rejects.toMatchObject({ code: "denied", hook: "none" });
    await expect(askModel(hooks, { tags: { plan: "paid" } })).resolves.toMatchObject({ text: "" });
    await expect(askModel(hooks)).rejects.toMatchObject({ code: "denied" });
  });

  test("stays on for an event that lacks the condition's field", async () => {
    const hooks = await hooksOf(policyOf("{ use: budget, tool: t, when: args.n > 1, with: { calls: 0, tokens: 0 } }"));
    expect((await callTool(hooks, "t", { n: 1 })).status).toBe("ok");
    expect((await callTool(hooks, "t", { n: 2 })).status).toBe("denied");
    await expect(askModel(hooks)).rejects.toMatchObject({ code: "denied" });
  });
});
