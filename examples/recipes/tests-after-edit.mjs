import { createHooks } from "hookplane";
import { verifier } from "hookplane/builtins";

const hooks = createHooks();

hooks.use(verifier({ require: "run_tests", after: ["edit", "write"] }));

await hooks.run({ agent: "coder" }, async (run) => {
  await run.tool({ tool: "run_tests" }, () => "12 passed");
  await run.tool({ tool: "edit", args: { path: "cart.js" } }, () => "saved");
  console.log((await run.stop({ output: "Done." }))?.message);

  await run.tool({ tool: "run_tests" }, () => "12 passed");
  console.log((await run.stop({ output: "Done." }))?.message ?? "The agent may finish.");
});
