import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import {
  BatchSpanProcessor,
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-node";
import { createHooks, deny, type Hooks, respond } from "hookplane";
import { otel } from "hookplane/otel";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { newStorePath, stored } from "../support/engine.js";
import { cli } from "../support/environment.js";
import { captures, placesIn, runWithSecrets } from "../support/secrets.js";

const memory = new InMemorySpanExporter();
const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(memory)] });
provider.register();
beforeEach(() => memory.reset());

const usage = { inputTokens: 1000, cacheReadTokens: 400, outputTokens: 50 };
const key = `sk-${"a1B2".repeat(8)}`;

async function work(hooks: Hooks) {
  const remove = [
    hooks.guard("tool_start", { name: "no-rm", tool: "rm" }, (e) => deny(`Not ${e.args.path}`)),
    hooks.transform("llm_start", { name: "canned", model: "skipped" }, () => respond({ text: "canned" })),
  ];
  await hooks.run({ agent: "triage", input: "private words" }, async (run) => {
    const messages = [{ role: "user", parts: [{ type: "text" as const, content: `private words ${key}` }] }];
    await run.llm({ provider: "openai", model: "gpt-4o", messages }, () => ({ text: "ok", usage }));
    await run.llm({ model: "skipped" }, () => expect.unreachable());
    await run.tool({ tool: "rm", args: { path: "private" } }, () => expect.unreachable());
    await run.handoff({ to: "billing" });
    await run.tool({ tool: "research" }, async () => {
      await hooks.run({ agent: "inner" }, (inner) => inner.llm({ model: "acme-9" }, () => ({ usage })));
      throw new TypeError("private failure");
    });
  });
  for (const one of remove) one();
  await hooks.flush();
}

const shown = () =>
  JSON.stringify(memory.getFinishedSpans().map((span) => [span.attributes, span.events, span.status]));

it("nests its spans under the caller's, with decisions as events and no content", async () => {
  await provider.getTracer("app").startActiveSpan("request", async (span) => {
    await work(createHooks().use(otel()));
    span.end();
  });
  const spans = memory.getFinishedSpans();
  const nameOf = (id?: string) => spans.find((span) => span.spanContext().spanId === id)?.name;
  expect(Object.fromEntries(spans.map((span) => [span.name, nameOf(span.parentSpanContext?.spanId)]))).toEqual({
    request: undefined,
    "invoke_workflow triage": "request",
    "invoke_agent triage": "invoke_workflow triage",
    "chat gpt-4o": "invoke_agent triage",
    "answered skipped": "invoke_agent triage",
    "execute_tool rm": "invoke_agent triage",
    "invoke_agent billing": "invoke_workflow triage",
    "execute_tool research": "invoke_agent billing",
    "invoke_agent inner": "execute_tool research",
    "chat acme-9": "invoke_agent inner",
  });
  const named = (name: string) => spans.find((span) => span.name === name)!;
  expect(named("chat gpt-4o").attributes).toMatchObject({
    "gen_ai.usage.input_tokens": 1000,
    "gen_ai.usage.cost": 0.0025,
  });
  expect(named("execute_tool rm").events).toMatchObject([
    { attributes: { "hookplane.hook": "no-rm", "hookplane.decision": "deny" } },
  ]);
  expect(named("execute_tool research")).toMatchObject({
    status: { code: 2 },
    attributes: { "error.type": "TypeError" },
  });
  expect(shown()).not.toContain("private");
});

it("adds content on request, masked", async () => {
  await work(createHooks().use(otel({ content: true })));
  expect(shown()).toContain("private words [secret:api-key:");
  expect(shown()).not.toContain(key);
});

describe.each(captures)("under capture %s", (capture) => {
  it.each([false, true])("puts no planted key in a span, with content %s", async (content) => {
    const hooks = createHooks({ capture, onAsk() {}, onHookError() {} }).use(otel({ content }));
    await runWithSecrets(hooks, async (note) => {
      await expect.poll(() => hooks.approvals.list(), { timeout: 30_000 }).toHaveLength(1);
      await hooks.approvals.approve((await hooks.approvals.list())[0]!.id, { by: note, note });
    });
    const names = memory.getFinishedSpans().map(({ name }) => name);
    expect(names).toHaveLength(9);
    const reasons = content ? "denial guard question" : "";
    const payloads = "command error header input instructions message reply request result rewritten";
    const masked = `note tag ${reasons} ${content && capture !== "metadata" ? payloads : ""}`.match(/\w+/g)!.sort();
    expect(placesIn(names + shown())).toEqual({ masked, leaked: [] });
  });
});

it("records tokens, durations, cost and decisions as metrics", async () => {
  const reader = new (class extends MetricReader {
    async onForceFlush() {}
    async onShutdown() {}
  })();
  await work(createHooks().use(otel({ meterProvider: new MeterProvider({ readers: [reader] }) })));
  const { metrics } = (await reader.collect()).resourceMetrics.scopeMetrics[0]!;
  const values = (name: string): any[] =>
    metrics.find((one) => one.descriptor.name === name)!.dataPoints.map((p) => p.value);
  expect(values("gen_ai.client.token.usage").map(({ sum }) => sum)).toEqual([1000, 50, 1000, 50]);
  expect(values("gen_ai.client.operation.duration")).toHaveLength(2);
  expect([values("hookplane.cost"), values("hookplane.decisions")]).toEqual([[0.0025], [1, 1]]);
});

it("gives the record's totals after export over OTLP and import", async () => {
  const bodies: string[] = [];
  const receiver = createServer(async (request, response) =>
    response.end("{}", bodies.push(await text(request)) && "utf8"),
  );
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void receiver.close());
  const exporter = new OTLPTraceExporter({ url: `http://127.0.0.1:${(receiver.address() as any).port}/v1/traces` });
  const tracerProvider = new NodeTracerProvider({
    spanProcessors: [new BatchSpanProcessor(exporter, { maxExportBatchSize: 4 })],
  });
  const [live, imported] = [newStorePath(), newStorePath()];
  const hooks = (await stored({ store: live })).use(otel({ tracerProvider, content: true }));
  await hooks.session({ id: "s" }, async () => [await work(hooks), await work(hooks)]);
  await tracerProvider.shutdown();

  expect((await cli(["import", "-", "--store", imported], { input: bodies.join("\n") })).code).toBe(0);
  const totals = async (store: string) => JSON.parse((await cli(["report", "--json", "--store", store])).stdout).totals;
  expect(await totals(live)).toMatchObject({ sessions: 1, runs: 2, modelCalls: 4, costUsd: 0.005, unpricedCalls: 2 });
  expect(await totals(imported)).toEqual(await totals(live));
});

it("ends the span of a model call whose content is over the size limit", { timeout: 120_000 }, async () => {
  const hooks = createHooks().use(otel({ content: true }));
  const args = { text: "- ".repeat(4_500_000) };
  const toolCalls = ["a", "b"].map((callId) => ({ callId, tool: "write", args }));
  const tools = ["a", "b"].map((name) => ({ name, description: args.text }));
  await hooks.run({}, (run) => run.llm({ model: "acme-9", tools }, () => ({ toolCalls })));
  await hooks.flush();
  const span = memory.getFinishedSpans().find(({ name }) => name === "chat acme-9");
  expect(span?.attributes).toHaveProperty(["gen_ai.input.messages"]);
});
