// Runs every benchmark, or those named, each alone in its own process, and prints one Markdown table.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL(".", import.meta.url));
const all = readdirSync(folder).flatMap((file) => /^(.*)\.bench\.mjs$/.exec(file)?.[1] ?? []);
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = names.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${all.join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}\n`);
console.log("| Work | Beside | Result | Target | Measured |\n|---|---|---|---|---|");
for (const name of names) {
  const { status } = spawnSync(process.execPath, ["--expose-gc", `${folder}${name}.bench.mjs`], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
