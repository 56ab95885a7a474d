"""Where hooks written in Python run. The threads are daemons, so that a stuck hook cannot hold up an exit."""

from __future__ import annotations

import asyncio
import contextlib
import queue
import threading
from collections.abc import Callable


class Workers:
    """Grows whenever every thread is busy, so that one hook never waits for another."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._threads = 0
        self._idle = 0
        self._loop: asyncio.AbstractEventLoop | None = None

    def prepare(self) -> None:
        """Python may refuse new threads while it exits, which is when the last records reach observers."""
        with self._lock:
            if not self._threads:
                self._grow()

    def submit(self, job: Callable[[], object]) -> None:
        with self._lock:
            self._idle -= 1
            if self._idle < 0:
                with contextlib.suppress(RuntimeError):
                    self._grow()
        self._jobs.put(job)

    def loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if not self._loop:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=_serve, args=[self._loop], name="hookplane_loop", daemon=True).start()
            return self._loop

    def close(self) -> None:
        for _ in range(self._threads):
            self._jobs.put(None)
        if self._loop:
            self._loop.call_soon_threadsafe(self._loop.stop)

    def _grow(self) -> None:
        threading.Thread(target=self._work, name="hookplane_hook", daemon=True).start()
        self._threads += 1
        self._idle += 1

    def _work(self) -> None:
        while job := self._jobs.get():
            job()
            with self._lock:
                self._idle += 1


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with contextlib.closing(loop):
        loop.run_forever()
