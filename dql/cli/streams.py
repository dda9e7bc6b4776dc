"""The standard streams. One that is closed, or that no one reads, must not change the exit status."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO


class _Outlet(io.FileIO):
    """Drops what it cannot write for one of the `ignored` reasons."""

    ignored: tuple[type[OSError], ...] = ()

    def write(self, data: Any) -> int:
        with suppress(*self.ignored):
            return super().write(data)
        return len(data)


def prepare() -> None:
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            # Or the next file to be opened would take its number. Reading still fails, as closed is not empty.
            discard(number)
            stream = open(number, "w" if number else "r", errors="backslashreplace", closefd=False)  # noqa: SIM115
            setattr(sys, name, stream)
    sys.stdout, sys.stderr = _ignoring(BrokenPipeError, sys.stdout), _ignoring(OSError, sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")


def discard(number: int) -> None:
    """Send whatever is written to this file descriptor nowhere."""
    if (null := os.open(os.devnull, os.O_WRONLY)) != number:
        os.dup2(null, number)
        os.close(null)
    os.set_inheritable(number, True)


@contextmanager
def until_pipe_closes() -> Iterator[None]:
    """For work with no verdict to reach: under `| head`, it may stop."""
    outlet = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    if isinstance(outlet, _Outlet):
        outlet.ignored = ()
    try:
        with suppress(BrokenPipeError):
            yield
    finally:
        if isinstance(outlet, _Outlet):
            outlet.ignored = (BrokenPipeError,)


def _ignoring(failure: type[OSError], stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
        return stream
    outlet = _Outlet(stream.fileno(), "w", closefd=False)
    outlet.ignored = (failure,)
    by_line = stream.line_buffering or stream.write_through or failure is OSError
    return io.TextIOWrapper(io.BufferedWriter(outlet), stream.encoding, stream.errors, line_buffering=by_line)
