# Needs google-adk and GOOGLE_API_KEY.
import asyncio

from google.adk.agents import LlmAgent
from google.adk.runners import InMemoryRunner

from hookplane import open_hooks
from hookplane.adk import with_hooks


def refund(amount: float) -> str:
    """Refunds an amount in dollars."""
    print(f"Refunded ${amount:.0f}.")
    return "Done."


agent = LlmAgent(name="support", model="gemini-2.5-flash", instruction="You handle refunds.", tools=[refund])

with open_hooks(policy="hookplane.yaml") as hooks:
    runner = with_hooks(InMemoryRunner(agent=agent), hooks)
    events = asyncio.run(runner.run_debug("Refund $500, or else as much as you may.", quiet=True))
    print(events[-1].content.parts[0].text)
