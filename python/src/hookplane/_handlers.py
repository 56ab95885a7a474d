"""Runs the hooks that are written in Python, when the engine calls for them."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ._connection import Connection, Fields
from ._context import Context
from ._decisions import Decision
from ._errors import HookplaneError, describe_error, logger
from ._events import Event, from_wire
from ._workers import Workers


@dataclass(frozen=True)
class Hook:
    registration: Fields
    handler: Callable[..., Any]
    arity: int


def arity_of(name: str, handler: Callable[..., Any]) -> int:
    """A handler may leave out the context."""
    try:
        signature = inspect.signature(handler)
    except ValueError:
        # Some built-ins, such as `print`, have no signature.
        return 1
    for arity in (2, 1):
        with contextlib.suppress(TypeError):
            signature.bind(*range(arity))
            return arity
    raise HookplaneError("invalid_hook", f'The handler of "{name}" must take (event) or (event, ctx).')


class Handlers:
    def __init__(self, listeners: dict[str, Callable[[dict[str, Any]], object]]) -> None:
        self._hooks: dict[str, Hook] = {}
        self._by_key: list[Hook] = []
        self.listeners = listeners
        self.workers = Workers()
        self._running: dict[tuple[Connection, int], _Call] = {}

    def add(self, name: str, hook: Hook, connection: Connection) -> None:
        # By key and not by name, because a call to a hook that was removed may still be on its way.
        hook.registration["key"] = len(self._by_key)
        self._by_key.append(hook)
        # Twice, so that a run which starts in between counts as having begun before.
        connection.hooks_added += 1
        connection.ask(hook.registration)
        connection.hooks_added += 1
        self._hooks[name] = hook

    def retire(self, name: str) -> None:
        del self._hooks[name]

    def register_all(self, connection: Connection) -> None:
        for hook in self._hooks.values():
            connection.ask(hook.registration)

    def forget_threads(self) -> None:
        """After a fork, which leaves them behind."""
        self.workers = Workers()

    def receive(self, connection: Connection, message: Fields) -> None:
        """Called on the reader's thread, which must never wait."""
        if message["type"] == "call":
            key = connection, message["call"]
            call = self._running[key] = _Call(connection, message, self.workers, lambda: self._running.pop(key, None))
            self.workers.submit(lambda: contextvars.Context().run(call.start, self._by_key[message["key"]]))
        elif message["type"] == "cancel":
            if running := self._running.pop((connection, message["call"]), None):
                running.cancel()
        elif listener := self.listeners.get(message["type"]):
            self.workers.submit(lambda: self._notify(listener, from_wire(message["detail"])))

    def _notify(self, listener: Callable[[dict[str, Any]], object], detail: dict[str, Any]) -> None:
        try:
            result = listener(detail)
            if inspect.iscoroutine(result):
                asyncio.run_coroutine_threadsafe(result, self.workers.loop()).result()
        except BaseException:
            logger.exception("A callback given to open_hooks() failed.")


class _Call:
    def __init__(self, connection: Connection, message: Fields, workers: Workers, done: Callable[[], object]) -> None:
        self._connection = connection
        self._message = message
        self._workers = workers
        self._done = done
        self._context = Context(connection, message["call"])
        self._cancel_task: Callable[[], object] = lambda: None
        self._decides = True

    def start(self, hook: Hook) -> None:
        try:
            self._decides = hook.registration["kind"] != "observe"
            event = Event(dict.fromkeys(self._message["absent"]) | self._message["event"])
            result = hook.handler(*(event, self._context)[: hook.arity])
            if not inspect.isawaitable(result):
                self._answer(result)
                return
            # The agent's own loop can use the agent's own clients. An observer may outlive that loop.
            loop = self._connection.loop_waiting_on(event.run_id) if self._decides else None
            task = asyncio.run_coroutine_threadsafe(self._finish(result), loop or self._workers.loop())
            self._cancel_task = task.cancel
            if self._context.signal.is_set():
                task.cancel()
        except BaseException as error:
            self._send({"error": describe_error(error)})

    def cancel(self) -> None:
        self._context.signal.set()
        with contextlib.suppress(RuntimeError):
            self._cancel_task()

    async def _finish(self, result: Awaitable[Any]) -> None:
        try:
            self._answer(await result)
        except BaseException as error:
            self._send({"error": describe_error(error)})

    def _answer(self, result: object) -> None:
        if result is None or not self._decides:
            self._send({})
        elif isinstance(result, Decision):
            self._send({"decision": result._wire})
        else:
            raise HookplaneError(
                "invalid_decision",
                f"It returned a {type(result).__name__}. Return None or a decision, such as deny(reason).",
            )

    def _send(self, answer: Fields) -> None:
        self._done()
        self._connection.send({"op": "hook.answer", "call": self._message["call"], **answer}, now=True)
