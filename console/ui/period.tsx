import { useMemo } from "preact/hooks";
import { linkWith, useRoute } from "../lib/route.js";
import { Tabs } from "./controls.js";

export const dayMs = 86_400_000;
const periods = { "1d": "Today", "7d": "7 days", "30d": "30 days", all: "All time" };

/** Whole UTC days, as the report counts them. */
export function usePeriod(): { period: string; since: number | undefined } {
  const given = useRoute().query.get("period") ?? "";
  const period = Object.hasOwn(periods, given) ? given : "30d";
  return useMemo(() => {
    const days = Number.parseInt(period, 10);
    return { period, since: days ? (Math.floor(Date.now() / dayMs) - days + 1) * dayMs : undefined };
  }, [period]);
}

export function PeriodTabs() {
  const href = (period: string) => linkWith({ period, page: undefined });
  return <Tabs label="Period" current={usePeriod().period} choices={periods} href={href} />;
}
