import assert from "node:assert/strict";
import { test } from "node:test";
import { deny } from "hookplane";
import { testHook } from "hookplane/testing";

function lookBeforeCancel(hooks) {
  hooks.guard("tool_start", { name: "look-before-cancel", tool: "cancel_order" }, (e, ctx) => {
    const looked = ctx.session.calls("get_order").some((call) => call.status === "ok" && call.args.id === e.args.id);
    if (!looked) return deny("Look the order up first.");
  });
}

test("an order can be cancelled only after it was looked up", async () => {
  const cancel = { type: "tool_start", tool: "cancel_order", args: { id: 17 } };
  const afterLookingAt = (id) => testHook(lookBeforeCancel, cancel, { calls: [{ tool: "get_order", args: { id } }] });
  assert.equal((await afterLookingAt(17)).decision, "allow");
  assert.equal((await afterLookingAt(18)).decision, "deny");
});
