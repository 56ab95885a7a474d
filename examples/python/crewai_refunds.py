# Needs crewai and OPENAI_API_KEY. CREWAI_DISABLE_TELEMETRY=true turns CrewAI's own telemetry off.
from crewai import Agent, Crew, Task
from crewai.tools import tool

from hookplane import open_hooks
from hookplane.crewai import with_hooks


@tool
def refund(amount: float) -> str:
    """Refunds an amount in dollars."""
    print(f"Refunded ${amount:.0f}.")
    return "Done."


agent = Agent(role="support", goal="Settle refunds.", backstory="You handle refunds.", llm="gpt-4o", tools=[refund])
task = Task(description="Refund ${amount}, or else as much as you may.", expected_output="What you did.", agent=agent)
crew = Crew(name="refunds", agents=[agent], tasks=[task])

with open_hooks(policy="hookplane.yaml") as hooks:
    result = with_hooks(crew, hooks).kickoff({"amount": 500})
    print(result.raw)
