const escapes: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Spells out control and direction characters, so that text cannot move a cursor or forge a line. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (char) => escapes[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function formatUsd(usd: number | undefined): string {
  if (usd === undefined) return "-";
  return `$${usd.toFixed(usd === 0 || usd >= 1 ? 2 : usd >= 0.001 ? 4 : 6)}`;
}

export function formatMs(ms: number | undefined): string {
  if (ms === undefined) return "-";
  if (ms >= 120_000) return `${(ms / 60_000).toFixed(1)} min`;
  if (ms >= 1000) return `${(ms / 1000).toFixed(2)} s`;
  return `${ms.toFixed(ms >= 10 ? 0 : ms >= 1 ? 1 : 2)} ms`;
}

export function formatCount(count: number | undefined): string {
  return count === undefined ? "-" : count.toLocaleString("en-US");
}

/** ` Did you mean "x"?` for the candidate nearest to a misspelt word, or nothing if none is near. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const fold = (text: string) => text.slice(0, 80).toLowerCase().replace(/[-_ ]/g, "");
  let best: string | undefined;
  let least = Math.max(2, Math.floor(fold(word).length / 3)) + 1;
  for (const candidate of candidates) {
    const distance = editDistance(fold(word), fold(candidate));
    if (distance < least) [best, least] = [candidate, distance];
  }
  return best === undefined ? "" : ` Did you mean "${best}"?`;
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}
