# Needs pydantic-ai-slim[openai] and OPENAI_API_KEY.
from pydantic_ai import Agent

from hookplane import open_hooks
from hookplane.pydantic_ai import with_hooks

agent = Agent("openai:gpt-4o", name="support", instructions="You handle refunds.")


@agent.tool_plain
def refund(amount: float) -> str:
    """Refunds an amount in dollars."""
    print(f"Refunded ${amount:.0f}.")
    return "Done."


with open_hooks(policy="hookplane.yaml") as hooks:
    result = with_hooks(agent, hooks).run_sync("Refund $500, or else as much as you may.")
    print(result.output)
