"""Keeps what pipes gave, so that every statement of a session can read them."""

from __future__ import annotations

import io
import sys
from typing import IO, Any

from dql.language.errors import Error
from dql.sources.document import Limits, read_up_to
from dql.sources.signatures import is_archive

_ENOUGH_TO_TELL = 1 << 20


def read_pipe(path: str, limits: Limits) -> bytes | Spool:
    """A page, read no further than shows it to be too large; or an archive, which may be of any size."""
    if path == "-" and sys.stdin.closed:
        raise Error("standard input held the statements, so it has no page", None, "give the statements with -q")
    with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as pipe:
        head = pipe.read(_ENOUGH_TO_TELL)
        if is_archive(path, head):
            return Spool(head, pipe)
        if len(head) < _ENOUGH_TO_TELL:  # A terminal would wait for a second end of input.
            return head
        return head + read_up_to(pipe, limits.size + 1 - len(head))


class Spool:
    """A piped archive, still packed, in a file with no name, which goes when the process does."""

    def __init__(self, head: bytes, pipe: IO[bytes]) -> None:
        import shutil
        import tempfile
        import weakref

        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._file.write(head)
        shutil.copyfileobj(pipe, self._file)
        self.size = self._file.tell()

    def open(self) -> io.BufferedReader[Any]:
        return io.BufferedReader(_Cursor(self._file, self.size))


class _Cursor(io.RawIOBase):
    """Its own place in a file that other scans may be reading."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._size, self._place = file, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = self._file.seek((0, self._place, self._size)[whence] + offset)
        return self._place

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._place)
        piece = self._file.read(len(buffer))
        buffer[: len(piece)] = piece
        self._place += len(piece)
        return len(piece)
