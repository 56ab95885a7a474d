import type { DriverEntry } from "../driver.js";

/** Each file's default export is its driver. */
export const drivers: readonly DriverEntry[] = [
  // One entry for each framework, in the order of the table.
  { name: "openai-agents", package: "@openai/agents", needs: ["zod"], load: () => import("./openai-agents.js") },
  { name: "adk", package: "@google/adk", needs: ["zod"], load: () => import("./adk.js") },
];
