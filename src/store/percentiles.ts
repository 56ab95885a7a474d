import type { Percentiles } from "./contract.js";

/** By nearest rank, so each is a value that was measured. */
export function percentiles(samples: readonly number[], unitsPerMs = 1): Percentiles | undefined {
  if (samples.length === 0) return undefined;
  // A typed array sorts faster, but takes longer to make than a session's few calls take to sort.
  const values = samples.length < 32 ? samples.toSorted((a, b) => a - b) : new Float64Array(samples).sort();
  const at = (percent: number) => (values[Math.ceil((values.length * percent) / 100) - 1] ?? 0) / unitsPerMs;
  return { p50: at(50), p95: at(95), p99: at(99) };
}
