"""Decides which scans keep their parsed pages, and remembers which worker has each."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Hashable, Iterable
from contextlib import suppress

from dql.scan.cache import PageCache, Terms
from dql.sources.corpus import Corpus

_SHARE_OF_MEMORY = 4
_SETS_IN_USE = 3  # A set makes way once this many scans of others have followed it.
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Keeping:
    """A set's pages are kept once an earlier call has scanned it, so a session of one call keeps none."""

    def __init__(self, budget: int | None) -> None:
        self._budget = budget
        self._earlier: set[Hashable] = set()
        self._scanned: set[Hashable] = set()
        self._recent: deque[Hashable] = deque(maxlen=_SETS_IN_USE)
        self.forget()

    def forget(self) -> None:
        self.homes: dict[str, int] = {}  # The worker that has each document. A stale one costs only a parse.
        self._here = PageCache()

    def begin_call(self) -> None:
        self._earlier |= self._scanned

    def terms(self, corpus: Corpus, workers: int) -> Terms | None:
        """None if this scan keeps nothing. With no workers, the pages are kept in this process."""
        owner = (corpus.origin.spelling, *corpus.origin.folders)
        self._scanned.add(owner)
        if self._budget == 0 or owner not in self._earlier:
            return None
        self._recent.append(owner)
        budget = allowed_memory() // _SHARE_OF_MEMORY if self._budget is None else self._budget
        if workers:
            self._here = PageCache()  # So that one budget holds for all.
        return Terms(budget // max(workers, 1), owner, frozenset(self._recent), None if workers else self._here)

    def note(self, names: Iterable[str], kept: Iterable[str], worker: int | None) -> None:
        """Of the documents that a worker has read, it keeps these."""
        for name in names:
            self.homes.pop(name, None)
        if worker is not None:
            self.homes.update(dict.fromkeys(kept, worker))


def allowed_memory() -> int:
    """The machine's, or a container's share of it."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else 4 << 30
    for path in _MEMORY_LIMITS:
        with suppress(OSError, ValueError), open(path) as limit:
            memory = min(memory, int(limit.read()))
    return memory
