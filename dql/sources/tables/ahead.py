"""Reads on in a thread, so that workers have pages while the next block of a file is unpacked."""

from __future__ import annotations

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

_MOST_AHEAD = 48 << 20

T = TypeVar("T")


def read_ahead(items: Iterator[T], weigh: Callable[[T], int]) -> Iterator[T]:
    """The lead grows with what has been taken, so a reader that stops early wastes little."""
    ready: deque[tuple[Any, int]] = deque()
    changed = threading.Condition()
    made = taken = 0
    is_wanted, end = True, StopIteration()

    def fill() -> None:
        nonlocal made
        last: BaseException = end
        try:
            for item in items:
                weight = weigh(item)
                with changed:
                    ready.append((item, weight))
                    made += weight
                    changed.notify()
                    changed.wait_for(lambda: not is_wanted or made - taken <= min(_MOST_AHEAD, 4 * taken))  # noqa: B023
                    if not is_wanted:
                        break
        except BaseException as error:
            last = error
        with changed:
            ready.append((last, 0))
            changed.notify()

    thread = threading.Thread(target=fill, daemon=True)
    thread.start()
    try:
        while True:
            with changed:
                changed.wait_for(lambda: ready)
                item, weight = ready.popleft()
                taken += weight
                changed.notify()
            if item is end:
                return
            if isinstance(item, BaseException):
                raise item
            yield item
    finally:
        with changed:
            is_wanted = False
            changed.notify()
        if not sys.is_finalizing():
            thread.join()  # It must not be inside DuckDB when the process ends.
