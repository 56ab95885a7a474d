import type { ReportRow } from "../../src/store/contract.js";
import { withQuery } from "../lib/api.js";
import { formatCount, formatMs, oneLine } from "../lib/format.js";
import { useApi } from "../lib/resource.js";
import { useRoute } from "../lib/route.js";
import { Figure, Pager, Table } from "../ui/controls.js";
import { DecisionCounts } from "../ui/labels.js";
import { PeriodTabs, usePeriod } from "../ui/period.js";
import { Empty, Loaded } from "../ui/states.js";
import type { ReportPage } from "./cost.js";

export function HooksPage() {
  const page = useRoute().query.get("page") ?? undefined;
  const report = useApi<ReportPage>(withQuery("report", { by: "hook", since: usePeriod().since, page }));
  return (
    <>
      <div class="heading">
        <h1>Hooks</h1>
        <PeriodTabs />
      </div>
      <Loaded from={report}>
        {({ rows, next }) =>
          rows.length === 0 ? (
            <Empty title="No hook ran in this period">
              <p>
                Choose a longer period, or write a starter policy with <code>hookplane init</code> and run an agent.
              </p>
            </Empty>
          ) : (
            <>
              <div class="card">
                <Table headings={["Hook", "Decisions", "In shadow", ">Ran", ">Failed", ">p50", ">p95", ">Total time"]}>
                  {rows.map((row) => (
                    <HookRow key={row.key} row={row} />
                  ))}
                </Table>
              </div>
              <p class="muted">
                A hook in shadow decides without changing anything. An observer is listed only if it has failed.
              </p>
              <Pager page={page} next={next} first="First" more="Next" />
            </>
          )
        }
      </Loaded>
    </>
  );
}

function HookRow({ row }: { row: ReportRow }) {
  return (
    <tr>
      <td class="lead">{oneLine(row.key)}</td>
      <td>
        <DecisionCounts counts={row.decisions} />
      </td>
      <td>
        <DecisionCounts counts={row.shadowDecisions} shadow />
      </td>
      <Figure label="Ran">{formatCount(row.calls)}</Figure>
      <Figure label="Failed">{row.errors > 0 ? <b class="failures">{formatCount(row.errors)}</b> : 0}</Figure>
      <Figure label="p50">{formatMs(row.latencyMs?.p50)}</Figure>
      <Figure label="p95">{formatMs(row.latencyMs?.p95)}</Figure>
      <Figure label="Total">{formatMs(row.totalMs)}</Figure>
    </tr>
  );
}
