import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lacks, root, runProcess } from "../support/environment.js";
import { hostNames, madeUpKey, policyOf, project, unpaired } from "./support.js";

const folder = join(root, "test/coding/hosts");
const isolation = [...(process.getuid?.() === 0 ? [] : ["--map-root-user"]), "--net"];
const missing =
  lacks("the coding agents (npm ci --ignore-scripts in test/coding/hosts)", existsSync(join(folder, "node_modules"))) ||
  lacks("unshare and ip, for a network namespace", spawnSync("unshare", [...isolation, "ip", "link"]).status === 0);

const shell = {
  "claude-code": (command: string) => ({ tool: "Bash", args: { command } }),
  codex: (cmd: string) => ({ tool: "exec_command", args: { cmd } }),
  gemini: (command: string) => ({ tool: "run_shell_command", args: { command } }),
};
const about = (word: string, rule: object) => ({
  name: word,
  event: "tool_start",
  tool: "shell",
  when: `args.command.contains("${word}")`,
  ...rule,
});
const policy = policyOf(
  about("denied", { deny: "That marker is forbidden." }),
  about("asked", { ask: "May it?" }),
  about("original", { rewrite: { "args.command": "touch rewritten" } }),
  { name: "files", event: "tool_start", tool: "write", deny: "No new files." },
  { use: "redact", with: { events: ["tool_end"] } },
  { name: "context", event: "run_start", inject: "The code word is heron." },
  { name: "gate", event: "stop", block: "Check your work.", maxBlocks: 2 },
);

describe.skipIf(missing)("the real program", () => {
  test.each(hostNames)("%s obeys the policy, and is recorded", async (host) => {
    const p = project(host, policy);
    p.write("notes.txt", `key ${madeUpKey}\n`);
    mkdirSync(join(p.root, "node_modules"));
    symlinkSync(root, join(p.root, "node_modules/hookplane"));
    await p.run(["install", host]);
    const file = { file_path: join(p.root, "written"), content: "x" };
    const input = "*** Begin Patch\n*** Add File: written\n+x\n*** End Patch\n";
    const writes = {
      "claude-code": { toolCalls: [{ tool: "Write", args: file }] },
      codex: { items: [{ type: "custom_tool_call", id: "ctc_1", call_id: "patch_1", name: "apply_patch", input }] },
      gemini: { toolCalls: [{ tool: "write_file", args: file }] },
    };
    // Headless, Gemini CLI exits at an `ask`, without running the tool.
    const asked = host === "gemini" ? [] : ["touch asked"];
    const commands = ["touch denied", "touch allowed", "touch original", "cat notes.txt", ...asked];
    const replies = [{ toolCalls: commands.map(shell[host]) }, writes[host]];
    const job = JSON.stringify({ host, project: p.root, home: p.home, replies });
    const session = await runProcess("unshare", [...isolation, process.execPath, join(folder, "session.mjs")], {
      input: job,
    });
    const { code, stderr, requests, rejections } = JSON.parse(session.stdout);
    expect({ code, rejections }, stderr).toEqual({ code: 0, rejections: [] });

    const markers = ["denied", "allowed", "original", "rewritten", "asked", "written"];
    expect(markers.filter((name) => existsSync(join(p.root, name)))).toEqual(["allowed", "rewritten"]);
    const read = JSON.stringify(requests.at(-1));
    for (const words of ["That marker is forbidden", "No new files", "heron", "[redacted:", "Check your work."]) {
      expect(read.includes(words), words).toBe(true);
    }
    expect(JSON.stringify(requests).includes(madeUpKey)).toBe(false);
    // Two with tools, a draft, and one for each of the gate's two blocks.
    expect(requests).toHaveLength(5);

    const records = await p.records();
    expect(unpaired(records)).toEqual([]);
    const ends = records.filter(({ type }) => type === "run_end");
    expect(ends).toMatchObject([{ status: "blocked", usage: { inputTokens: 500, outputTokens: 100 } }]);
    expect(ends[0].costUsd).toBeGreaterThan(0);
  });
});
