"""A reference to one document: small enough to send to a worker, which reads it."""

from __future__ import annotations

import io
import mmap
import os
from contextlib import suppress
from datetime import datetime
from typing import IO, Any, NamedTuple

from dql.language.errors import Error
from dql.sources.compression import coding_shown, unpacking
from dql.sources.signatures import HEAD, format_shown, looks_like_markup
from dql.util.text import os_cause

CUT_SHORT = "it is cut short"
EMPTY_BODY = "the body is empty"
USUAL_RATIO = 8  # About how many times larger a page is once unpacked.
_LARGEST_READ = 1 << 20
_MOST_LAYERS = 4
_WORTH_MAPPING = 32 << 10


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
    codings: tuple[str, ...] = ()  # How its name or headers say that it was compressed, innermost first.
    skipped: str | None = None  # Why queries pass this response of a crawl over, such as "redirect".
    error: str | None = None  # Why it is not the page that was asked for, such as "HTTP 403 Forbidden".
    requested: str | None = None  # The URL before redirects, where the user named it in FROM or to `dql fetch`.
    media_type: str | None = None  # From the response, in lower case and without parameters.
    is_text: bool = False  # It came as text and `data` is its UTF-8, whatever it declares.
    row: dict[str, Any] | None = None  # In PAGES(…), other columns of its row.

    @property
    def work(self) -> int:
        """About how many bytes there are to parse."""
        return self.size * USUAL_RATIO if self.codings else self.size

    def carried(self) -> Document:
        """With its bytes in place of its path, which only this machine has."""
        if self.path is None or self.problem:
            return self
        with open(self.path, "rb") as file:
            return self._replace(path=None, data=file.read())

    @property
    def is_error_response(self) -> bool:
        """Or the bare status that `dql fetch` kept of a file that is no page."""
        return self.skipped in ("error", "other type") and self.error is not None

    @property
    def progress(self) -> int:
        """How much of its set's size it stands for."""
        return self.size if self.share is None else self.share


def of_markup(name: str, markup: object) -> Document:
    """A page that is held as a value."""
    if isinstance(markup, str):
        data = markup.encode(errors="replace")
    elif isinstance(markup, bytes | bytearray | memoryview):
        data = bytes(markup)
    else:
        what = "None" if markup is None else f"of type {type(markup).__name__}"
        return Document(name, problem=f"it is {what}, not text or bytes")
    return Document(name, len(data), data=data, is_text=isinstance(markup, str))


class Limits(NamedTuple):
    """For each document."""

    size: int = 128 << 20  # In bytes, once unpacked.
    seconds: float = 60


class Unreadable(Exception):
    """One document cannot be read. The message is the cause."""


DAMAGE = (OSError, EOFError, Unreadable)


def check_limits(limits: Limits) -> None:
    if not all(isinstance(limit, int | float) and 0 < limit < 1e15 for limit in limits):
        raise Error("the timeout and the largest document's size must be numbers above 0")


def read(document: Document, limits: Limits = Limits(), in_worker: bool = False) -> bytes:  # noqa: B008
    if document.problem:
        raise Unreadable(document.problem)
    try:
        data = document.data or b"" if document.path is None else _read_file(document.path, limits, in_worker)
        if len(data) > limits.size:
            raise Unreadable(too_large(limits))
        data = _unpacked(data, list(document.codings), limits)
    except (OSError, EOFError) as error:
        raise Unreadable(cause_of(error)) from None
    if form := format_shown(data[:HEAD]):
        raise Unreadable(f"it is an archive ({form}), though it is named or served as a page")
    return data


def _read_file(path: str, limits: Limits, in_worker: bool) -> bytes:
    """A file object would cost a third as much again, on a page that is not parsed."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        size = os.fstat(descriptor).st_size
        if size > limits.size:
            raise Unreadable(too_large(limits))
        # Up to four times as fast as a read. A file that shrinks meanwhile ends the process, so only a worker may,
        # whose batch is then run again. Not every file can be mapped.
        if in_worker and size >= _WORTH_MAPPING:
            with suppress(OSError, ValueError), mmap.mmap(descriptor, size, access=mmap.ACCESS_READ) as mapped:
                return mapped[:]
        data = os.read(descriptor, size + 1)
        if len(data) == size:
            return data
        with open(descriptor, "rb", buffering=0, closefd=False) as file:  # A device may state no size.
            return data + read_whole(file, limits)
    finally:
        os.close(descriptor)


def _unpacked(data: bytes, claimed: list[str], limits: Limits) -> bytes:
    for _ in range(_MOST_LAYERS):
        claim = claimed.pop() if claimed else None
        shown = coding_shown(data[:16])
        if not (coding := shown or claim):
            return data
        if not data:
            raise EOFError
        try:
            data = read_whole(unpacking(io.BytesIO(data), coding), limits)
        except (OSError, EOFError):
            # Browsers and crawlers often unpack a page and keep its name or header.
            if shown or not looks_like_markup(data[:HEAD]):
                raise
    raise Unreadable("it is compressed too many times over")


def read_up_to(stream: IO[bytes], count: float) -> bytes:
    """Unlike read(count), takes no more memory than there are bytes."""
    kept = io.BytesIO()
    while kept.tell() < count and (piece := stream.read(int(min(_LARGEST_READ, count - kept.tell())))):
        kept.write(piece)
    return kept.getvalue()


def read_whole(stream: IO[bytes], limits: Limits) -> bytes:
    data = read_up_to(stream, limits.size + 1)
    if len(data) > limits.size:
        raise Unreadable(too_large(limits))
    return data


def too_large(limits: Limits) -> str:
    size = f"{limits.size / (1 << 20):g} MiB" if limits.size % (1 << 20) == 0 else f"{limits.size:,.0f} bytes"
    return f"it is larger than the limit of {size} (--max-document-size)"


def cause_of(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return os_cause(error)
    return CUT_SHORT if isinstance(error, EOFError) else str(error)
