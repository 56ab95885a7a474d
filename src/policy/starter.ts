/** What `hookplane init` writes, after the line that names the schema. */
export const starterPolicy = `# Each rule is an event, a matcher, a condition (CEL) and a decision.
# Change these to fit your tools, then run: hookplane check
version: 1

hooks:
  - name: no-deletes
    event: tool_start
    tool: delete_*
    deny: Deleting is not allowed. Tell the user what you would have deleted.

  - name: refunds-need-approval
    event: tool_start
    tool: refund
    when: args.amount > 100
    ask: Refund of {{ args.amount }} needs approval

  - name: cancel-needs-look-up
    event: tool_start
    tool: cancel_order
    when: '!session.calls("get_order").exists(c, c.status == "ok" && c.args.id == args.id)'
    deny: Look the order up first.

tests:
  - { event: tool_start, tool: delete_user, expect: deny }
  - { event: tool_start, tool: refund, args: { amount: 500 }, expect: ask }
  - { event: tool_start, tool: refund, args: { amount: 20 }, expect: allow }
  - { event: tool_start, tool: cancel_order, args: { id: 17 }, expect: deny }
  - name: cancel after a look-up
    event: tool_start
    tool: cancel_order
    args: { id: 17 }
    calls: [{ tool: get_order, args: { id: 17 } }]
    expect: allow
`;
