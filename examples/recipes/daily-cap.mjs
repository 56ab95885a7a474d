import { fileURLToPath } from "node:url";
import { openHooks } from "hookplane";

const hooks = await openHooks({ policy: fileURLToPath(new URL("daily-cap.yaml", import.meta.url)) });

function answer(tenant, plan) {
  return hooks.session({ tags: { tenant, plan } }, runAgent);
}

/** Each run costs $0.50. */
function runAgent() {
  const reply = { text: "Hi.", usage: { inputTokens: 250_000, outputTokens: 0 } };
  return hooks.run({}, (run) => run.llm({ model: "demo" }, () => reply));
}

for (const [tenant, plan] of Object.entries({ acme: "free", globex: "pro" })) {
  let runs = 0;
  try {
    for (; runs < 50; runs++) await answer(tenant, plan);
  } catch (error) {
    if (error.code !== "denied") throw error;
    console.log(`${tenant}: ${error.hook} after ${runs} runs`);
  }
}
await hooks.close();
