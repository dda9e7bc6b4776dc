"""Errors as data: a cause, the place in the query, and what to try."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from dql.util.credentials import masked
from dql.util.text import clipped, printable

_CONTEXT_WIDTH = 60


class Source(NamedTuple):
    """Query text, and what to call it in messages."""

    text: str
    name: str = "query"


class Span(NamedTuple):
    """A stretch of query text."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def one_line(self) -> str:
        return re.sub(r"\s*\n\s*", " ", self.text)

    @property
    def whole_line(self) -> str:
        """The one on which it starts, without its indentation."""
        return self.source.text[self.start - self.column + 1 :].partition("\n")[0].strip()

    def through(self, other: Span) -> Span:
        return Span(self.source, self.start, other.end)

    def in_tail(self, tail: Source) -> Span:
        """The same stretch, counted in text that this one's source ends with."""
        added = len(self.source.text) - len(tail.text)
        return Span(tail, max(0, self.start - added), max(0, self.end - added))


class Error(Exception):
    """The base of every error that DQL raises."""

    def __init__(self, message: str, span: Span | None = None, *hints: str) -> None:
        self.message = masked(message)
        self.span = span
        self.hints = tuple(map(masked, hints))
        super().__init__(self.message, span, *self.hints)

    def __str__(self) -> str:
        lines = [printable(self.message)]
        margin = "  "
        if self.span:
            margin = " " * (len(str(self.span.line)) + 1)
            lines += _excerpt(self.span, margin)
        lines += [f"{margin} = {printable(hint)}" for hint in self.hints]
        return "\n".join(lines)


class QueryError(Error):
    """A statement or selector is wrong."""


class OutputIsInput(QueryError):
    """A file that is to be written is among the documents."""


class NotInLxml(QueryError):
    """A selector that cssselect cannot run. The first hint says why."""


class NoDocuments(QueryError):
    """What FROM names holds no documents."""


class DataError(Error):
    """A value on some page does not fit what the query does with it."""


class PluginError(Error):
    """A plugin raised an exception."""


class DocumentError(Error):
    """A document could not be read. These are collected in `Result.errors`; the others still answer."""

    def __init__(self, doc: str, cause: str) -> None:
        super().__init__(f"cannot read {doc}: {cause}")
        self.doc = doc
        self.cause = masked(cause)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.doc, self.cause)


def _excerpt(span: Span, margin: str) -> list[str]:
    from rich.cells import cell_len

    line = masked(span.source.text.split("\n")[span.line - 1].replace("\t", " "))
    start = span.column - 1
    end = start + min(span.end - span.start, _CONTEXT_WIDTH)
    before, marked, after = (printable(part) for part in (line[:start], line[start:end], line[end:]))
    if len(before) > _CONTEXT_WIDTH + 20:
        before = "…" + before[-_CONTEXT_WIDTH:]
    return [
        f"{margin}--> {printable(span.source.name)}:{span.line}:{span.column}",
        f"{margin} |",
        f" {span.line} | {before}{marked}{clipped(after, _CONTEXT_WIDTH)}",
        f"{margin} | {' ' * cell_len(before)}{'^' * max(1, cell_len(marked))}",
    ]
