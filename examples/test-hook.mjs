// A test of one guard, with no agent.
import assert from "node:assert/strict";
import { deny } from "hookplane";
import { testHook } from "hookplane/testing";

const lookFirst = (hooks) =>
  hooks.guard("tool_start", { name: "look-first", tool: "refund" }, (_, ctx) => {
    if (!ctx.run.succeeded("get_order")) return deny("Look the order up first.");
  });

const refund = { type: "tool_start", tool: "refund", args: { order: 17 } };

const early = await testHook(lookFirst, refund);
assert.equal(early.decision, "deny");

const later = await testHook(lookFirst, refund, { calls: [{ tool: "get_order" }] });
assert.equal(later.decision, "allow");
