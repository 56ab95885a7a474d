# Needs openai-agents and OPENAI_API_KEY.
from agents import Agent, Runner, function_tool

from hookplane import open_hooks
from hookplane.openai_agents import with_hooks


@function_tool
def refund(amount: float) -> str:
    """Refunds an amount in dollars."""
    print(f"Refunded ${amount:.0f}.")
    return "Done."


agent = Agent(name="support", model="gpt-4o", instructions="You handle refunds.", tools=[refund])

with open_hooks(policy="hookplane.yaml") as hooks:
    result = with_hooks(Runner, hooks).run_sync(agent, "Refund $500, or else as much as you may.")
    print(result.final_output)
