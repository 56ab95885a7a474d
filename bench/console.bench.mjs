// The console on a long run, and what readers of the live stream cost an agent.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { get } from "node:http";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { openHooks } from "hookplane";
import { launch } from "../test/console/browser.mjs";
import { compare, duration, quick, result } from "./harness.mjs";
import { sqlitePath } from "./store-support.mjs";

const cli = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));

async function served() {
  const store = sqlitePath();
  const env = { ...process.env, HOOKPLANE_TOKEN: "", HOOKPLANE_TOKENS: "" };
  const child = spawn(process.execPath, [cli, "serve", "--port", "0", "--store", store], { env });
  process.on("exit", () => child.kill());
  const [link, url, token] = /(http\S+)#token=(\S+)/.exec((await once(child.stdout, "data"))[0]);
  return { link, url, token, hooks: await openHooks({ store, policy: false }) };
}

/** One conversation that grows with every turn. A turn is four events. */
function converse(hooks, turns, found = "found") {
  return hooks.run({ input: "Go" }, async (run) => {
    const messages = [];
    for (let turn = 0; turn < turns; turn++) {
      messages.push({ role: "user", parts: [{ type: "text", content: `Result ${turn}` }] });
      await run.llm({ model: "gpt-4.1", messages }, () => ({ text: `Step ${turn}` }));
      await run.tool({ tool: "search", args: { turn } }, () => found);
    }
    return run.runId;
  });
}

async function stalledReaders() {
  const [watched, alone] = [await served(), await served()];
  const headers = { authorization: `Bearer ${watched.token}` };
  const readers = Array.from({ length: 20 }, () => get(`${watched.url}api/stream`, { headers }));
  await Promise.all(readers.map((reader) => once(reader, "response")));
  // Enough to fill every socket, so that the readers are stalled when the timing starts.
  for (const { hooks } of [watched, alone]) await converse(hooks, 100, "word ".repeat(20_000));
  const work = ({ hooks }) => converse(hooks, 5);
  const times = await compare({ watched: () => work(watched), alone: () => work(alone) }, { calls: 10 });
  const detail = `${duration(times.watched)} against ${duration(times.alone)}`;
  const value = times.watched / times.alone;
  result({ work: "a run with 20 stalled readers of the stream", beside: "with none", value, atMost: 1.2, detail });
}

async function scrolling(program) {
  const { link, url, hooks } = await served();
  const browser = await launch(program);
  const opened = async (turns) => {
    const runId = await converse(hooks, turns);
    const page = await browser.newPage();
    await page.goto(link);
    const started = performance.now();
    await page.goto(`${url}#/runs/${runId}`);
    const tree = page.getByRole("tree");
    // A turn is two rows of 32 pixels.
    while ((await tree.evaluate((box) => box.scrollHeight)) < turns * 64) await page.waitForTimeout(50);
    return { loadMs: performance.now() - started, scroll: () => tree.evaluate(scrollFrames, 30) };
  };
  const [short, long] = [await opened(50), await opened(quick ? 100 : 1250)];
  const times = await compare({ short: short.scroll, long: long.scroll }, { rounds: 10 });

  result({
    work: "a frame of scrolling through a run of 5,000 events",
    beside: "one of 200",
    value: times.long / times.short,
    atMost: 1.2,
    detail: `${duration(times.long / 30)} against ${duration(times.short / 30)}; all loaded in ${duration(long.loadMs)}`,
  });
  await browser.close();
}

async function scrollFrames(box, frames) {
  for (let frame = 0; frame < frames; frame++) {
    box.scrollTop = (box.scrollTop + 160) % (box.scrollHeight - box.clientHeight);
    await new Promise(requestAnimationFrame);
  }
}

await stalledReaders();
const program = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
if (program) await scrolling(program);
else console.error("Skipped scrolling: chromium is not on the PATH.");
process.exit();
