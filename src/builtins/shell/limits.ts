export const maxLength = 16 * 1024 * 1024;
export const maxDepth = 200;
/** In one statement, whose syntax tree is held whole. Ten words cost about as much as one operator. */
export const maxOperators = 200_000;

/** Ends a walk. Its message follows "The command". */
export class PastLimit extends Error {}

/** Refuses to put each item in place of each placeholder if the copies would outgrow any command. */
export function checkCopies(words: readonly string[], placeholder: string, items: readonly string[]): void {
  const places = words.reduce((sum, word) => sum + word.split(placeholder).length - 1, 0);
  const size = (list: readonly string[]) => list.reduce((sum, text) => sum + text.length + 1, 0);
  if (
    places * size(items) + size(words.filter((word) => word.includes(placeholder))) * (items.length - 1) >
    maxLength
  ) {
    throw new PastLimit("expands past the limit of 16 MiB");
  }
}
