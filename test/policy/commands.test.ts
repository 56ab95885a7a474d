import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { starterPolicy } from "../../src/policy/starter.js";
import { cli, root } from "../support/environment.js";
import { folderWith, policyOf } from "./support.js";

async function check(text: string, ...flags: string[]) {
  return cli(["check", ...flags], { cwd: folderWith({ "hookplane.yaml": text }) });
}

describe("init", () => {
  test("writes a starter that passes, names its schema and keeps the store out of git", async () => {
    const cwd = folderWith({ ".gitignore": "dist\r\nlogs" });
    expect((await cli(["init"], { cwd })).code).toBe(0);
    const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(
      readFileSync(join(cwd, "hookplane.yaml"), "utf8"),
    )!;
    expect(existsSync(new URL(schema!))).toBe(true);
    expect(await cli(["check"], { cwd })).toMatchObject({ code: 0, stdout: expect.stringContaining("5 tests passed") });
    expect(readdirSync(cwd).sort()).toEqual([".gitignore", "hookplane.yaml"]);
    expect((await cli(["init", "--policy", "more/p.yaml"], { cwd })).code).toBe(0);
    expect(readFileSync(join(cwd, ".gitignore"), "utf8")).toBe("dist\r\nlogs\r\n.hookplane/\r\n");
  });

  test("takes no name that the docs register in code, since openHooks would then refuse that hook", () => {
    const pages = ["README.md", "docs/recipes.md", "docs/hooks.md"].map((page) =>
      readFileSync(join(root, page), "utf8"),
    );
    const inCode = Array.from(pages.join().matchAll(/name: "([\w-]+)"/g), ([, name]) => name);
    expect(inCode).toContain("big-refunds");
    expect(inCode.filter((name) => starterPolicy.includes(`name: ${name}\n`))).toEqual([]);
  });

  test.each(["hookplane.yaml", "hookplane.yml"])("leaves %s alone", async (name) => {
    const cwd = folderWith({ [name]: "mine" });
    expect(await cli(["init"], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("exists already") });
    expect([readdirSync(cwd), readFileSync(join(cwd, name), "utf8")]).toEqual([[name], "mine"]);
  });
});

describe("check", () => {
  test("passes the example, with its module, prices and totals", async () => {
    const { code, stdout } = await cli(["check", "--json"], { cwd: join(root, "examples/policy") });
    expect(JSON.parse(stdout).tests.map(({ actual }: any) => actual)).toEqual([
      "ask",
      "rewrite",
      "deny",
      "allow",
      "deny",
    ]);
    expect(code).toBe(0);
  });

  test("exits 1 for a failing test, and says why each failed", async () => {
    const rules = policyOf(
      "{ name: big, event: tool_start, tool: a, when: args.n > 1, deny: Too big }",
      "{ name: dry, event: tool_start, tool: b, rewrite: { args.dry: true } }",
      "{ name: trial, event: tool_start, deny: No, shadow: true }",
      "{ name: gate, event: stop, when: has(state.edits), block: Test it }",
    );
    const cases = [
      ["event: tool_start, tool: a, args: { n: 2 }, expect: allow", 'got deny from "big": Too big'],
      ["event: tool_start, tool: a, expect: allow", "No such key: n"],
      ["event: tool_start, tool: a, args: { n: 2 }, expect: deny, hook: dry", 'from "dry"'],
      ["event: tool_start, tool: a, args: { n: 2 }, expect: deny, reason: small", '"small"'],
      ["event: tool_start, tool: b, expect: rewrite, gives: { args.dry: false }", "args.dry"],
      ["event: tool_start, tool: c, expect: deny", "got allow"],
      ["event: tool_start, tool: b, expect: allow"],
      ["event: stop, state: { edits: 1 }, expect: block, hook: gate, reason: Test"],
      ["event: stop, expect: allow"],
    ];
    const { code, stdout } = await check(
      `${rules}tests:\n${cases.map(([each]) => `  - { ${each} }\n`).join("")}`,
      "--json",
    );
    const expected = cases.map(([, why]) =>
      why ? { ok: false, message: expect.stringContaining(why) } : { ok: true },
    );
    expect(JSON.parse(stdout)).toMatchObject({ ok: false, tests: expected });
    expect(code).toBe(1);
  });

  test("exits 2 for an invalid policy, as text or JSON", async () => {
    const text = policyOf('{ name: r, event: stop, "de\\e[2Jny": No }');
    const { code, stderr } = await check(text);
    expect([code, stderr]).toEqual([2, expect.stringContaining('hookplane.yaml:3:29: Unknown key "de\\u001b[2Jny"')]);
    const json = await check(text, "--json");
    expect(JSON.parse(json.stdout)).toMatchObject({ ok: false, problems: [{ line: 3, column: 29 }] });
    expect(json.code).toBe(2);
  });

  test("exits 2 where there is no policy", async () => {
    const outcome = await cli(["check"], { cwd: folderWith({}) });
    expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining("hookplane init") });
  });
});
