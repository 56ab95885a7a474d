import { readdirSync } from "node:fs";
import { join } from "node:path";
import { startScriptedModel } from "hookplane/testing";
import { expect, test } from "vitest";
import { call, resultsIn } from "../../src/coverage/cast.js";
import { root, scratch } from "../support/environment.js";
import { lacksPython, python } from "./support.js";

const cwd = join(root, "examples/python");

test.skipIf(lacksPython("client"))("loop.py", async () => {
  const { stdout } = await python("client", ["loop.py"], { cwd, env: { HOOKPLANE_STORE: join(scratch(), "a.db") } });
  expect(stdout).toBe(
    "denied Refunds over $100 need a manager.\nok Refunded $40.\ndenied This customer has had a refund.\n",
  );
});

for (const file of readdirSync(cwd).filter((name) => name.endsWith("_refunds.py"))) {
  const environment = file.replace("_refunds.py", "").replaceAll("_", "-");
  test.skipIf(lacksPython(environment))(file, async () => {
    const model = await startScriptedModel([call("refund", { amount: 500 }), call("refund", { amount: 100 }), "Done."]);
    const gemini = { GOOGLE_GEMINI_BASE_URL: model.url, GOOGLE_API_KEY: "-", GOOGLE_GENAI_USE_VERTEXAI: "false" };
    const env = {
      ...gemini,
      OPENAI_BASE_URL: `${model.url}/v1`,
      OPENAI_API_KEY: "-",
      HOOKPLANE_STORE: join(scratch(), "a.db"),
    };
    const { stdout, stderr } = await python(environment, [file], { cwd, env }).finally(model.close);
    expect(stdout, stderr).toBe("Refunded $100.\nDone.\n");
    expect(resultsIn(model.requests[1])[0]).toContain("Refunds over $100 need a manager.");
  });
}
