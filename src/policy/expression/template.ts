import { Mistake } from "./checks.js";
import { lowerExpression, type Scope } from "./lower.js";
import { constant, type Expression } from "./tree.js";

/** The pieces of a text with `{{ }}` in it, in order. */
export function lowerTemplate(text: string, scope: Scope): Expression[] {
  const parts: Expression[] = [];
  let read = 0;
  for (let open = text.indexOf("{{"); open >= 0; open = text.indexOf("{{", read)) {
    if (open > read) parts.push(constant(text.slice(read, open)));
    const close = closingBraces(text, open);
    parts.push(lowerAt(text.slice(open + 2, close), open + 2, scope));
    read = close + 2;
  }
  if (read < text.length || parts.length === 0) parts.push(constant(text.slice(read)));
  return parts;
}

function lowerAt(source: string, start: number, scope: Scope): Expression {
  const onPattern: Scope["onPattern"] = (pattern, offset) => scope.onPattern(pattern, start + offset);
  try {
    return lowerExpression(source, { event: scope.event, onPattern }).tree;
  } catch (error) {
    throw error instanceof Mistake ? new Mistake(error.message, start + error.offset) : error;
  }
}

/** Steps over the braces of the expression's own strings and maps. */
function closingBraces(text: string, open: number): number {
  let depth = 0;
  let quote = "";
  for (let at = open + 2; at < text.length; at++) {
    const char = text[at];
    if (quote) {
      if (char === "\\") at++;
      else if (char === quote) quote = "";
    } else if (char === '"' || char === "'") quote = char;
    else if (char === "{") depth++;
    else if (char === "}" && depth > 0) depth--;
    else if (text.startsWith("}}", at)) return at;
  }
  throw new Mistake('This {{ is never closed. Add }}, or write {{ "{{" }} for the braces themselves.', open);
}
