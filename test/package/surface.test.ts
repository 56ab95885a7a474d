import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createHooks } from "hookplane";
import { expect, it } from "vitest";
import { entries } from "../../scripts/entries.mjs";
import { buildProgram } from "../../src/cli/program.js";
import { errorCodes } from "../../src/core/errors.js";
import { eventMap, statuses } from "../../src/core/events.js";
import { root } from "../support/environment.js";

const read = (path: string) => readFileSync(join(root, path), "utf8");
const namesIn = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]!);

/** From the source, which has the types too and needs no framework to load. */
function exportsOf(file: string): string[] {
  const source = read(file);
  const listed = namesIn(source, /^export (?:type )?\{([^}]*)\}/gm).flatMap((list) => list.split(","));
  const declared = namesIn(source, /^export (?:async )?(?:function|const|class|interface|type) (\w+)/gm);
  const passedOn = namesIn(source, /^export \* from "(.*)\.js"/gm).flatMap((from) =>
    exportsOf(join(file, "..", `${from}.ts`)),
  );
  return [...listed.map((name) => name.trim().split(" ").at(-1)!).filter(Boolean), ...declared, ...passedOn];
}

/** Each key of the schema, under the definition or the built-in that holds it. */
function keysOf(schema: any, path: string): string[] {
  if (typeof schema !== "object" || schema === null) return [];
  const place = schema.if?.properties?.use?.const ?? path;
  return Object.entries(schema).flatMap(([name, inner]: [string, any]) =>
    name === "properties"
      ? Object.entries(inner).flatMap(([key, value]) => [`${place}.${key}`, ...keysOf(value, `${place}.${key}`)])
      : keysOf(inner, place),
  );
}

it("offers all that it has promised, and nothing by accident", async () => {
  const manifest = JSON.parse(read("package.json"));
  const { commands } = await buildProgram();
  const api = read("docs/api.md") + read("docs/protocol.md");
  const surface = [
    ...Object.keys(manifest.exports).map((path) => `subpath ${path}`),
    ...Object.entries<string>(entries).flatMap(([entry, file]) =>
      exportsOf(file).map((name) => `export ${entry} ${name}`),
    ),
    ...Object.keys(createHooks()).map((member) => `hooks.${member}`),
    ...Object.entries(eventMap).flatMap(([type, { fields }]) => fields.map((field) => `event ${type}.${field}`)),
    ...statuses.map((status) => `status ${status}`),
    ...errorCodes.map((code) => `error ${code}`),
    ...keysOf(JSON.parse(read("hookplane.schema.json")), "").map((key) => `policy ${key}`),
    ...commands.flatMap((command) => command.options.map((option) => `flag ${command.name()} ${option.long}`)),
    ...namesIn(api, /`((?:GET|POST|DELETE) \/[\w/:]+)/g).map((route) => `route ${route}`),
    ...namesIn(read("python/src/hookplane/__init__.py"), /^ {4}"(\w+)",$/gm).map((name) => `python ${name}`),
  ];
  await expect(`${[...new Set(surface)].sort().join("\n")}\n`).toMatchFileSnapshot("surface.txt");
});
