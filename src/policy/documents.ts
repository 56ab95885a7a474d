import { Composer, type CST, type Document, Lexer, type LineCounter, Parser } from "yaml";
import { limits } from "./limits.js";

/** Throws a RangeError as soon as the nesting is far too deep: parsing all of it would fill the heap. */
export function parseDocuments(text: string, lines: LineCounter): Document.Parsed[] {
  // The library's own check for duplicate keys is quadratic.
  return [...new Composer({ uniqueKeys: false, schema: "core" }).compose(tokens(text, lines))];
}

function* tokens(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > 2 * limits.depth) throw new RangeError("The YAML is nested too deeply.");
  }
  yield* parser.end();
}
