import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { deny } from "hookplane";
import { type FaultOptions, fault, log } from "hookplane/builtins";
import { afterEach, describe, expect, test, vi } from "vitest";
import { scratch } from "../support/environment.js";
import { call, finish, hooksWith } from "./support.js";

afterEach(() => void vi.restoreAllMocks());

describe("log", () => {
  const key = ["sk", "a1".repeat(16)].join("-");

  test("it prints one masked, printable line for each step on stderr", async () => {
    const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    const hooks = hooksWith(log(), { prices: { m: { input: 1, output: 2 } } });
    hooks.guard("tool_start", { name: "no-mail", tool: "mail" }, () => deny("Not\ntoday"));
    await hooks.run({ agent: "a" }, async (run) => {
      await run.llm({ model: "m" }, () => ({ text: "hi", usage: { inputTokens: 1000, outputTokens: 500 } }));
      await run.tool({ tool: "get\u001b[2J", args: { key } }, () => "x".repeat(500));
      await run.tool({ tool: "mail" }, () => "sent");
    });
    await hooks.flush();
    const printed = write.mock.calls.map(([line]) => line).join("");
    expect(printed).toMatch(/ a model m ok \d+ms tokens 1000\+500 \$0.002 "hi"\n/);
    expect(printed).toMatch(/tool get\\u001b\[2J ok \d+ms "x{199}…\n/);
    expect(printed).toContain("[no-mail: deny: Not\\ntoday]");
    expect(printed).not.toContain(key);
    expect(printed.trimEnd().split("\n")).toHaveLength(6);
  });

  test("a file gets every record in order as JSON Lines, readable by its owner alone", async () => {
    const file = join(scratch(), "logs/agent.jsonl");
    const hooks = hooksWith(log({ file }));
    await call(hooks, "t");
    await hooks.flush();
    const types = readFileSync(file, "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line).type);
    expect(types.filter((type) => type !== "stop")).toEqual([
      "run_start",
      "agent_start",
      "tool_start",
      "tool_end",
      "agent_end",
      "run_end",
    ]);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test("in a replay it writes nothing", () => {
    const logger = vi.fn();
    const observeOnce = (replaying: boolean) =>
      log({ logger })({ observe: (_: never, __: never, handler: any) => handler({}, { replaying }) } as never);
    observeOnce(true);
    observeOnce(false);
    expect(logger).toHaveBeenCalledTimes(1);
  });

  test("a logger gets the lines, and one that throws harms no run", async () => {
    const [logger, onHookError] = [{ info: vi.fn() }, vi.fn()];
    const broken = log({ name: "broken", logger: () => Promise.reject(new Error("full")) });
    const hooks = hooksWith([broken, log({ logger, format: "text" })], { onHookError });
    expect((await call(hooks, "t")).status).toBe("ok");
    await hooks.flush();
    expect(logger.info).toHaveBeenCalledWith(expect.stringContaining("tool t ok"));
    expect(onHookError).toHaveBeenCalled();
  });
});

describe("fault", () => {
  async function results(options: FaultOptions) {
    const hooks = hooksWith(fault(options));
    const all = [];
    for (let n = 0; n < 200; n++) all.push((await call(hooks, "t")).result);
    return all;
  }

  test("a seed picks the same calls each time, at about the rate", async () => {
    const options = { error: "timed out", rate: 0.25, seed: 7 };
    const first = await results(options);
    expect(await results(options)).toEqual(first);
    expect(await results({ ...options, seed: 8 })).not.toEqual(first);
    const failed = first.filter((result) => result === "Error: timed out").length;
    expect(Math.abs(failed - 50)).toBeLessThan(20);
  });

  test("a canned result takes the place of a tool or a model, and a model's error ends the run", async () => {
    expect((await call(hooksWith(fault({ tool: "t", result: { n: 1 } })), "t")).result).toEqual({ n: 1 });
    expect((await finish(hooksWith(fault({ model: "*", result: "canned" })), ["real"])).output).toBe("canned");
    await expect(finish(hooksWith(fault({ model: "*", error: "overloaded" })), ["real"])).rejects.toThrow("overloaded");
  });

  test("a delay holds the call, also past the hook's own time limit", async () => {
    const order: string[] = [];
    await hooksWith(fault({ tool: "slow", delayMs: 1100, timeoutMs: 1000 })).run({}, (run) =>
      Promise.all(["slow", "fast"].map((tool) => run.tool({ tool }, () => order.push(tool)))),
    );
    expect(order).toEqual(["fast", "slow"]);
  });

  test("a session keeps its variant in every process, and the tag says which", async () => {
    const sides = async (variants: FaultOptions["variants"]) => {
      const hooks = hooksWith(fault({ variants }));
      const run = (n: number) =>
        hooks.run({ sessionId: `s${n}` }, async (it) => {
          const reply = await it.llm({ model: "m" }, ({ instructions = "" }) => ({ text: instructions }));
          return `${it.tags.variant}:${reply.text}`;
        });
      return Promise.all(Array.from({ length: 100 }, (_, n) => run(n)));
    };
    const first = await sides({ control: null, terse: "Be brief." });
    expect(await sides({ terse: "Be brief.", control: null })).toEqual(first);
    expect(new Set(first)).toEqual(new Set(["control:", "terse:Be brief."]));
    expect(Math.abs(first.filter((side) => side === "control:").length - 50)).toBeLessThan(15);
  });
});
