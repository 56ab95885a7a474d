import { existsSync } from "node:fs";
import { resolve } from "node:path";

export const defaultPolicy = "hookplane.yaml";
export const defaultStore = ".hookplane/hookplane.db";

/** The policy's absolute path. A named one need not exist, so that loading it says it is missing. */
export function locatePolicy(named?: string, root = process.cwd()): string | undefined {
  const chosen = named ?? (process.env.HOOKPLANE_POLICY || undefined);
  if (chosen !== undefined) return resolve(root, chosen);
  // A policy saved under the other usual extension must not be passed over in silence.
  return [defaultPolicy, "hookplane.yml"].map((name) => resolve(root, name)).find((path) => existsSync(path));
}

export function isPostgresUrl(location: string): boolean {
  return /^postgres(ql)?:\/\//i.test(location);
}

/** A PostgreSQL URL, or the SQLite file's absolute path. */
export function locateStore(named?: string, root = process.cwd()): string {
  const chosen = named ?? (process.env.HOOKPLANE_STORE || defaultStore);
  return isPostgresUrl(chosen) ? chosen : resolve(root, chosen);
}
