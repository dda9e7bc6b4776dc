"""Bodies that a HAR keeps in files of their own, and names under `_file`, as Playwright writes them."""

from __future__ import annotations

import io
import json
import os
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from dql.sources.archives.member import Beside
from dql.sources.compression import PIECE, unpacking
from dql.sources.document import DAMAGE, Limits, Unreadable, cause_of, read_whole
from dql.sources.signatures import HEAD, coding_of
from dql.util.text import clipped

_LONGEST = 1024
# Within a JSON string the quotes would be escaped, so no page's text can pass for this.
_NAMED = re.compile(rb'"_file"\s{0,9}:\s{0,9}("(?:[^"\\]|\\.){1,%d}")' % _LONGEST)
_OUTSIDE = "it lies outside the HAR's folder"


def read(path: str, beside: Beside | None, limits: Limits) -> bytes:
    try:
        if not (below := _below(path)):
            raise Unreadable(_OUTSIDE)
        if not beside:
            raise Unreadable("attachments are read only from a folder on this machine or from the HAR's zip")
        with beside(below) as file:
            return read_whole(file, limits)
    except DAMAGE as error:
        raise Unreadable(f"its body is attached as {clipped(ascii(path))}: {cause_of(error)}") from None


def named_in(name: str, opener: Callable[[], io.BufferedReader[Any]]) -> set[str]:
    """The paths that a HAR attaches, for requests too. Damage is left for its reader to report."""
    found: set[str | None] = set()
    with suppress(*DAMAGE), opener() as file:
        coding = coding_of(name, file.peek(HEAD))
        stream, text = unpacking(file, coding) if coding else file, b""
        while piece := stream.read1(16 * PIECE):
            text = text[-3 * _LONGEST :] + piece
            for quoted in _NAMED.findall(text):
                with suppress(ValueError):
                    found.add(_below(json.loads(quoted)))
    return set(filter(None, found))


def path_beside(har: str, below: str) -> str | None:
    """The real path, unless a link leads out of the folder."""
    folder = os.path.dirname(os.path.realpath(har))
    real = os.path.realpath(os.path.join(folder, below))
    return real if real.startswith(os.path.join(folder, "")) else None


def open_beside(har: str, below: str) -> io.BufferedReader[Any]:
    if not (real := path_beside(har, below)):
        raise Unreadable(_OUTSIDE)
    if os.path.exists(real) and not os.path.isfile(real):  # A pipe would never open.
        raise Unreadable("it is no file")
    return open(real, "rb")


def _below(path: str) -> str | None:
    below = posixpath.normpath(path)
    return below if below.isprintable() and below.partition("/")[0] not in ("", "..") else None
