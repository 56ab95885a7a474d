"""A graph's input and final state, as a run's input and output."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_messages
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from .._kit import as_text
from ._messages import with_text


def messages_in(state: Any) -> list[BaseMessage] | None:
    given = state.get("messages") if isinstance(state, Mapping) else None
    if given is None:
        return None
    try:
        return convert_to_messages(given if isinstance(given, list) else [given])
    except (ValueError, NotImplementedError):
        # A graph is free to keep something else under this key.
        return None


def _newest_question(messages: list[BaseMessage]) -> int | None:
    return next((at for at in reversed(range(len(messages))) if isinstance(messages[at], HumanMessage)), None)


def read_input(input: Any) -> Any:
    if isinstance(input, Command):
        return input.resume if input.resume is not None else read_input(input.update)
    messages = messages_in(input) or []
    at = _newest_question(messages)
    return input if at is None else str(messages[at].text)


def with_input(input: Any, changed: Any) -> Any:
    if isinstance(input, Command):
        if input.resume is not None:
            return dataclasses.replace(input, resume=changed)
        return dataclasses.replace(input, update=with_input(input.update, changed))
    messages = messages_in(input) or []
    at = _newest_question(messages)
    if at is None:
        return changed
    messages[at] = messages[at].model_copy(update={"content": with_text(messages[at].content, as_text(changed))})
    return {**input, "messages": messages}


def read_output(state: Any) -> Any:
    if not (messages := messages_in(state)):
        return state
    structured = state.get("structured_response")
    return str(messages[-1].text) if structured is None else structured


def answering_graph(graph: Any, input: Any, answer: Any) -> tuple[Any, Any]:
    """A graph that gives only the answer, so that it comes in whichever stream mode the caller chose, and its input."""
    chats = "messages" in graph.channels
    builder: Any = StateGraph(MessagesState if chats else dict)
    builder.add_node("answer", lambda _: {"messages": [AIMessage(as_text(answer))]} if chats else answer)
    builder.add_edge(START, "answer")
    return builder.compile(name=graph.name, checkpointer=False), {"messages": messages_in(input) or []}
