import { resolve } from "node:path";
import { buildPolicy, type Policy } from "./build.js";
import { compilePolicy } from "./compile.js";
import { readPolicy } from "./read.js";

export type { Policy };

/** Reads and checks a policy, and loads its modules. It rejects with code `invalid_policy`, naming every problem. */
export async function loadPolicy(path: string): Promise<Policy> {
  const file = resolve(path);
  const text = readPolicy(file);
  return buildPolicy(await compilePolicy(text, file), text);
}
