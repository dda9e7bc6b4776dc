"""The time limit on parsing and reading one document."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_GRACE = 1.0


class TooSlow(BaseException):
    """Not an Exception, so that no plugin or library swallows it."""


def too_slow(seconds: float) -> str:
    return f"it took longer than {seconds:g} s; --timeout raises the limit"


class Deadline:
    """Entered once a document. It interrupts where `armed` could set that up, and otherwise checks afterwards."""

    def __init__(self, seconds: float, in_worker: bool) -> None:
        self._seconds = min(seconds, 1e8)
        self._in_worker = in_worker
        self._interrupts = False
        self._started = 0.0

    @contextmanager
    def armed(self) -> Iterator[None]:
        is_ours = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        if not is_ours or signal.getitimer(signal.ITIMER_REAL)[0]:  # The host program may have its own alarm.
            yield
            return
        previous = signal.signal(signal.SIGALRM, _interrupt)
        self._interrupts = True
        try:
            yield
        finally:
            self._set(0, 0)
            signal.signal(signal.SIGALRM, previous)

    def __enter__(self) -> None:
        self._started = time.monotonic()
        self._set(self._seconds, self._seconds + _GRACE)

    def __exit__(self, kind: object, *_: object) -> None:
        self._set(0, 0)
        if kind is None and time.monotonic() - self._started > self._seconds:
            raise TooSlow

    def _set(self, interrupt_after: float, kill_after: float) -> None:
        if self._interrupts:
            signal.setitimer(signal.ITIMER_REAL, interrupt_after)
            if self._in_worker:  # Compiled code feels no interruption, but this signal ends the process.
                signal.setitimer(signal.ITIMER_PROF, kill_after)


def _interrupt(*_: object) -> None:
    raise TooSlow
