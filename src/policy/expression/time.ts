import { asNumber, fail } from "./values.js";

const isoTime = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/i;
const lastSecond = 253_402_300_799;

/** Milliseconds since the epoch, as an event's `time` is. Text without an offset is UTC. */
export function timestamp(value: unknown): number {
  if (value instanceof Date) return asNumber(value);
  if (typeof value !== "string") {
    const seconds = asNumber(value);
    return seconds <= lastSecond ? seconds * 1000 : fail("timestamp() takes seconds. `time` is a timestamp already.");
  }
  const [, day, clock = "00:00", zone = "Z"] = isoTime.exec(value) ?? [];
  const time = Date.parse(`${day}T${clock}${zone.toUpperCase()}`);
  // Date.parse rolls 30 February over into March.
  if (day && !Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
  return fail("timestamp() takes a real date, such as 2026-03-31 or 2026-03-31T14:00:00Z.");
}

const unitMs: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

export function duration(text: string): number {
  let [total, read] = [0, 0];
  for (const [piece, count, unit = ""] of text.matchAll(/(\d+(?:\.\d+)?)(ms|h|m|s)/gy)) {
    total += Number(count) * (unitMs[unit] ?? 0);
    read += piece.length;
  }
  return read > 0 && read === text.length ? total : fail("duration() takes h, m, s and ms, such as 24h or 1h30m.");
}

const clocks = new Map<string, Intl.DateTimeFormat>();

function clockIn(timeZone: string): Intl.DateTimeFormat {
  const numeric = "numeric";
  const parts = { year: numeric, month: numeric, day: numeric, hour: numeric, minute: numeric } as const;
  try {
    return new Intl.DateTimeFormat("en-US", { ...parts, timeZone, hourCycle: "h23" });
  } catch {
    return fail("Unknown time zone. Give a name such as Europe/Paris.");
  }
}

/** A Date whose UTC fields show the wall clock of the zone, to the minute. */
export function wallClock(time: number, zone?: string): Date {
  const date = new Date(time);
  asNumber(date);
  if (zone === undefined) return date;
  const clock = clocks.get(zone) ?? clockIn(zone);
  // The zone may come from a model, which can spell one name in many ways.
  if (clocks.size < 100) clocks.set(zone, clock);
  const parts = clock.formatToParts(date);
  const part = (type: string) => Number(parts.find((each) => each.type === type)?.value);
  return new Date(Date.UTC(part("year"), part("month") - 1, part("day"), part("hour"), part("minute")));
}
