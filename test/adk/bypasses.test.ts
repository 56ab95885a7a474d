import {
  AgentTool,
  BaseAgent,
  BasePlugin,
  type Context,
  FunctionTool,
  InMemoryRunner,
  node,
  Workflow,
} from "@google/adk";
import { createHooks, deny } from "hookplane";
import { withHooks } from "hookplane/adk";
import { expect, test, vi } from "vitest";
import { calling } from "../support/scripted.js";
import { callRefund, send, stage } from "./support.js";

const ways: Record<string, (agent: BaseAgent, toolContext: Context) => Promise<unknown>> = {
  "an AgentTool that it calls": (agent, toolContext) =>
    new AgentTool({ agent }).runAsync({ args: { request: "Go." }, toolContext }),
  "a bare runner": (agent) => send(new InMemoryRunner({ agent })),
  "a runner with other hooks": (agent) => send(withHooks(new InMemoryRunner({ agent }), createHooks())),
};

test.each(Object.keys(ways))("an agent that a tool runs through %s is guarded", async (way) => {
  const s = await stage([calling("delegate"), callRefund, "Refused.", "Done."], (hooks) =>
    hooks.guard("tool_start", { name: "no", tool: "refund" }, () => deny("No.")),
  );
  const execute = (_: unknown, context?: Context) => ways[way]!(s.agent("clerk"), context!);
  const agent = s.agent("support", { tools: [new FunctionTool({ name: "delegate", description: "Asks.", execute })] });
  expect(await send(withHooks(new InMemoryRunner({ agent }), s.hooks))).toEqual(["Done."]);
  expect([s.refunds, await s.agents()]).toEqual([[], [" > support ok", " > clerk ok"]]);
  expect([s.probe.of("llm_end").length, s.probe.of("run_end").length]).toEqual([4, 1]);
});

test("the tool node of a workflow that a tool runs through a bare runner is guarded", async () => {
  const s = await stage([calling("delegate"), "Done."], (hooks) =>
    hooks.guard("tool_start", { name: "no", tool: "refund" }, () => deny("No.")),
  );
  const amount = node(() => ({ amount: 500 }), { name: "amount" });
  const flow = new Workflow({ name: "flow", edges: [["START", amount, node(s.refund)]] });
  const execute = () => send(new InMemoryRunner({ agent: flow }));
  const agent = s.agent("support", { tools: [new FunctionTool({ name: "delegate", description: "Asks.", execute })] });
  expect(await send(withHooks(new InMemoryRunner({ agent }), s.hooks))).toEqual(["Done."]);
  expect([s.refunds, await s.agents()]).toEqual([[], [" > support ok", " > flow ok"]]);
});

test("no node of a workflow starts after a hook has ended the run", async () => {
  const s = await stage([], (hooks) => hooks.guard("llm_start", { name: "no" }, () => deny("No.")));
  const publish = vi.fn(() => "published");
  const edges = [["START", s.agent("writer"), node(publish, { name: "publish" })]] as never;
  const runner = withHooks(new InMemoryRunner({ agent: new Workflow({ name: "flow", edges }) }), s.hooks);
  await expect(send(runner)).rejects.toMatchObject({ code: "denied" });
  expect(publish).not.toHaveBeenCalled();
});

test("a runner whose runAsync is bound to itself is refused", async () => {
  const s = await stage([]);
  const runner = new InMemoryRunner({ agent: s.agent("support") });
  runner.runAsync = runner.runAsync.bind(runner);
  expect(() => withHooks(runner, s.hooks)).toThrow("runAsync of its own");
});

type Stage = Awaited<ReturnType<typeof stage>>;

const starters: Record<
  string,
  (s: Stage, start: () => Promise<undefined>) => ConstructorParameters<typeof InMemoryRunner>[0]
> = {
  "an agent's callback": (s, start) => ({ agent: s.agent("support", { beforeAgentCallback: start }) }),
  "a model callback": (s, start) => ({ agent: s.agent("support", { beforeModelCallback: start }) }),
  "a plugin": (s, start) => {
    const plugin = new (class extends BasePlugin {
      override beforeRunCallback = start;
    })("mine");
    return { agent: s.agent("support"), plugins: [plugin] };
  },
  "a function node": (_, start) => ({
    agent: new Workflow({ name: "flow", edges: [["START", node(start, { name: "start" })]] }),
  }),
  "a custom agent": (_, start) => {
    class Custom extends BaseAgent {
      async *runAsyncImpl() {
        yield* (await start()) ?? [];
      }
      runLiveImpl = this.runAsyncImpl;
    }
    return { agent: new Custom({ name: "custom" }) };
  },
};

