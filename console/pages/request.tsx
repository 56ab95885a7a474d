import { useMemo, useState } from "preact/hooks";
import type { ApprovalRequest } from "../../src/core/store.js";
import { type Caller, post } from "../lib/api.js";
import { formatTime, fromNow, oneLine, reveal, shortId } from "../lib/format.js";
import { useApi } from "../lib/resource.js";
import { link } from "../lib/route.js";
import { Turn, turnsOf } from "../run/conversation.js";
import { useRecords } from "../run/records.js";
import { toSpans } from "../run/spans.js";
import { Decision, Status, TagLinks, toneOf } from "../ui/labels.js";
import { Payload } from "../ui/payload.js";
import { Loaded } from "../ui/states.js";

const recentTurns = 8;
const actions: Record<string, string> = {
  run_start: "Start a run",
  agent_start: "Start an agent",
  llm_start: "Call the model",
  handoff: "Hand off",
  stop: "Finish the run",
};

export function actionOf({ tool, event }: ApprovalRequest): string {
  return oneLine(tool ?? actions[event] ?? event);
}

interface Props {
  id: string;
  caller: Caller;
  version: number;
  answered(): void;
}

export function RequestView({ id, caller, version, answered }: Props) {
  const found = useApi<ApprovalRequest>(`approvals/${encodeURIComponent(id)}`, version);
  const refresh = () => {
    found.reload();
    answered();
  };
  return (
    <Loaded from={found}>
      {(request) => (
        <article class="card">
          <Subject request={request} />
          {request.status === "open" ? (
            <Answer id={id} caller={caller} done={refresh} />
          ) : (
            <Outcome request={request} />
          )}
          <Leadup request={request} />
        </article>
      )}
    </Loaded>
  );
}

function Subject({ request }: { request: ApprovalRequest }) {
  return (
    <>
      <header>
        <div class="heading">
          <h2>{actionOf(request)}</h2>
          <Status of={request.status} />
        </div>
        <div class="under">
          <b>{oneLine(request.agent)}</b>
          <span>{formatTime(request.createdAt)}</span>
          {request.status === "open" && <span>expires {fromNow(request.expiresAt)}</span>}
          <a href={link("runs", request.runId, { span: request.spanId })}>Run {oneLine(shortId(request.runId))}</a>
          <TagLinks tags={request.tags} />
        </div>
      </header>
      {request.asks.map(({ hook, reason }) => (
        <div key={hook} class="decision">
          <div>
            <Decision of="ask" />
            <b>{oneLine(hook)}</b>
          </div>
          <p>{reveal(reason)}</p>
        </div>
      ))}
      <section class="field">
        <h3>Exact arguments</h3>
        <Payload value={request.args} whole />
        {request.masked && (
          <p class="muted">Secrets are masked, and other values shown as JSON. The action gets the real ones.</p>
        )}
      </section>
    </>
  );
}

function Answer({ id, caller, done }: { id: string; caller: Caller; done(): void }) {
  const [note, setNote] = useState("");
  const [sent, setSent] = useState(false);
  const [problem, setProblem] = useState("");
  if (caller.role === "read")
    return <p class="banner plain">Your token can only read. To answer, sign in with an approve token.</p>;
  const answer = async (verb: "approve" | "reject") => {
    setSent(true);
    await post(`approvals/${encodeURIComponent(id)}/${verb}`, { note, via: "console" }).catch((error: Error) => {
      setProblem(error.message);
      setSent(false);
    });
    done();
  };
  return (
    <div class="answer">
      <label>
        <span>
          Note <span class="muted">(the model reads it if you reject)</span>
        </span>
        <textarea rows={2} maxLength={4000} value={note} onInput={(event) => setNote(event.currentTarget.value)} />
      </label>
      {problem && (
        <p class="banner bad" role="alert">
          {problem}
        </p>
      )}
      <div class="actions">
        <button type="button" class="primary" disabled={sent} onClick={() => answer("approve")}>
          Approve
        </button>
        <button type="button" class="danger" disabled={sent} onClick={() => answer("reject")}>
          Reject
        </button>
      </div>
    </div>
  );
}

function Outcome({ request: { status, answer, usedAt } }: { request: ApprovalRequest }) {
  const unused = status === "approved" ? "The agent has not used it yet." : "It expired before the agent used it.";
  return (
    <p class={`banner ${toneOf(status)}`} role="status">
      {answer
        ? `${status === "rejected" ? "Rejected" : "Approved"} by ${answer.by} via ${answer.via}, ${formatTime(answer.at)}.`
        : "Nobody answered in time, so the action did not happen."}
      {answer?.note && ` “${reveal(answer.note)}”`}
      {answer && status !== "rejected" && !usedAt && ` ${unused}`}
    </p>
  );
}

/** The run's input, and the last steps before the request. */
function Leadup({ request: { runId, spanId, createdAt } }: { request: ApprovalRequest }) {
  const { data } = useRecords(runId);
  const turns = useMemo(() => {
    const spans = toSpans(data ?? []);
    const seq = spans.find((span) => span.id === spanId)?.start.seq ?? Number.POSITIVE_INFINITY;
    return turnsOf(spans).filter(({ start }) => start.seq < seq && start.time <= createdAt);
  }, [data, spanId, createdAt]);
  const [opening, ...rest] = turns;
  if (!opening) return null;
  return (
    <section class="field conversation">
      <h3>What led to it</h3>
      <Turn span={opening} />
      {rest.length > recentTurns && (
        <a href={link("runs", runId, { view: "conversation" })}>{rest.length - recentTurns} more in the conversation</a>
      )}
      {rest.slice(-recentTurns).map((span, at, recent) => (
        <Turn key={span.id} span={span} before={recent[at - 1]} />
      ))}
    </section>
  );
}
