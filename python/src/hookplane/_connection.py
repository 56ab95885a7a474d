"""One conversation with one engine. Once it has failed it stays failed, and `Hooks` opens another."""

from __future__ import annotations

import asyncio
import contextlib
import json
import sys
import threading
from collections.abc import Callable
from typing import Any

from ._deltas import Deltas, Lists
from ._errors import HookplaneError, error_from, logger
from ._json import encode
from ._transport import MAX_MESSAGE_BYTES, Transport

Fields = dict[str, Any]

_BATCH_SECONDS = 0.005
_TICKS = 8


class Request:
    """A message that waits for its answer, in a thread or on an event loop."""

    __slots__ = ("_done", "answer", "failure", "future", "run_id")

    def __init__(self, run_id: str | None = None, future: asyncio.Future[None] | None = None) -> None:
        self.run_id = run_id
        self.future = future
        self.answer: Fields = {}
        self.failure: HookplaneError | None = None
        self._done = threading.Lock()
        self._done.acquire()

    def settle(self, answer: Fields, failure: HookplaneError | None) -> None:
        self.answer, self.failure = answer, failure
        self._done.release()
        if future := self.future:
            # The loop may have closed since.
            with contextlib.suppress(RuntimeError):
                future.get_loop().call_soon_threadsafe(_wake, future)

    def join(self) -> None:
        self._done.acquire()

    def result(self) -> Fields:
        if self.failure:
            raise self.failure
        return self.answer


def _wake(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)


class Connection:
    def __init__(self, transport: Transport, timeout: float, on_message: Callable[[Connection, Fields], None]) -> None:
        self._timeout = timeout
        self.failure: HookplaneError | None = None
        self.hung = False
        self.disowned = False
        self.hooks_added = 0
        """Rises when the client adds a hook, of which the runs that have begun know nothing."""
        self._transport = transport
        self._on_message = on_message
        self._deltas = Deltas()
        self._last_id = 0
        self._outbox: list[str] = []
        self._requests: dict[int, Request] = {}
        self._silent_ticks = 0
        self._lock = threading.RLock()
        self._writing = threading.Lock()
        self._queued = threading.Event()
        self._urgent = threading.Event()
        self._tick = threading.Event()
        self._released = threading.Event()
        for job in (self._read, self._write_batches, self._watch):
            threading.Thread(target=job, name=f"hookplane{job.__name__}", daemon=True).start()

    def set_timeout(self, timeout: float) -> None:
        self._timeout = timeout
        self._tick.set()

    def ask(self, message: Fields) -> Fields:
        request = Request()
        self.send(message, request)
        request.join()
        return request.result()

    def send(
        self, message: Fields, request: Request | None = None, lists: Lists | None = None, now: bool = False
    ) -> None:
        """Without a request or `now`, the message goes with the next batch. One that is too large raises."""
        body = encode(message)[1:]
        with self._lock:
            if self.failure:
                if request:
                    request.settle({}, self.failure)
                return
            head = f'{{"id":{self._last_id + 1},' + ('"wait":true,' if request else "")
            line = f"{head}{self._deltas.encode(lists) if lists else ''}{body}\n"
            if len(line) > MAX_MESSAGE_BYTES:
                self._deltas.forget()
                raise HookplaneError("limit", f"A {message['op']} message is over the limit of 16 MiB. Send less.")
            self._last_id += 1
            self._outbox.append(line)
            if request:
                self._requests[self._last_id] = request
        if request or now:
            self._hurry(len(line))
        elif not self._queued.is_set():
            self._queued.set()

    def loop_waiting_on(self, run_id: str) -> asyncio.AbstractEventLoop | None:
        """The event loop that waits for this run's decision, unless a thread does, which may be the loop's own."""
        with self._lock:
            futures = [request.future for request in self._requests.values() if request.run_id == run_id]
        return futures[0].get_loop() if futures and futures[0] and all(futures) else None

    def close(self) -> None:
        self._end(HookplaneError("closed", "These hooks are closed. Call open_hooks() again."), self._timeout)
        self._released.wait(self._timeout)

    def disown(self) -> None:
        """After a fork, which leaves the threads behind and may copy a lock that is held."""
        self.disowned = True
        self._lock = threading.RLock()
        self._released = threading.Event()
        self._released.set()
        self.failure = HookplaneError("unavailable", "This run began in the parent process. Start a new run here.")
        self._transport.disown()

    def _hurry(self, size: int) -> None:
        # A write that could wait for room in the pipe is left to the writer's thread.
        if self._transport.quick and size < 16384 and self._writing.acquire(blocking=False):
            self._drain()
        else:
            self._urgent.set()
            self._queued.set()

    def _drain(self) -> None:
        """The caller has taken `_writing`, which keeps the batches in order."""
        try:
            with self._lock:
                lines, self._outbox = self._outbox, []
            if lines:
                self._transport.write(lines)
        finally:
            self._writing.release()

    def _write_batches(self) -> None:
        try:
            while self._queued.wait() and not self.failure:
                self._urgent.wait(_BATCH_SECONDS)
                self._urgent.clear()
                self._queued.clear()
                self._writing.acquire()
                self._drain()
                if self.failure:
                    return
        except Exception as error:
            self._fail(error)

    def _read(self) -> None:
        try:
            for line in self._transport.read():
                if line.startswith(b'{"type":'):
                    self._receive(json.loads(line))
                elif line.strip():
                    # A launcher, or a process that a policy module started, wrote to the engine's stdout.
                    print(line.decode(errors="replace"), file=sys.stderr)
        except Exception as error:
            self._fail(error)

    def _receive(self, message: Fields) -> None:
        self._silent_ticks = 0
        if message["type"] == "fatal":
            raise error_from(message["error"])
        if message["type"] != "reply":
            self._on_message(self, message)
            return
        failure = error_from(message["error"]) if "error" in message else None
        with self._lock:
            request = self._requests.pop(message["id"], None)
            if failure and failure.code in ("invalid_input", "limit"):
                self._deltas.forget()
        if request:
            request.settle(message.get("result", {}), failure)
        elif failure:
            logger.warning("Hookplane could not record an event: %s", failure)

    def _watch(self) -> None:
        """A decision may take minutes, as an approval does, so only silence in the face of pings is a hang."""
        while not self.failure:
            if self._tick.wait(self._timeout / _TICKS):
                self._tick.clear()
                continue
            self._silent_ticks = self._silent_ticks + 1 if self._requests or self._writing.locked() else 0
            if self._silent_ticks > _TICKS:
                self.hung = True
                message = (
                    f"The Hookplane engine gave no answer for {self._timeout:g} s. A new run connects again. "
                    "Look for a hook that blocks the engine, or raise open_hooks(timeout=...)."
                )
                self._fail(HookplaneError("unavailable", message))
            elif self._silent_ticks > 1:
                with self._lock:
                    self._last_id += 1
                    self._outbox.append(f'{{"id":{self._last_id},"wait":true,"op":"ping"}}\n')
                self._queued.set()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, HookplaneError):
            error = HookplaneError("unavailable", f"The link to the Hookplane engine broke: {error!r}.")
        self._end(error, 0 if self.hung else 1)

    def _end(self, failure: HookplaneError, grace: float) -> None:
        with self._lock:
            if self.failure:
                return
            self.failure = failure
            requests, self._requests, self._outbox = self._requests, {}, []
        if failure.code != "closed" and not requests:
            logger.warning("%s", failure)
        self._tick.set()
        self._queued.set()
        try:
            self._transport.close(grace)
        finally:
            self._released.set()
            for request in requests.values():
                request.settle({}, failure)
