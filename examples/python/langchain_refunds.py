# Needs langchain[openai] and OPENAI_API_KEY.
from langchain.agents import create_agent

from hookplane import open_hooks
from hookplane.langchain import with_hooks


def refund(amount: float) -> str:
    """Refunds an amount in dollars."""
    print(f"Refunded ${amount:.0f}.")
    return "Done."


agent = create_agent("openai:gpt-4o", [refund], name="support", system_prompt="You handle refunds.")

with open_hooks(policy="hookplane.yaml") as hooks:
    state = with_hooks(agent, hooks).invoke({"messages": "Refund $500, or else as much as you may."})
    print(state["messages"][-1].text)
