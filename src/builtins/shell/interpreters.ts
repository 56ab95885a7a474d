import { byName, parseArgs } from "./args.js";
import type { Command } from "./command.js";

/** Each language's flags for code, and for whatever else takes the place of a script. */
const languages = byName({
  "python pypy": { code: "-c", other: "-m" },
  "node nodejs bun": { code: "-e -p --eval --print", other: "" },
  perl: { code: "-e -E", other: "" },
  ruby: { code: "-e", other: "" },
  php: { code: "-r", other: "-f" },
});

/** The code in another language that a command line holds or pipes in, if it does. */
export function inlineCode({ program, args, input }: Command): string | undefined {
  const language = languages.get(program.replace(/\d\.?\d{0,2}$/, ""));
  if (language === undefined) return undefined;
  const { operands, value, has } = parseArgs(args, `${language.code} ${language.other}`, true);
  const code = value(...language.code.split(" "));
  if (code !== undefined || has(language.other)) return code;
  return operands.length === 0 || operands[0] === "-" ? input : undefined;
}
