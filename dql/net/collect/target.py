"""What a folder and a WARC share: a file that one run at a time appends to, a whole entry or nothing."""

from __future__ import annotations

import os
import stat
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from dql.language.errors import Error
from dql.sources.responses import Response


class Snapshot(NamedTuple):
    """What a target holds for a URL."""

    response: Response
    reason_to_pass: str | None  # None for a page.
    read: Callable[[], bytes]


class Target(ABC):
    def __init__(self, path: str) -> None:
        self.snapshots: list[Snapshot] = []  # From earlier runs, in order.
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        if os.path.lexists(path) and not stat.S_ISREG(os.lstat(path).st_mode):
            raise Error(f"cannot write {path}: it is no ordinary file")
        self._file = open(path, "a+b", buffering=0, opener=_not_through_links)  # noqa: SIM115
        try:
            self._lock(path)
            self._resume(path)
        except BaseException:
            self.close()
            raise

    @abstractmethod
    def save(self, response: Response, body: bytes) -> None: ...

    @abstractmethod
    def _resume(self, path: str) -> None:
        """Fills `snapshots`, and cuts off what a kill left unfinished."""

    def close(self) -> None:
        self._file.close()

    def _append(self, entry: bytes) -> None:
        end, rest = self._file.seek(0, os.SEEK_END), memoryview(entry)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except BaseException:
            self._file.truncate(end)
            raise
        os.fsync(self._file.fileno())

    def _lock(self, path: str) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Error(f"another dql fetch is writing {path}") from None


def _not_through_links(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o666)
