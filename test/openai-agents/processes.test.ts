import { join } from "node:path";
import { startScriptedModel } from "hookplane/testing";
import { expect, onTestFinished, test } from "vitest";
import { collect, newStorePath, stored } from "../support/engine.js";
import { runProcess } from "../support/environment.js";

test("a paused call that a new process resumes with a new context runs once, and its guard asks once", async () => {
  const model = await startScriptedModel([{ toolCalls: [{ tool: "refund", args: { amount: 500 } }] }, "Done."]);
  onTestFinished(() => model.close());
  const store = newStorePath();
  async function start(input: string) {
    const args = [join(import.meta.dirname, "pausing-agent.mjs"), model.url, store];
    const { code, stdout, stderr } = await runProcess(process.execPath, args, { input });
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  const paused = await start("");
  expect(paused).toMatchObject({ ran: [], asked: [], waiting: 1 });
  expect(await start(paused.state)).toMatchObject({ ran: [{ amount: 500 }], asked: ["refund"], waiting: 0 });
  const [first, second] = await collect((await stored({ store })).records({ type: "run_start" }));
  expect(second).toMatchObject({ resumedFrom: first.runId, sessionId: first.sessionId });
});
