import { createHooks } from "hookplane";
import { budget, shellGuard } from "hookplane/builtins";

const hooks = createHooks().use(shellGuard(), budget({ usd: 50, per: "tenant", window: "day" }));

// The command is only judged: this tool runs nothing.
const call = await hooks.run({ tags: { tenant: "acme" } }, (run) =>
  run.tool({ tool: "bash", args: { command: "git reset --hard" } }, () => "done"),
);
console.log(call.status);
