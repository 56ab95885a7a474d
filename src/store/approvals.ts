import type { ApprovalFilter, ApprovalRequest } from "../core/store.js";
import { type Sql, toKey, where } from "./sql.js";

export async function findApprovals(sql: Sql, filter: ApprovalFilter): Promise<ApprovalRequest[]> {
  const { clause, values } = where([
    ["id = ?", toKey(filter.id)],
    ["session_id = ?", toKey(filter.sessionId)],
    ["run_id = ?", toKey(filter.runId)],
    ["fingerprint = ?", toKey(filter.fingerprint)],
    ["status = ?", toKey(filter.status)],
    ["expires_at > ?", filter.liveAt],
  ]);
  const rows = await sql.all<{ body: string }>(
    `SELECT body FROM hookplane_approvals WHERE ${clause} ORDER BY created_at DESC, id DESC LIMIT ?`,
    ...values,
    filter.limit ?? Number.MAX_SAFE_INTEGER,
  );
  return rows.map((row) => JSON.parse(row.body));
}

/** Must run in a write, whose lock makes the check and the change one step. */
export async function saveApproval(sql: Sql, request: ApprovalRequest): Promise<boolean> {
  const id = toKey(request.id);
  const [stored] = await sql.find<{ revision: number }>("approvals", "revision", [[id]]);
  if ((stored?.revision ?? 0) !== request.revision - 1) return false;
  const row = {
    id,
    session_id: toKey(request.sessionId),
    run_id: toKey(request.runId),
    fingerprint: toKey(request.fingerprint),
    status: request.status,
    created_at: request.createdAt,
    expires_at: request.expiresAt,
    revision: request.revision,
    body: JSON.stringify(request),
  };
  await sql.put("approvals", [row], "replace");
  return true;
}
