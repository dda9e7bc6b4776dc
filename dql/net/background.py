"""An event loop on a thread of its own, so that requests go on while the caller works, and can be abandoned."""

from __future__ import annotations

import asyncio
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

LOOK_AHEAD = 32
_GRACE = 0.6  # Seconds that closing waits for the clean-up.


class _DaemonThreads(ThreadPoolExecutor):
    """Python waits for a pool's threads as it exits, so a stuck name look-up would outlast Ctrl-C."""

    def submit(self, work: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                future.set_result(work(*arguments, **keywords))
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return future


class Background:
    def __init__(self, clean_up: Callable[[], Awaitable[None]]) -> None:
        self._clean_up = clean_up
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(_DaemonThreads())
        self._loop.set_exception_handler(lambda *_: None)  # Abandoned work has no one to report to.
        self._closing = asyncio.Event()
        self._unfinished: set[Future[Any]] = set()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def close(self) -> None:
        for future in self._unfinished.copy():
            future.cancel()
        self._loop.call_soon_threadsafe(self._closing.set)
        if threading.current_thread() is not self._thread:
            self._thread.join(_GRACE)

    def _serve(self) -> None:
        self._loop.run_until_complete(self._closing.wait())
        with suppress(Exception):
            self._loop.run_until_complete(self._clean_up())
        if remaining := asyncio.all_tasks(self._loop):
            for task in remaining:
                task.cancel()
            self._loop.run_until_complete(asyncio.wait(remaining, timeout=_GRACE))
        self._loop.close()


def looking_ahead(started: Iterable[T]) -> Iterator[T]:
    """The same items, each drawn a while before it is given. Drawing one is what starts its request."""
    waiting: deque[T] = deque()
    for item in started:
        waiting.append(item)
        if len(waiting) >= LOOK_AHEAD:
            yield waiting.popleft()
    yield from waiting