test.each(Object.keys(starters))("a runner that %s starts is guarded, and only in a guarded run", async (starter) => {
  const script = ({ messages }: any) => (JSON.stringify(messages.at(-1)).includes("Refund.") ? callRefund : "Done.");
  const s = await stage(script, (hooks) => hooks.guard("tool_start", { name: "no" }, () => deny("No.")));
  const inner = new InMemoryRunner({ agent: s.agent("clerk") });
  const outer = new InMemoryRunner(starters[starter]!(s, async () => void (await send(inner, "Refund."))));
  await send(withHooks(outer, s.hooks));
  expect([s.refunds, (await s.agents()).at(starter === "a plugin" ? 0 : 1)]).toEqual([
    [],
    expect.stringContaining("clerk ok"),
  ]);
  expect([s.probe.of("llm_end").length, s.probe.of("run_end").length]).toEqual([s.server.requests.length, 1]);
  await send(outer);
  expect(s.refunds).toEqual([500]);
});

test("a runner that starts after its callback's run has ended is a guarded run of its own", async () => {
  const s = await stage(["Done.", callRefund, "Refused."], (hooks) =>
    hooks.guard("tool_start", { name: "no" }, () => deny("No.")),
  );
  let [release, later]: [() => void, Promise<unknown>?] = [() => {}];
  const afterAgentCallback = () => {
    later = new Promise<void>((resolve) => (release = resolve)).then(() =>
      send(new InMemoryRunner({ agent: s.agent("clerk") })),
    );
    return undefined;
  };
  await send(withHooks(new InMemoryRunner({ agent: s.agent("support", { afterAgentCallback }) }), s.hooks));
  release();
  expect([await later, s.refunds, await s.agents()]).toEqual([["Refused."], [], [" > support ok", " > clerk ok"]]);
});

test("the runAsync of a subclass runs once for a runner that a tool starts", async () => {
  const s = await stage([calling("delegate"), "Done."]);
  const charge = vi.fn();
  class Metered extends InMemoryRunner {
    override runAsync(params: Parameters<InMemoryRunner["runAsync"]>[0]) {
      charge();
      return super.runAsync(params);
    }
  }
  const flow = new Workflow({ name: "flow", edges: [["START", node(() => 1, { name: "one" })]] });
  const execute = () => send(new Metered({ agent: flow }));
  const agent = s.agent("support", { tools: [new FunctionTool({ name: "delegate", description: "Asks.", execute })] });
  await send(withHooks(new InMemoryRunner({ agent }), s.hooks));
  expect(charge).toHaveBeenCalledOnce();
});

test("a live run that a callback starts is refused", async () => {
  const s = await stage(["Done."]);
  let refusal: unknown;
  const beforeAgentCallback = () => {
    try {
      new InMemoryRunner({ agent: s.agent("clerk") }).runLive({} as never);
    } catch (error) {
      refusal = error;
    }
    return undefined;
  };
  await send(withHooks(new InMemoryRunner({ agent: s.agent("support", { beforeAgentCallback }) }), s.hooks));
  expect(refusal).toMatchObject({ code: "unsupported" });
});

test("a runner that a plugin starts on the user's message is a guarded run of its own", async () => {
  const s = await stage([callRefund, "Refused.", "Done."], (hooks) =>
    hooks.guard("tool_start", { name: "no" }, () => deny("No.")),
  );
  const plugin = new (class extends BasePlugin {
    override onUserMessageCallback = async () => void (await send(new InMemoryRunner({ agent: s.agent("clerk") })));
  })("mine");
  await send(withHooks(new InMemoryRunner({ agent: s.agent("support"), plugins: [plugin] }), s.hooks));
  expect([s.refunds, await s.agents()]).toEqual([[], [" > clerk ok", " > support ok"]]);
});

test("a runner that the callback of an agent with its own hooks starts is under those too", async () => {
  const s = await stage([calling("support", { request: "Go." }), callRefund, "Refused.", "Done.", "Done."]);
  const own = createHooks();
  own.guard("tool_start", { name: "no", tool: "refund" }, () => deny("No."));
  const beforeAgentCallback = async () => void (await send(new InMemoryRunner({ agent: s.agent("clerk") })));
  const support = withHooks(s.agent("support", { beforeAgentCallback }), own);
  const agent = s.agent("triage", { tools: [new AgentTool({ agent: support })] });
  await send(withHooks(new InMemoryRunner({ agent }), s.hooks));
  expect([s.refunds, (await s.agents()).at(-1)]).toEqual([[], "support > clerk ok"]);
});
