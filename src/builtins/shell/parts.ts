/**
 * Counts words and operators without parsing, to learn what parsing would cost. It only has to be near:
 * no verdict rests on how it reads a quote.
 */

const plain = /[-/+=]{0,2}[\w.\u0080-\uffff]+|&&|\|\||[^ \t]/g;
const heredoc = /(?<!<)<<-?[ \t]*(["'\\]?)([\w.-]+)["']?/;
const outside = new RegExp(String.raw`\\[^]|'[^']*'?|(?<!\S)#.*|${heredoc.source}|${plain.source}`, "g");

/** How far the text goes before it holds more than `most` parts. Quoted text is one part. */
export function reachOf(source: string, most: number): number {
  let left = most;
  let bodies: { delimiter: string; quoted: boolean }[] = [];
  outside.lastIndex = 0;
  for (let part = outside.exec(source); part; part = outside.exec(source)) {
    const [text, quote, delimiter] = part;
    const skipTo = (end: number, expands: boolean) => {
      if (expands) left -= expansionsIn(source.slice(outside.lastIndex, end), left);
      outside.lastIndex = end;
    };
    if (delimiter !== undefined) bodies.push({ delimiter, quoted: quote !== "" });
    else if (text === '"') skipTo(endOfQuote(source, outside.lastIndex), true);
    else if (text === "\n") {
      for (const body of bodies) skipTo(endOfBody(source, outside.lastIndex, body.delimiter), !body.quoted);
      bodies = [];
    }
    if (--left < 0) return part.index;
  }
  return source.length;
}

function endOfQuote(source: string, from: number): number {
  let at = from;
  while (at < source.length && source[at] !== '"') at += source[at] === "\\" ? 2 : 1;
  return at + 1;
}

function endOfBody(source: string, from: number, delimiter: string): number {
  const line = new RegExp(`^\t*${delimiter}\r?$`, "gm");
  line.lastIndex = from;
  return line.test(source) ? line.lastIndex : source.length;
}

/** Text with a substitution in it is counted as if it were all code. It stops counting past `most`. */
function expansionsIn(text: string, most: number): number {
  let count = 0;
  for (const _ of text.matchAll(/\$[([]|`/.test(text) ? plain : /\$/g)) if (++count > most) break;
  return count;
}
