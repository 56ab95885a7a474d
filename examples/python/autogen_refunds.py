# Needs autogen-agentchat, autogen-ext[openai] and OPENAI_API_KEY.
import asyncio

from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient

from hookplane import open_hooks
from hookplane.autogen import with_hooks


def refund(amount: float) -> str:
    """Refunds an amount in dollars."""
    print(f"Refunded ${amount:.0f}.")
    return "Done."


async def main() -> None:
    client = OpenAIChatCompletionClient(model="gpt-4o")
    agent = AssistantAgent("support", client, tools=[refund], max_tool_iterations=5)
    with open_hooks(policy="hookplane.yaml") as hooks:
        result = await with_hooks(agent, hooks).run(task="Refund $500, or else as much as you may.")
        print(result.messages[-1].to_text())
    await client.close()


asyncio.run(main())
