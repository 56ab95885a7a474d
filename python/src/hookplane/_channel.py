"""One run's line to the engine: which events must wait for an answer, and what a failure means."""

from __future__ import annotations

import asyncio
import fnmatch
from collections.abc import Callable
from typing import TypeVar

from ._connection import Connection, Fields, Request
from ._deltas import Lists
from ._errors import HookplaneError
from ._json import encode, summary
from ._reply import Pending, Ready, Reply

T = TypeVar("T")

_PAYLOADS = ("input", "output", "result", "args", "instructions")


class Channel:
    def __init__(self, connection: Connection, run_id: str) -> None:
        self.connection = connection
        self.run_id = run_id
        self.failure: HookplaneError | None = None
        self.wait_for: list[Fields] = []
        self._hooks_added = connection.hooks_added
        self._undecided: set[Request] = set()

    def applies(self, event: str, **names: str) -> bool:
        """Whether the engine has asked to be waited for. `names` are the event's agent, tool and model."""
        if self._hooks_added != self.connection.hooks_added:
            return True
        return any(rule["event"] == event and _matches(rule, names) for rule in self.wait_for)

    def holds(self, event: str, **names: str) -> bool:
        """For a start: a decision still in flight may halt the run, and then nothing may begin."""
        if self.failure:
            raise self.failure
        return bool(self._undecided) or self.applies(event, **names)

    def post(self, message: Fields, lists: Lists | None = None, now: bool = False) -> None:
        try:
            self.connection.send(message, None, lists, now)
        except HookplaneError:
            self.connection.send(_shrunk(message), None, _shrunk_lists(lists or {}), now)

    def exchange(
        self,
        message: Fields,
        wait: bool,
        finish: Callable[[Fields], T],
        *,
        lists: Lists | None = None,
        refuse: Callable[[HookplaneError], T] | None = None,
    ) -> Reply[T]:
        """An empty answer means "go on". `refuse` stops one action when nothing could judge it; else the run ends."""
        if not wait:
            self.post(message, lists)
            return Ready(finish({}))

        def send(future: asyncio.Future[None] | None) -> Request:
            request = Request(self.run_id, future)
            self._undecided.add(request)
            try:
                self.connection.send(message, request, lists)
            except HookplaneError as too_large:
                request.settle({}, too_large)
            return request

        def settle(request: Request) -> T:
            try:
                if request.failure is None:
                    self.wait_for = request.answer.get("waitFor", self.wait_for)
                    return finish(request.answer)
                if refuse and request.failure.code in ("unavailable", "limit"):
                    return refuse(request.failure)
                self.failure = self.failure or request.failure
                raise self.failure
            finally:
                self._undecided.discard(request)

        def abandon(request: Request) -> None:
            # The request stays undecided, since nobody will learn whether it halted the run.
            if message["op"].endswith(".start"):
                self.post({"op": "abandon", "span": message["span"]}, now=True)

        return Pending(send, settle, abandon)


def _matches(rule: Fields, names: dict[str, str]) -> bool:
    return all(
        any(fnmatch.fnmatchcase(name, pattern) for pattern in rule[key]) for key, name in names.items() if key in rule
    )


def _shrunk(message: Fields) -> Fields:
    """No hook will judge the message, so its start, length and hash can stand in for what is too large."""
    small = dict(message)
    for field in _PAYLOADS:
        if len(encode(message.get(field))) > 1 << 20:
            brief = summary(message[field])
            small[field] = encode(brief) if field == "instructions" else brief
    if "reply" in message:
        small["reply"] = {**message["reply"], "text": encode(summary(message["reply"])), "toolCalls": []}
    return small


def _shrunk_lists(lists: Lists) -> Lists:
    small = dict(lists)
    if "messages" in lists:
        key, items = lists["messages"]
        small["messages"] = key, [encode({"role": "user", "parts": [{"type": "other", **summary(",".join(items))}]})]
    return small
