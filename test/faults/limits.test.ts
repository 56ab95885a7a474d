// Each stated limit, from below and from above, in a process whose heap and time are capped.
// The shell commands here are text for the parser, and are never run.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { cliPath, root, runProcess, scratch } from "../support/environment.js";

vi.setConfig({ testTimeout: 600_000 });

const MiB = 1 << 20;
const nested = (levels: number) => `${"[".repeat(levels)}${"]".repeat(levels)}`;

/** A process that passes a cap is ended by a signal, and so has no exit code. */
function capped(args: string[], cwd: string) {
  return runProcess(process.execPath, ["--max-old-space-size=384", ...args], { cwd, timeout: 240_000 });
}

function withFile(name: string, text: string) {
  const folder = scratch();
  writeFileSync(join(folder, name), text);
  return (...args: string[]) => capped([cliPath, ...args], folder);
}

describe("a policy", () => {
  const check = (text: string) => withFile("hookplane.yaml", text)("check");
  const rule = (n: number) => `- {name: r${n}, event: tool_start, tool: t${n}, when: args.n > ${n}, deny: No}\n`;
  const rules = (count: number) => `version: 1\nhooks:\n${Array.from({ length: count }, (_, n) => rule(n)).join("")}`;
  const when = (condition: string) => rules(1).replace("args.n > 0", `'${condition}'`);
  const doubling = Array.from({ length: 60 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("");

  it("of 10,000 rules and exactly 1 MiB loads, and its last rule decides", async () => {
    const text = `${rules(10_000)}tests: [{event: tool_start, tool: t9999, args: {n: 10000}, expect: deny}]\n#`;
    expect(await check(text.padEnd(MiB))).toMatchObject({ code: 0, stdout: expect.stringContaining("1 test passed") });
  });

  it.each([
    ["one byte too long", () => `${rules(1)}#`.padEnd(MiB + 1), /1 MiB/],
    ["with one rule too many", () => rules(10_001), /10,?000/],
    ["of nothing but brackets", () => `a: ${nested(MiB / 2 - 2)}`, /200 levels/],
    ["whose aliases double 60 times", () => `version: 1\na0: &a0 [x]\n${doubling}`, /aliases/],
    ["with a condition in 100,000 brackets", () => when(`${nested(100_000)} == args.n`), /yaml:3:.*(deep|nest)/i],
  ])("%s is refused, with the limit's name", async (_, text, limit) => {
    const { code, stdout, stderr } = await check(text());
    expect({ code, said: stdout + stderr }).toEqual({ code: 2, said: expect.stringMatching(limit) });
  });
});

describe("a call under a guard's parser", () => {
  /** `args` is JavaScript, so that only the capped process holds the payload. */
  async function judge(guard: string, args: string) {
    const program = `
      import { createHooks } from "hookplane";
      import { ${guard} } from "hookplane/builtins";
      const fill = (unit, bytes) => unit.repeat(bytes / unit.length);
      const hooks = createHooks({ onHookError: (error) => console.error(error.message) }).use(${guard}());
      const { status } = await hooks.run({}, async (run) => {
        const call = await run.tool({ tool: "bash", args: ${args} }, () => "");
        console.error(call.reason);
        return call;
      });
      process.stdout.write(status);`;
    const { code, stdout, stderr } = await capped(["--input-type=module", "-e", program], root);
    return { code, status: stdout, said: stderr };
  }
  const stopped = (why: RegExp) => ({ code: 0, status: "denied", said: expect.stringMatching(why) });

  it.each([
    ["shellGuard", `fill("x", ${16 * MiB - 20}) + "; git reset --hard"`, /uncommitted/],
    ["shellGuard", `fill("ls -l;", ${5 * MiB}) + "git reset --hard"`, /uncommitted/],
    ["pathGuard", `fill("cat a\\n", ${5 * MiB}) + "cat .env"`, /protected/],
    ["shellGuard", `fill("env ", 4 * 190) + "git reset --hard"`, /uncommitted/],
  ])("%s reads to the end of %s", async (guard, command, why) => {
    expect(await judge(guard, `{ command: ${command} }`)).toEqual(stopped(why));
  });

  it.each([
    ["shellGuard", `{ command: fill("ls;;", ${16 * MiB + 4}) }`, /16 MiB/],
    ["pathGuard", `{ command: fill("ls;;", ${16 * MiB + 4}) }`, /16 MiB/],
    ["shellGuard", `{ command: fill("env ", 4 * 20_000) + "ls" }`, /limit/],
    ["shellGuard", `{ command: fill("( ", 20_000) + "ls" + fill(" )", 20_000) }`, /200 levels/],
    ["shellGuard", `{ command: fill("( ", 200_000) + "ls" + fill(" )", 200_000) }`, /200,000 operators/],
    ["shellGuard", `{ command: "echo " + fill("$(", 200_000) + "ls" + fill(")", 100_000) }`, /past the limit/],
    ["shellGuard", `{ command: "echo " + fill("{a,b}", 500) }`, /expands past the limit/],
    ["pathGuard", `{ command: "ls", more: JSON.parse(fill("[", 100_000) + fill("]", 100_000)) }`, /200 levels/],
  ])("%s refuses %s", async (guard, args, limit) => {
    expect(await judge(guard, args)).toEqual(stopped(limit));
  });
});

describe("a trace", () => {
  const conversation = (args: string, result: string) => {
    const call = { id: "c", type: "function", function: { name: "look", arguments: args } };
    const messages = [
      { role: "user", content: "Look." },
      { role: "assistant", tool_calls: [call] },
      { role: "tool", tool_call_id: "c", content: result },
      { role: "assistant", content: "Done." },
    ];
    return `${JSON.stringify({ messages })}\n`;
  };
  const sound = conversation("{}", "fine");

  it.each([
    ["a result of 15 MiB", () => conversation("{}", "a b ".repeat((15 * MiB) / 4))],
    ["a result of 17 MiB", () => conversation("{}", "a b ".repeat((17 * MiB) / 4))],
    ["arguments 300 levels deep", () => conversation(`{"a":${nested(300)}}`, "")],
  ])("with %s is imported, and verifies", async (_, text) => {
    const hookplane = withFile("trace.jsonl", text() + sound);
    expect(await hookplane("import", "trace.jsonl")).toMatchObject({ code: 0 });
    expect(JSON.parse((await hookplane("report", "--json")).stdout).totals.toolCalls).toBe(2);
    expect(await hookplane("verify")).toMatchObject({ code: 0 });
  });

  it.each([
    ["arguments 100,000 levels deep", () => conversation(`{"a":${nested(100_000)}}`, "")],
    ["nothing but 8 MiB of brackets", () => `{"messages":${nested(4 * MiB)}}\n`],
  ])("loses only the line that has %s", async (_, text) => {
    const hookplane = withFile("trace.jsonl", sound + text() + conversation("{}", "also fine"));
    const named = expect.stringMatching(/trace\.jsonl:2: .*nested/);
    expect(await hookplane("import", "trace.jsonl")).toMatchObject({ code: 2, stderr: named });
    expect(JSON.parse((await hookplane("report", "--json")).stdout).totals.toolCalls).toBe(2);
  });
});
