from hookplane import deny, open_hooks


def refund(args):
    return f"Refunded ${args['amount']}."


with open_hooks(policy="hookplane.yaml") as hooks:

    @hooks.guard("tool_start", name="one-refund", tool="refund")
    def one_refund(event, ctx):
        if ctx.session.succeeded("refund"):
            return deny("This customer has had a refund.")

    with hooks.run(agent="support", input="Refund order 17") as run:
        for amount in (500, 40, 40):
            call = run.tool("refund", {"amount": amount}, refund)
            print(call.status, call.reason or call.result)
