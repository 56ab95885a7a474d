import { join } from "node:path";
import { startScriptedModel } from "hookplane/testing";
import { expect, onTestFinished, test } from "vitest";
import { script } from "../../examples/support-agent/script.mjs";
import { cli, root, runProcess, scratch } from "../support/environment.js";

function run(example: string, env: Record<string, string> = {}) {
  const clean = { OPENAI_API_KEY: undefined, OPENAI_BASE_URL: undefined, HOOKPLANE_STORE: undefined };
  return runProcess(process.execPath, [join(root, "examples", example)], { cwd: scratch(), env: { ...clean, ...env } });
}

test("the adapter's example denies the nested refund", async () => {
  const { stdout, code } = await run("openai-agents.mjs");
  expect([code, stdout]).toEqual([
    0,
    "clerk: refund denied\nsupport: clerk ok\nA colleague will look at your refund.\n",
  ]);
});

test.each(["scripted-model.mjs", "test-hook.mjs"])("the assertions of %s hold", async (example) => {
  expect(await run(example)).toMatchObject({ code: 0, stderr: "" });
});

test("the support agent shows each kind of hook, then the timeline, the cost and the chain's check", async () => {
  const { stdout, stderr, code } = await run("support-agent/main.mjs");
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout.match(/(?<=^ {2}ran +)\w+/gm)).toEqual(["get_order", "refund", "post_message"]);
  for (const line of [
    /scripted one on loopback/,
    /deny +delete_account, by keep-accounts/,
    /ask +A refund of \$480 .* the example approves it itself/,
    /masked +.*\[secret:/,
    /block +stop, by must-reply/,
    /broken +The hook broken-metrics failed/,
    /hookplane show .*triage.*billing.*Cost: \$0\.0015.*hookplane verify.*npx hookplane serve\n$/s,
  ]) {
    expect(stdout).toMatch(line);
  }
  expect(stdout).not.toContain("51Hq7ZtK2mXw9RbV4nLc8YdP");
});

test("OPENAI_BASE_URL takes the support agent to another model", async () => {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  const { stdout, code } = await run("support-agent/main.mjs", { OPENAI_BASE_URL: `${model.url}/v1` });
  expect([code, model.requests.length]).toEqual([0, 7]);
  expect(stdout).not.toContain("scripted");
});

test("the support agent's policy passes its own tests", async () => {
  expect((await cli(["check", "--policy", join(root, "examples/support-agent/hookplane.yaml")])).code).toBe(0);
});
