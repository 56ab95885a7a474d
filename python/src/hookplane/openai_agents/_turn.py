from __future__ import annotations

from contextvars import ContextVar
from typing import Any

from agents import Agent

from .._spans import AgentSpan, RunSpan, ToolSpan


class Turn:
    """One call of the SDK's runner, and the agent that has it now."""

    def __init__(self, run: RunSpan, agent: Agent[Any], span: AgentSpan) -> None:
        self.run = run
        self.agent = agent
        self.span = span
        self.handoff_judged = False
        self.stop_judged = False
        self.finished = False
        self.local_calls: dict[str, ToolSpan] = {}
        self.sent_back: list[tuple[int, list[Any]]] = []
        """Drafts and the stop gate's answers, each with its place in the model's input, which the SDK lacks."""


current_turn: ContextVar[Turn | None] = ContextVar("hookplane_openai_turn", default=None)
