import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { dataPath, lacks } from "../support/environment.js";
import { workspace } from "./support.js";

const [airline, claude, otel] = ["tau-bench-airline", "claude-code", "otel-adk"].map(dataPath) as string[];

async function imported(folder: string) {
  const w = await workspace();
  expect((await w.importPaths(folder)).problems).toEqual([]);
  return w;
}

/** The airline conversations, read without Hookplane. */
function rawAirline() {
  const all: { traj: any[] }[] = JSON.parse(readFileSync(join(airline!, "gpt-4o-airline.json"), "utf8"));
  return all.map(({ traj }) => ({
    traj,
    calls: traj.flatMap((message, at) =>
      (message.tool_calls ?? []).map(({ function: call }: any, n: number) => ({
        tool: call.name,
        args: JSON.parse(call.arguments),
        result: traj[at + 1 + n].content,
        laterReplies: traj.slice(at + 1).filter(({ role }) => role === "assistant").length,
      })),
    ),
  }));
}

describe.skipIf(lacks("the public traces", airline && claude && otel))("on public traces", () => {
  test.each([
    ["airline", airline, { sessions: 100, modelCalls: 1381, toolCalls: 621, unpricedCalls: 1381 }],
    [
      "Claude Code",
      claude,
      {
        sessions: 3,
        modelCalls: 16,
        toolCalls: 16,
        inputTokens: 375_766,
        outputTokens: 3924,
        costUsd: expect.closeTo(0.219096, 6),
      },
    ],
    ["OpenTelemetry", otel, { modelCalls: 5, toolCalls: 2, inputTokens: 10_246, outputTokens: 302 }],
  ])("the %s totals are the true ones, also after a second import", async (_, folder, totals) => {
    const w = await imported(folder!);
    expect((await w.importPaths(folder!)).added).toBe(0);
    expect(JSON.parse((await w.run(["report", "--json"])).stdout).totals).toMatchObject(totals);
  });

  test("a replay flags the 6 bookings that pay with two certificates", async () => {
    const w = await imported(airline!);
    const policy = join(import.meta.dirname, "../../examples/replay/one-certificate.yaml");
    const { code, stdout } = await w.run([
      "replay",
      "--policy",
      policy,
      "--json",
      "--examples",
      "10",
      "--fail-on-change",
    ]);
    const { changed, byHook, examples } = JSON.parse(stdout);
    expect([code, changed]).toEqual([1, 6]);
    expect(byHook).toEqual({
      "one-certificate": { deny: 6, ask: 0, block: 0, rewrite: 0, respond: 0, undecidable: 0 },
    });
    const guilty = rawAirline()
      .flatMap(({ calls }) => calls)
      .filter(({ tool, args }) => tool === "book_reservation" && JSON.stringify(args).match(/"certificate_/g)?.[1]);
    const starts = await w.records("tool_start");
    const flagged = examples.map((e: any) => starts.find((r) => r.runId === e.runId && r.spanId === e.spanId).args);
    expect(flagged).toEqual(guilty.map(({ args }) => args));
  });

  test("each finding in the airline data agrees with a count over the raw file", async () => {
    const counted: Record<string, number> = {};
    const count = (name: string) => Object.assign(counted, { [name]: (counted[name] ?? 0) + 1 });
    const exchanges = new Set<string>();
    const resent = { times: 0, chars: 0 };
    for (const { traj, calls } of rawAirline()) {
      const seen = new Set<string>();
      for (const { tool, args, result, laterReplies } of calls) {
        const key = JSON.stringify([tool, args, result]);
        if (seen.has(key) && result !== "") count(`repeat ${tool}`);
        seen.add(key);
        if (result.length < 4000 || laterReplies < 3) continue;
        count(`oversized ${tool}`);
        resent.times += laterReplies - 1;
        resent.chars += (laterReplies - 1) * result.length;
      }
      let history = "";
      for (const { role, content, tool_calls } of traj) {
        history += JSON.stringify([role, content, tool_calls?.map((call: any) => call.function)]);
        if (role === "assistant" && exchanges.has(history)) count("repeat assistant");
        exchanges.add(history);
      }
    }
    const { findings } = await (await imported(airline!)).advice();
    expect(Object.fromEntries(findings.map((f) => [`${f.kind} ${f.tool ?? f.agent}`, f.calls]))).toEqual(counted);
    expect([findings.length, resent]).toEqual([8, { times: 77, chars: 427_225 }]);
    expect(findings[0]?.summary).toContain("again 77 times: 427,225 characters");
  });

  test("the Claude Code data holds nothing to find, and nothing is found", async () => {
    for (const name of readdirSync(claude!).filter((file) => file.endsWith(".jsonl"))) {
      const lines = readFileSync(join(claude!, name), "utf8").trim().split("\n");
      const blocks = lines.flatMap((line) => JSON.parse(line).message?.content ?? []);
      const calls = blocks.filter(({ type }) => type === "tool_use");
      expect(new Set(calls.map((call) => call.name))).toEqual(new Set(["Bash", "Write"]));
      expect(new Set(calls.map((call) => JSON.stringify(call.input))).size).toBe(calls.length);
      expect(blocks.filter(({ content }) => content?.length >= 4000)).toEqual([]);
    }
    expect(await (await imported(claude!)).advice()).toEqual({
      modelCalls: 16,
      toolCalls: 16,
      skippedCalls: 0,
      findings: [],
    });
  });
});
