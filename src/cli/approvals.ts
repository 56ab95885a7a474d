import { userInfo } from "node:os";
import { type Command, Option } from "commander";
import type { Approvals } from "../core/api.js";
import { HookplaneError } from "../core/errors.js";
import type { ApprovalRequest } from "../core/store.js";
import { locateStore } from "../locations.js";
import { assembleHooks } from "../open.js";
import { openStore } from "../store/index.js";
import { command, type SharedFlags } from "./command.js";
import { paint, plain, print, printJson } from "./terminal.js";
import { paintStatus, utc } from "./timeline.js";

interface Flags extends SharedFlags {
  status: ApprovalRequest["status"] | "all";
  session?: string;
  by?: string;
  note?: string;
}

export default command("approvals", ["store", "json"])
  .description("list the open requests for approval, or answer one")
  .argument("[action]", "list (the default), approve or reject")
  .argument("[id]", "the request to answer")
  .addOption(
    new Option("--status <status>", "which requests to list")
      .choices(["open", "approved", "rejected", "expired", "all"])
      .default("open"),
  )
  .option("--session <id>", "list only this session's")
  .option("--by <name>", "who answers (default: your login name)")
  .option("--note <text>", "for the record, and on a rejection for the model too")
  .action(async (action = "list", id: string | undefined, flags: Flags, self: Command) => {
    if (!["list", "approve", "reject"].includes(action) || (action === "list") !== (id === undefined)) {
      throw new HookplaneError(
        "invalid_option",
        `Use ${self.name()}, ${self.name()} approve ID or ${self.name()} reject ID.`,
      );
    }
    const store = await openStore(locateStore(flags.store), { mode: id === undefined ? "read" : "write" });
    const hooks = await assembleHooks({ store });
    try {
      await (id === undefined ? list(hooks.approvals, flags) : answer(hooks.approvals, action, id, flags));
    } finally {
      await hooks.close();
    }
  });

async function list(approvals: Approvals, { status, session, json }: Flags): Promise<void> {
  const requests = await approvals.list({ status, sessionId: session });
  if (json) return printJson(requests);
  if (requests.length === 0) await print(status === "all" ? "No requests." : `No ${status} requests.`);
  for (const request of requests) await print(describe(request));
}

async function answer(approvals: Approvals, action: string, id: string, { by, note, json }: Flags): Promise<void> {
  const given = { by: by ?? userInfo().username, note, via: "cli" };
  const request = await (action === "approve" ? approvals.approve(id, given) : approvals.reject(id, given));
  await (json ? printJson(request) : print(describe(request)));
}

/** The arguments are never shortened: whoever approves must see all of them. */
function describe(request: ApprovalRequest): string {
  const { id, status, tool, event, args, asks, answer, agent, sessionId, runId, policy, usedAt, expiresAt } = request;
  const lines = [
    `${paint("bold", id)}  ${paintStatus(status === "approved" ? "ok" : status, status)}  ${plain(tool ?? event)} ${plain(JSON.stringify(args))}`,
    ...asks.map(({ hook, reason }) => `  ${plain(hook)}: ${plain(reason)}`),
    `  agent ${plain(agent)}, session ${plain(sessionId)}, run ${plain(runId)}`,
    policy && `  policy ${plain(policy)}`,
    answer &&
      `  ${plain(`answered by ${answer.by} via ${answer.via} at ${utc(answer.at)} UTC${answer.note ? `: ${answer.note}` : ""}`)}`,
    usedAt ? `  took effect at ${utc(usedAt)} UTC` : `  expires at ${utc(expiresAt)} UTC`,
  ];
  return lines.filter(Boolean).join("\n");
}
