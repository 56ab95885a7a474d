import { resolve } from "node:path";
import { buildPolicy, type LoadedPolicy } from "./build.js";
import { compilePolicy } from "./compile.js";
import { readPolicy } from "./read.js";

export type { LoadedPolicy };

/** Reads and checks a policy, and loads its modules. It rejects with code `invalid_policy`, naming every problem. */
export async function loadPolicy(path: string): Promise<LoadedPolicy> {
  const file = resolve(path);
  const text = readPolicy(file);
  return buildPolicy(await compilePolicy(text, file), text);
}
