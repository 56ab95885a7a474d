import { useRef } from "preact/hooks";
import type { ApprovalRequest } from "../../src/core/store.js";
import { type Caller, withQuery } from "../lib/api.js";
import { oneLine } from "../lib/format.js";
import { useTicks } from "../lib/live.js";
import { useApi } from "../lib/resource.js";
import { link, useRoute } from "../lib/route.js";
import { Pager, Tabs } from "../ui/controls.js";
import { Ago, Status } from "../ui/labels.js";
import { Empty, Loaded } from "../ui/states.js";
import { actionOf, RequestView } from "./request.js";

export interface ApprovalPage {
  approvals: ApprovalRequest[];
  next?: string;
}

export const pollMs = 1500;
const lists = { "": "Open", approved: "Approved", rejected: "Rejected", expired: "Expired" };

export function ApprovalsPage({ caller }: { caller: Caller }) {
  const { id, query } = useRoute();
  const where = { status: query.get("status") ?? "", page: query.get("page") ?? undefined };
  const ticks = useTicks(pollMs);
  const path = withQuery("approvals", where);
  const list = useApi<ApprovalPage>(path, where.status ? 0 : ticks);
  const first = useFirstSeen(path, list.data?.approvals[0]?.id);
  const shown = id ?? first;
  const href = (status: string) => link("approvals", undefined, { status });
  return (
    <>
      <div class="heading">
        <h1>Approvals</h1>
        <Tabs label="Status" current={where.status} choices={lists} href={href} />
      </div>
      <Loaded from={list}>
        {({ approvals, next }) => (
          <div class={`inbox${id ? " chosen" : ""}${shown ? "" : " alone"}`}>
            <div class="requests">
              {approvals.length === 0 && <NoRequests status={where.status} />}
              {approvals.map((request) => (
                <Entry key={request.id} request={request} href={link("approvals", request.id, where)} shown={shown} />
              ))}
              <Pager page={where.page} next={next} first="Newest" more="Older" />
            </div>
            {shown && (
              <div class="request">
                <a class="back" href={link("approvals", undefined, where)}>
                  ← All requests
                </a>
                <RequestView key={shown} id={shown} caller={caller} version={ticks} answered={list.reload} />
              </div>
            )}
          </div>
        )}
      </Loaded>
    </>
  );
}

/** The request in view must never change by itself, or a click meant for one could approve another. */
function useFirstSeen(list: string, id: string | undefined): string | undefined {
  const seen = useRef({ list, id });
  if (seen.current.list !== list || seen.current.id === undefined) seen.current = { list, id };
  return seen.current.id;
}

function Entry({ request, href, shown }: { request: ApprovalRequest; href: string; shown: string | undefined }) {
  return (
    <a class="card entry" href={href} aria-current={request.id === shown}>
      <span>
        <b>{actionOf(request)}</b>
        <Ago time={request.createdAt} />
      </span>
      <span>{oneLine(request.reason)}</span>
      <span class="muted">
        {oneLine(request.agent)}
        {request.status !== "open" && <Status of={request.status} />}
      </span>
    </a>
  );
}

function NoRequests({ status }: { status: string }) {
  return (
    <Empty title={status ? `Nothing is ${oneLine(status)}` : "Nothing is waiting"}>
      <p>
        When a guard answers with <code>ask</code>, the action waits here for a person. New requests appear by
        themselves.
      </p>
    </Empty>
  );
}
