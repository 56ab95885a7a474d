import type { Command } from "commander";

/** Each file's default export is its command. */
export const commands: Record<string, () => Promise<{ default: Command }>> = {
  coverage: () => import("./coverage.js"),
  import: () => import("./import.js"),
  report: () => import("./report.js"),
  advise: () => import("./advise.js"),
};
