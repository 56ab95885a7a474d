/** `BENCH_QUICK=1` shrinks every benchmark, to check that it runs. Its figures mean nothing. */
export const quick = Boolean(process.env.BENCH_QUICK);

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * The median milliseconds of one call of each function. The functions take turns, round after
 * round, so that a noisy moment hits all of them. The first fifth of the rounds only warms up.
 */
export async function compare(contenders, { rounds = 30, calls = 1 } = {}) {
  if (quick) [rounds, calls] = [2, Math.min(calls, 10)];
  const entries = Object.entries(contenders).map(([name, work]) => ({ name, work, samples: [] }));
  for (let round = -Math.ceil(rounds / 5); round < rounds; round++) {
    for (const { work, samples } of round % 2 ? entries.toReversed() : entries) {
      const started = performance.now();
      for (let call = 0; call < calls; call++) await work();
      if (round >= 0) samples.push((performance.now() - started) / calls);
    }
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)]));
}

/** A duration in milliseconds, in the unit that suits it. */
export function duration(ms) {
  if (ms >= 1000) return `${(ms / 1000).toFixed(2)} s`;
  return ms >= 1 ? `${ms.toFixed(1)} ms` : `${(ms * 1000).toPrecision(3)} µs`;
}

/** Prints one row of the results table. Give the target as `atMost` or `atLeast`, or neither. */
export function result({ work, beside, value, unit = "x", atMost, atLeast, detail = "" }) {
  const show = (number) => `${Number(number.toPrecision(3))}${unit === "x" ? "x" : ` ${unit}`}`;
  const target = atMost !== undefined ? `≤ ${show(atMost)}` : atLeast !== undefined ? `≥ ${show(atLeast)}` : "";
  const met = value <= (atMost ?? Number.POSITIVE_INFINITY) && value >= (atLeast ?? Number.NEGATIVE_INFINITY);
  console.log(`| ${work} | ${beside} | ${show(value)} | ${target}${met ? "" : " **missed**"} | ${detail} |`);
}
