// Text for the parser. None of it is ever run.
import fc from "fast-check";
import { shellGuard } from "hookplane/builtins";
import { type ParsedScript, parse } from "unbash";
import { print } from "unbash/printer";
import { expect, test } from "vitest";
import { parseInPieces } from "../../src/builtins/shell/pieces.js";
import { allowed, asked, denied } from "./shell-cases.js";
import { decider } from "./support.js";

const traps = [
  "cat <<E; ls; ls\nls; ls\nE\n:",
  "ls # a; b; c\n:",
  "echo a\\; b \\\n c",
  "echo 'a; b\nc' \"d; $(e; f)\" `g; h`",
  "a &&\n b |\n c",
  "case a in b) c;; d) e;& esac",
  "for ((a; b; c)); do d; done",
  "f()\n{ a; b; }",
];
const statements = (script: ParsedScript) => script.commands.map((one) => print({ ...script, commands: [one] }));

test("a script parsed in pieces has the statements that it has whole", () => {
  const sound = [...allowed, ...asked, ...denied].filter((line) => !parse(line).errors?.length);
  const line = fc.oneof(fc.constantFrom(...sound), fc.constantFrom(...traps));
  const script = fc.array(fc.tuple(line, fc.constantFrom("\n", "; "))).map((lines) => lines.flat().join(""));
  const agree = fc.property(script, fc.integer({ min: 1, max: 80 }), (source, length) => {
    const [whole, pieces] = [parse(source), [...parseInPieces(source, length)]];
    expect(pieces.flatMap(statements)).toEqual(statements(whole));
    expect(pieces.some((piece) => piece.errors?.length)).toBe(Boolean(whole.errors?.length));
  });
  fc.assert(agree, { seed: 1, numRuns: 300, endOnFailure: true });
});

test("what one piece sets holds in the next", async () => {
  const decide = decider(shellGuard({ cwd: "/srv/app" }));
  const filler = "ls; ".repeat(10_000);
  expect([...parseInPieces(filler)].length).toBeGreaterThan(2);
  expect(await decide(`D=/etc; ${filler} rm -rf $D`)).toBe("deny");
  expect(await decide(`D=build; ${filler} rm -rf $D`)).toBe("allow");
});
