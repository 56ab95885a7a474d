"""Reads rewritten messages, so that an adapter can keep the framework's own objects for what no hook touched."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ._events import Message
from ._json import restore

_ORIGIN = "$from"


@dataclass(frozen=True)
class NewPart:
    part: dict[str, Any]
    origin: tuple[int, int] | None
    """The message and the part that it was made from, if any."""
    unchanged: bool


@dataclass(frozen=True)
class NewMessage:
    message: Message
    origin: int | None
    """The message that it was made from, if any."""
    unchanged: bool
    parts: list[NewPart]
    """Empty if the message is unchanged."""


def read_messages(changed: list[dict[str, Any]], given: list[Message]) -> list[NewMessage]:
    return [_read_message(message, given) for message in changed]


def _read_message(message: dict[str, Any], given: list[Message]) -> NewMessage:
    (origin,) = message.pop(_ORIGIN, [None])
    if not message:
        return NewMessage(given[origin], origin, True, [])
    parts = [_read_part(part, given) for part in message["parts"]]
    return NewMessage({**message, "parts": [new.part for new in parts]}, origin, False, parts)


def _read_part(part: dict[str, Any], given: list[Message]) -> NewPart:
    if _ORIGIN not in part:
        return NewPart(part, None, False)
    at, index = part.pop(_ORIGIN)
    before = given[at]["parts"][index]
    after = restore(before, part)
    return NewPart(after, (at, index), after is before)
