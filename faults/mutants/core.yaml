skip-hooks:
  file: src/core/dispatch/admission.ts
  text: if (!step.plan.decides && !waits)
  replacement: if (!waits)
  test: test/core/dispatch.test.ts
  filter: order and strictness

deny:
  file: src/core/dispatch/verdict.ts
  text: 'return { status: "denied", reason: first.decision.reason,'
  replacement: 'return { status: "ok", reason: first.decision.reason,'
  test: test/core/dispatch.test.ts
  filter: order and strictness

first-reason:
  file: src/core/dispatch/verdict.ts
  text: denials[0] ??
  replacement: denials.at(-1) ??
  test: test/core/dispatch.test.ts
  filter: order and strictness

deny-over-ask:
  file: src/core/dispatch/verdict.ts
  text: "  if (first) {"
  replacement: '  if (first && objections(votes, "ask").length === 0) {'
  test: test/core/dispatch.test.ts
  filter: order and strictness

block-over-ask:
  file: src/core/dispatch/verdict.ts
  text: if (blocks.length > 0) {
  replacement: if (blocks.length > 0 && objections(votes, "ask").length === 0) {
  test: test/core/enforcement.test.ts
  filter: block win

later-halt:
  file: src/core/dispatch/verdict.ts
  text: const halt = denials.some(
  replacement: const halt = [first].some(
  test: test/core/enforcement.test.ts
  filter: halts at

wait-for-all-guards:
  file: src/core/dispatch/dispatch.ts
  text: "? Promise.all(answers) :"
  replacement: "? Promise.race(answers).then((one) => [one]) :"
  test: test/core/dispatch.test.ts
  filter: order and strictness

guards-see-rewrite:
  file: src/core/dispatch/round.ts
  text: this.#show(this.changes);
  replacement: ""
  test: test/core/dispatch.test.ts
  filter: order and strictness

first-respond:
  file: src/core/dispatch/dispatch.ts
  text: return !round.answer && !failsClosed(vote);
  replacement: return !failsClosed(vote);
  test: test/core/dispatch.test.ts
  filter: order and strictness

fail-closed:
  file: src/core/dispatch/dispatch.ts
  text: decision === undefined && hook.onError === "closed" && !hook.shadow
  replacement: "false"
  test: test/core/dispatch.test.ts
  filter: a hook that fails

closed-by-default:
  file: src/core/dispatch/registration.ts
  text: '(kind === "observer" ? "open" : "closed")'
  replacement: '"open"'
  test: test/core/dispatch.test.ts
  filter: a hook that fails

rejection:
  file: src/core/dispatch/dispatch.ts
  text: settle(() => failed(hook, round, context, started, error)),
  replacement: settle(() => undefined),
  test: test/core/dispatch.test.ts
  filter: a hook that fails

timeout:
  file: src/core/dispatch/dispatch.ts
  text: settle(() => failed(hook, round, context, started, error));
  replacement: settle(() => undefined);
  test: test/core/dispatch.test.ts
  filter: a hook that fails

stray-value:
  file: src/core/dispatch/check-decision.ts
  text: if (!isDecision(value)) {
  replacement: |-
    if (!isDecision(value)) {
        return { kind: "allow" } as Decision;
  test: test/core/dispatch.test.ts
  filter: a hook that fails

wrong-decision:
  file: src/core/dispatch/check-decision.ts
  text: if (!allowed.includes(value.kind)) throw
  replacement: if (false) throw
  test: test/core/dispatch.test.ts
  filter: a hook that fails

frozen-rewrite:
  file: src/core/dispatch/check-decision.ts
  text: copy[name] = snapshot(name
  replacement: copy[name] = (name
  test: test/core/enforcement.test.ts
  filter: as the guards saw it

judged-arguments:
  file: src/core/spans/tool-span.ts
  text: this.args = thaw(this.args);
  replacement: ;
  test: test/core/dispatch.test.ts
  filter: read-only

changed-instance:
  file: src/core/spans/tool-span.ts
  text: step.tampered = watchInstances(this.args);
  replacement: ;
  test: test/core/dispatch.test.ts
  filter: while a person decided

shadow-guard:
  file: src/core/dispatch/verdict.ts
  text: round.votes.filter((vote) => !vote.hook.shadow)
  replacement: round.votes
  test: test/core/dispatch.test.ts
  filter: shadow

shadow-transform:
  file: src/core/dispatch/dispatch.ts
  text: if (hook.shadow) return true;
  replacement: ""
  test: test/core/dispatch.test.ts
  filter: shadow

shadow-state:
  file: src/core/state/transaction.ts
  text: session.cell(hook?.shadow ?
  replacement: session.cell(false ?
  test: test/core/state.test.ts
  filter: shadow

tool-denial:
  file: src/core/spans/tool-span.ts
  text: if (verdict.status === "ok" && !fatal && !round?.answer) {
  replacement: if (!fatal && !round?.answer) {
  test: test/core/dispatch.test.ts
  filter: a hook that fails

denied-answer:
  file: src/core/spans/tool-span.ts
  text: const answered = verdict.status === "ok" && !fatal;
  replacement: const answered = round?.answer !== undefined;
  test: test/core/dispatch.test.ts
  filter: order and strictness

tool-rewrite:
  file: src/core/spans/tool-span.ts
  text: this.args = thaw(this.#shown);
  replacement: ""
  test: test/core/dispatch.test.ts
  filter: order and strictness

halt:
  file: src/core/spans/span.ts
  text: (verdict.halt || !recoverable)
  replacement: "!recoverable"
  test: test/core/runner.test.ts
  filter: halt

halt-at-end:
  file: src/core/spans/tool-span.ts
  text: if (verdict.halt) throw
  replacement: if (false) throw
  test: test/core/enforcement.test.ts
  filter: halts at

start-denial:
  file: src/core/spans/span.ts
  text: (verdict.halt || !recoverable)
  replacement: verdict.halt
  test: test/core/runner.test.ts
  filter: _start

handoff:
  file: src/core/spans/point-span.ts
  text: if (verdict.status === "ok") return verdict.asked
  replacement: if (true) return verdict.asked
  test: test/core/runner.test.ts
  filter: denied handoff

abort:
  file: src/core/dispatch/admission.ts
  text: if (this.step.cancelled && !this.step.isEnd) return
  replacement: if (false) return
  test: test/core/enforcement.test.ts
  filter: aborted while its approval

nothing-after-the-end:
  file: src/core/spans/agent-span.ts
  text: if (stopped) throw stopped.reason;
  replacement: ""
  test: test/core/enforcement.test.ts
  filter: after an abort

withhold:
  file: src/core/spans/tool-span.ts
  text: '  if (status !== "ok") {'
  replacement: "  if (false) {"
  test: test/core/runner.test.ts
  filter: hooks on an end

rewrite-result:
  file: src/core/spans/tool-span.ts
  text: "result: thaw(round.changes.result), changed: true"
  replacement: "result: outcome.result, changed: true"
  test: test/core/runner.test.ts
  filter: hooks on an end

rewrite-error:
  file: src/core/dispatch/round.ts
  text: if (error && "result" in fields) {
  replacement: if (false) {
  test: test/core/runner.test.ts
  filter: hooks on an end

late-result:
  file: src/core/spans/tool-span.ts
  text: if (!known)
  replacement: if (false)
  test: test/core/runner.test.ts
  filter: abort

withhold-reply:
  file: src/core/spans/llm-span.ts
  text: if (verdict.status !== "ok") throw
  replacement: if (false) throw
  test: test/core/runner.test.ts
  filter: hooks on an end

late-reply:
  file: src/core/spans/llm-span.ts
  text: if (this.#failed) throw
  replacement: if (false) throw
  test: test/core/enforcement.test.ts
  filter: keeps back a reply

stop-block:
  file: src/core/spans/point-span.ts
  text: if (verdict.status === "continue") return
  replacement: if (false) return
  test: test/core/runner.test.ts
  filter: the stop gate

stop-exhausted:
  file: src/core/dispatch/verdict.ts
  text: if (fatal) return
  replacement: if (false) return
  test: test/core/runner.test.ts
  filter: the stop gate

stop-max-blocks:
  file: src/core/dispatch/verdict.ts
  text: blocks.number >= hook.maxBlocks
  replacement: blocks.number > hook.maxBlocks
  test: test/core/runner.test.ts
  filter: the stop gate

stop-max-continuations:
  file: src/core/dispatch/verdict.ts
  text: continuations.number >= maxContinuations
  replacement: continuations.number > maxContinuations
  test: test/core/runner.test.ts
  filter: the stop gate

stop-failure:
  file: src/core/dispatch/verdict.ts
  text: denials[0] ?? votes.find(failsClosed)
  replacement: denials[0]
  test: test/core/runner.test.ts
  filter: the stop gate

stop-unmet:
  file: src/core/spans/run-span.ts
  text: ending.status === "ok" && state.unmet
  replacement: "false"
  test: test/core/runner.test.ts
  filter: the stop gate

ask:
  file: src/core/dispatch/verdict.ts
  text: if (!asks[0]) return
  replacement: if (true) return
  test: test/core/approvals.test.ts
  filter: nobody can answer

nobody-to-ask:
  file: src/core/approvals/consent.ts
  text: 'if (!desk) return { status: "denied",'
  replacement: 'if (!desk) return { status: "ok",'
  test: test/core/approvals.test.ts
  filter: nobody can answer

pending:
  file: src/core/approvals/consent.ts
  text: if (approval.outcome === "pending") return
  replacement: if (false) return
  test: test/core/approvals.test.ts
  filter: admits the same action once|executes an approved call once

refusal:
  file: src/core/approvals/consent.ts
  text: if (approval.outcome === "rejected") {
  replacement: if (false) {
  test: test/core/approvals.test.ts
  filter: tells the model of a refusal

first-answer:
  file: src/core/approvals/approval-desk.ts
  text: if (request.answer) {
  replacement: if (false) {
  test: test/core/approvals.test.ts
  filter: tells the model of a refusal

guards-again:
  file: src/core/approvals/consent.ts
  text: await dispatchGuardsAgain(round);
  replacement: ""
  test: test/core/approvals.test.ts
  filter: runs the guards again

approval-covers:
  file: src/core/approvals/consent.ts
  text: if (held && covers(held, asks))
  replacement: if (held)
  test: test/core/approvals.test.ts
  filter: runs the guards again

bound-to-arguments:
  file: src/core/approvals/action.ts
  text: "[sessionId, type, subject, text]"
  replacement: "[sessionId, type, subject]"
  test: test/core/approvals.test.ts
  filter: admits the same action once|executes an approved call once

bound-to-tool:
  file: src/core/approvals/action.ts
  text: "[sessionId, type, subject, text]"
  replacement: "[sessionId, type, text]"
  test: test/core/approvals.test.ts
  filter: admits the same action once|executes an approved call once

bound-after-conflict:
  file: src/core/approvals/consent.ts
  text: if (fingerprint !== held.request.fingerprint) this.#held = undefined;
  replacement: ""
  test: test/core/enforcement.test.ts
  filter: asks again

single-use:
  file: src/core/dispatch/admission.ts
  text: this.#consent.unspent &&
  replacement: false &&
  test: test/core/approvals.test.ts
  filter: admits the same action once|executes an approved call once

single-use-race:
  file: src/core/approvals/consent.ts
  text: if (held.spent) return true;
  replacement: |-
    held.spent = true;
        return true;
  test: test/core/approvals.test.ts
  filter: admits the same action once|executes an approved call once

single-use-in-memory:
  file: src/core/approvals/approval-table.ts
  text: "!== request.revision - 1) return false;"
  replacement: === -1) return false;
  test: test/core/enforcement.test.ts
  filter: two rivals

execute-unapproved:
  file: src/core/approvals/execute.ts
  text: if (status !== "approved") throw
  replacement: if (false) throw
  test: test/core/approvals.test.ts
  filter: admits the same action once|executes an approved call once

execute-other-arguments:
  file: src/core/approvals/execute.ts
  text: .fingerprint !== grant.fingerprint
  replacement: .fingerprint === ""
  test: test/core/enforcement.test.ts
  filter: other arguments

execute-guards:
  file: src/core/approvals/execute.ts
  text: hook.events[0]?.startsWith("tool_")
  replacement: "false"
  test: test/core/approvals.test.ts
  filter: admits the same action once|executes an approved call once

expiry:
  file: src/core/approvals/approval-desk.ts
  text: if (request.usedAt || request.expiresAt <= Date.now())
  replacement: if (request.usedAt)
  test: test/core/enforcement.test.ts
  filter: expires while

conflict:
  file: src/core/state/transaction.ts
  text: if (cell.text !== text) return false;
  replacement: ;
  test: test/core/state.test.ts
  filter: admits exactly 3

conflict-in-store:
  file: src/core/dispatch/admission.ts
  text: "expect: tx?.expectations"
  replacement: "expect: []"
  test: test/core/state.test.ts
  filter: another instance

writes-of-a-denied-call:
  file: src/core/dispatch/admission.ts
  text: status === "ok" || hasRefused(round, hook)
  replacement: "true"
  test: test/core/state.test.ts
  filter: commits a write only

outage:
  file: src/core/dispatch/admission.ts
  text: if (refused || !(strict || tx?.needy))
  replacement: if (refused || !strict)
  test: test/core/outage.test.ts
  filter: fails closed

strict-audit:
  file: src/core/dispatch/admission.ts
  text: run.engine.options.audit === "strict"
  replacement: "false"
  test: test/core/outage.test.ts
  filter: strict audit

nested-hooks:
  file: src/core/spans/run-span.ts
  text: parent.run.view.with(view)
  replacement: view
  test: test/core/runner.test.ts
  filter: both the outer and the nested

inject-before-transform:
  file: src/core/dispatch/dispatch.ts
  text: if (!hook.parallel && parallel.length > 0 && round.event.type === "llm_start")
  replacement: if (false)
  test: test/core/dispatch.test.ts
  filter: shows a later transform what a parallel one injected

answer-not-sent-back:
  file: src/core/dispatch/verdict.ts
  text: if (round.step.final) return true;
  replacement: ""
  test: test/langchain/contract.test.ts
  filter: answer for the agent that the stop gate blocks
