import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { pythonDriver } from "../../src/coverage/python/driver.js";
import { pythonFrameworks } from "../../src/coverage/python/frameworks.js";
import { scenarios } from "../../src/coverage/scenarios/index.js";
import { Trial } from "../../src/coverage/trial.js";
import { interpreter, lacksPython } from "../python/support.js";
import { cli, scratch } from "../support/environment.js";

/** Runs `coverage --python` on an interpreter that has only the metadata of these distributions. */
function coverageWith(versions: Record<string, string>, ...names: string[]) {
  const cwd = scratch();
  for (const [name, version] of Object.entries(versions)) {
    const folder = join(cwd, `${name.replaceAll("-", "_")}-${version}.dist-info`);
    mkdirSync(folder);
    writeFileSync(join(folder, "METADATA"), `Name: ${name}\nVersion: ${version}\n`);
  }
  return cli(["coverage", ...names, "--python", interpreter("client")], { cwd, env: { PYTHONPATH: cwd } });
}

const autogen = { "autogen-agentchat": "0.7.5", "autogen-ext": "0.7.5", openai: "3.0.0", tiktoken: "0.9.0" };
const pydanticAi = { "pydantic-ai-slim": "2.82.0", openai: "3.0.0" };

describe.skipIf(lacksPython("client"))("coverage --python", () => {
  test.each([
    ["AutoGen without MCP", autogen, 'pip install "autogen-ext[mcp,openai]" "mcp<2"'],
    ["AutoGen with an MCP that it cannot import", { ...autogen, mcp: "2.4.1" }, "needs mcp<2: pip install"],
    ["Pydantic AI without MCP", pydanticAi, 'pip install "pydantic-ai-slim[mcp,openai]"'],
    ["Pydantic AI without FastMCP's client", { ...pydanticAi, "fastmcp-slim": "4.2.5" }, "needs mcp: pip install"],
  ])("skips %s, and names the fix", async (_, versions, fix) => {
    const { code, stderr } = await coverageWith(versions);
    expect([code, stderr]).toEqual([2, expect.stringContaining(fix)]);
  });

  test("a skip is an error for a framework that is named, although another could be measured", async () => {
    const { code, stderr } = await coverageWith({ ...autogen, "openai-agents": "0.28.0" }, "python/autogen");
    expect([code, stderr]).toEqual([2, expect.stringContaining("Cannot measure python/autogen: its test agent needs")]);
  });

  test("names the exception before its traceback", async () => {
    const folder = scratch();
    writeFileSync(join(folder, "agents.py"), 'raise ImportError("No such thing.")');
    vi.stubEnv("PYTHONPATH", folder);
    const driver = pythonDriver(pythonFrameworks.find(({ id }) => id === "openai-agents")!, interpreter("client"));
    onTestFinished(() => {
      driver.close();
      vi.unstubAllEnvs();
    });
    await expect(scenarios[0]!.run(new Trial(driver, "chat", false))).rejects.toThrow(/^ImportError: No such thing/);
  });
});
