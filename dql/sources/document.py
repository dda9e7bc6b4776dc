"""A reference to one document: small enough to send to a worker, which reads it."""

from __future__ import annotations

import mmap
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple, cast

_WORTH_MAPPING = 64 << 10


class Document(NamedTuple):
    name: str
    size: int = 0
    path: str | None = None
    data: bytes | None = None  # For what cannot be read twice, such as standard input.
    url: str | None = None
    kind: str | None = None
    problem: str | None = None  # Why it cannot be read, where listing it already showed that.
    charset: str | None = None  # This and the next two are from the response.
    status: int | None = None
    fetched: datetime | None = None  # In UTC, with no time zone attached.
    place: int = 0  # In a subset of a corpus, where it or its container stands in the whole.
    share: int | None = None  # How much of its container's size it stands for.


class Limits(NamedTuple):
    """For each document."""

    size: int = 128 << 20  # In bytes, once unpacked.
    seconds: float = 60


class Unreadable(Exception):
    """One document cannot be read. The message is the cause."""


def read(document: Document, may_map: bool = False) -> bytes:
    """Mapping saves a copy, but only a worker may do it: a file cut short meanwhile kills the process."""
    if document.problem:
        raise Unreadable(document.problem)
    if document.path is None:
        return document.data or b""
    try:
        with open(document.path, "rb", buffering=0) as file:
            if may_map and document.size > _WORTH_MAPPING and hasattr(mmap, "MAP_POPULATE"):
                with suppress(OSError, ValueError):
                    flags = mmap.MAP_SHARED | mmap.MAP_POPULATE
                    return cast(bytes, mmap.mmap(file.fileno(), 0, flags, mmap.PROT_READ))
            return file.readall()
    except OSError as error:
        raise Unreadable(os_cause(error)) from None


def os_cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
