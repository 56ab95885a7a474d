import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { parse } from "yaml";

const folder = new URL("mutants/", import.meta.url);

/**
 * Each mutant puts `replacement` in place of `text` in `file`, and must make one of the tests in
 * `test` whose names match `filter` fail. With `build`, those tests run the built command.
 */
export const mutants = readdirSync(folder).flatMap((list) => {
  const entries = Object.entries(parse(readFileSync(new URL(list, folder), "utf8")));
  return entries.map(([name, mutant]) => ({ ...mutant, name: `${basename(list, ".yaml")}/${name}` }));
});

export function applyMutant({ file, text, replacement }, source) {
  const parts = source.split(text);
  if (parts.length !== 2) throw new Error(`Its text is in ${file} ${parts.length - 1} times, and must be there once.`);
  return parts.join(replacement);
}
