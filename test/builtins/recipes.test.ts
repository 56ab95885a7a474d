import { join } from "node:path";
import { expect, test } from "vitest";
import { root, runProcess, scratch } from "../support/environment.js";

async function recipe(name: string, { args = [] as string[], cwd = scratch(), env = {} } = {}) {
  const file = join(root, `examples/recipes/${name}.mjs`);
  const { code, stdout, stderr } = await runProcess(process.execPath, [file, ...args], { cwd, env });
  return { code, stderr, lines: stdout.trimEnd().split("\n") };
}

const greeting = "the model reads: You are talking to Acme, who is on the pro plan.";

test.each([
  ["load-customer", ["fetching customer c17", greeting, greeting]],
  ["skip-the-model", ["We are open from 9 to 5.", "From the model."]],
  ["tests-after-edit", [expect.stringContaining("call run_tests successfully after"), "The agent may finish."]],
  ["daily-cap", ["acme: free-cap after 2 runs", "globex: pro-cap after 10 runs"]],
  ["unit-test", expect.arrayContaining([expect.stringMatching(/pass 1$/)])],
])("%s", async (name, lines) => {
  expect(await recipe(name)).toMatchObject({ code: 0, lines });
});

test("shadow-rollout reports first and enforces later", async () => {
  const would = "internal-mail would deny: press@example.org is outside the company.";
  expect((await recipe("shadow-rollout")).lines).toEqual(["team@example.com: ok", would, "press@example.org: ok"]);
  const enforced = await recipe("shadow-rollout", { env: { ENFORCE_MAIL_RULE: "1" } });
  expect(enforced.lines).toEqual(["team@example.com: ok", "press@example.org: denied"]);
});

test("chat-approval refunds once, in a later process", async () => {
  const cwd = scratch();
  const first = await recipe("chat-approval", { cwd });
  expect(first.lines).toEqual([expect.stringMatching(/^chat: Refund \$500\? Approve with \S+$/), "pending"]);
  const args = first.lines[0]!.split(" ").slice(-1);
  expect((await recipe("chat-approval", { cwd, args })).lines).toEqual(["refunded $500", "ok"]);
  expect(await recipe("chat-approval", { cwd, args })).toMatchObject({ code: 1, lines: [""] });
});
