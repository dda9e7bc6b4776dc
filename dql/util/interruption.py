"""Ctrl-C inside DuckDB. On an exception alone, it may wait for its threads to finish the query."""

from __future__ import annotations

import signal
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

# Each connection, and the thread that made it: a signal must leave other threads' queries alone.
_connections: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()


def watch(connection: Any) -> None:
    _connections[connection] = threading.get_ident()


def interrupt() -> None:
    """Stop any SQL that is running in this thread's sessions. It is for signal handlers."""
    for connection, thread in list(_connections.items()):
        if thread == threading.get_ident():
            with suppress(Exception):  # It may be closed already.
                connection.interrupt()


@contextmanager
def interruptible() -> Iterator[None]:
    """For programs that leave Ctrl-C to Python."""
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield
        return

    def handle(*_: object) -> None:
        interrupt()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
