// The README's support table: hookplane coverage --json | node scripts/support-table.mjs
import { json } from "node:stream/consumers";

const { frameworks } = await json(process.stdin);

console.log("| Framework | Events | Decisions | Scenarios passed |\n|---|---|---|---|");
for (const { name, version, checks, scenarios } of frameworks) {
  const cells = ["events", "decisions"].map((kind) => {
    const group = checks.filter(({ group }) => group === kind);
    const count = (side) => group.filter((check) => check[side] === true).length;
    return `${count("native")} / **${count("hookplane")}** of ${group.length}`;
  });
  const passed = scenarios.filter(({ status }) => status === "passed").length;
  console.log(`| ${name} ${version} | ${cells.join(" | ")} | ${passed} of ${scenarios.length} |`);
}
