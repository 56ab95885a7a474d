// Installs each named folder's locked packages, unless they are there already, so that a fresh clone just works.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

for (const folder of process.argv.slice(2)) {
  const stamp = join(folder, "node_modules/.lockfile-hash");
  const hash = createHash("sha256")
    .update(readFileSync(join(folder, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) continue;
  console.error(`Installing the packages of ${join(folder, "package.json")}…`);
  const command = "npm install --no-save --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error";
  execSync(command, { cwd: folder, stdio: ["ignore", process.stderr, process.stderr] });
  writeFileSync(stamp, hash);
}
