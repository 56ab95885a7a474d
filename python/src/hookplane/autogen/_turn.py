"""What the agent, the team and the model client share while they run."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from autogen_agentchat.messages import BaseChatMessage
from pydantic import BaseModel, ValidationError

from .._spans import AgentSpan, RunSpan, current_span

T = TypeVar("T")


@dataclass
class Turn:
    """One agent's turn to speak or, with no `agent`, a team's run."""

    run: RunSpan
    agent: AgentSpan | None = None
    handoffs: dict[str, Any] = field(default_factory=dict)
    schemas: dict[str, Any] = field(default_factory=dict)
    """The parameters of the tools that the model was last offered."""
    refused: set[str] = field(default_factory=set)
    handed_off: bool = False
    handoff_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    cancelled: bool = False
    last: tuple[AgentSpan, Any] | None = None
    """A team's last speaker and its output. Its span stays open, since the stop gate may come next."""

    def release_last(self) -> None:
        if self.last:
            self.last[0].end(self.last[1])
            self.last = None

    def check(self) -> None:
        """Raises what a tool call could not, because AutoGen waits for ever on one that raises."""
        if self.run.failure:
            raise self.run.failure
        if self.cancelled:
            raise asyncio.CancelledError


current_turn: ContextVar[Turn | None] = ContextVar("hookplane_autogen_turn", default=None)


def team_turn(hooks: object) -> Turn | None:
    """The team whose member is about to speak, as opposed to an agent that a tool runs."""
    turn = current_turn.get()
    is_member = turn and not turn.agent and current_span.get() is turn.run and not turn.run.ended
    return turn if turn and is_member and turn.run.owner is hooks else None


async def within(turn: Turn, stream: AsyncGenerator[T, None]) -> AsyncGenerator[T, None]:
    """Each step of the stream runs inside the turn, and its reader does not."""
    try:
        while True:
            token = current_turn.set(turn)
            try:
                with (turn.agent or turn.run).within():
                    item = await anext(stream)
            except StopAsyncIteration:
                return
            finally:
                current_turn.reset(token)
            yield item
    finally:
        await stream.aclose()


def content_of(message: Any) -> Any:
    return message.content if hasattr(message, "content") else message.to_text()


def input_of(messages: Sequence[BaseChatMessage]) -> Any:
    contents = [content_of(message) for message in messages]
    return contents[0] if len(contents) == 1 else contents or None


def messages_after(run: RunSpan, messages: Sequence[BaseChatMessage]) -> Sequence[BaseChatMessage]:
    if not run.input_changed:
        return messages
    contents = [run.input] if len(messages) == 1 else run.input
    if isinstance(contents, list) and len(contents) == len(messages):
        try:
            return [_with_content(*pair) for pair in zip(messages, contents, strict=True)]
        except (ValidationError, AttributeError):
            pass
    raise run.fail("A hook rewrote the input into another shape. Keep one content of the same kind for each message.")


def _with_content(message: Any, content: Any) -> Any:
    if content is message.content:
        return message
    if isinstance(message.content, BaseModel):
        content = type(message.content).model_validate(content)
    return type(message)(**{**dict(message), "content": content})
