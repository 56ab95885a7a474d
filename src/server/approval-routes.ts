import { type Context, Hono } from "hono";
import * as v from "valibot";
import type { Approvals } from "../core/api.js";
import { HookplaneError } from "../core/errors.js";
import type { ApprovalRequest } from "../core/store.js";
import { bodyUpTo, type Env, needs } from "./access.js";
import * as input from "./input.js";
import { refuse } from "./refusal.js";

const maxBodyBytes = 64 * 1024;
const maxNoteLength = 4000;

const answerFields = {
  note: v.nullish(
    v.pipe(v.string("text"), v.trim(), v.maxLength(maxNoteLength, `at most ${maxNoteLength} characters`)),
  ),
  via: v.optional(v.picklist(["api", "console"], "api or console"), "api"),
  // Passed over, not refused: a client written for `hooks.approvals` sends it, and only the token says who answered.
  by: v.optional(v.unknown()),
};

export function approvalRoutes(approvals: Approvals): Hono<Env> {
  const app = new Hono<Env>().basePath("/approvals");

  app.get("/", needs("read"), async (c) => {
    const { page, limit, ...filter } = input.readQuery(c, {
      status: input.oneOf(["open", "approved", "rejected", "expired", "all"]),
      sessionId: input.text,
      runId: input.text,
      page: input.text,
      limit: input.limit,
    });
    return c.json(await listPage((most) => approvals.list({ ...filter, limit: most }), page, limit));
  });

  app.get("/:id", needs("read"), async (c) => {
    const request = await approvals.get(c.req.param("id"));
    return request ? c.json(request) : noRequest(c);
  });

  for (const answer of ["approve", "reject"] as const) {
    app.post(`/:id/${answer}`, needs("approve"), bodyUpTo(maxBodyBytes), async (c) => {
      const id = c.req.param("id");
      const { note, via } = await input.readBody(c, answerFields);
      if (!(await approvals.get(id))) return noRequest(c);
      return c.json(await approvals[answer](id, { by: c.var.caller.name, note: note || undefined, via }));
    });
  }

  return app;
}

function noRequest(c: Context): Response {
  return refuse(c, "not_found", "There is no such request. List the open ones to find its id.");
}

/** A page starts after a request, not at an offset, so that answers in the meantime make it skip none. */
async function listPage(newest: (most: number) => Promise<ApprovalRequest[]>, page: string | undefined, limit = 50) {
  const isLater = afterPage(page);
  for (let most = limit + 1; ; most *= 4) {
    const found = await newest(most);
    const rest = found.filter(isLater);
    const last = rest.length > limit ? rest[limit - 1] : undefined;
    if (last) return { approvals: rest.slice(0, limit), next: `${last.createdAt}_${last.id}` };
    if (found.length < most) return { approvals: rest };
  }
}

function afterPage(page: string | undefined): (request: ApprovalRequest) => boolean {
  if (page === undefined) return () => true;
  const [, time, lastId] = /^(\d+)_(.+)$/.exec(page) ?? [];
  if (lastId === undefined) {
    throw new HookplaneError("invalid_input", 'That is not a page of requests. Give the "next" of the page before.');
  }
  return ({ createdAt, id }) => createdAt < Number(time) || (createdAt === Number(time) && id < lastId);
}
