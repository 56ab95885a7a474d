import { command } from "./command.js";

/** For the help alone: main.ts starts this command without loading the others' parser. */
export default command("hook", [])
  .description("answer a coding agent's hook call, which it sends on stdin")
  .argument("<host>", "claude-code, codex or gemini")
  .option(
    "--policy <file>",
    "the policy file (default: $HOOKPLANE_POLICY, else the nearest one to the session's folder)",
  )
  .option("--store <location>", "a SQLite path or postgres:// URL (default: $HOOKPLANE_STORE, else beside the policy)")
  .option("--required", "refuse everything where no policy is found")
  .option("--timeout <seconds>", "fail closed after this long (default: 20, and 570 for a stop)");
