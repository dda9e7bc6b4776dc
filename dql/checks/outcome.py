"""What came of an assertion."""

from __future__ import annotations

import json
from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dql.language.errors import DocumentError, Error, Span
from dql.util.text import clipped, plural

_SHOWN_LINES = 6
_SHOWN_OFFENDERS = 2


class Offender(NamedTuple):
    """A row for which the condition does not hold, or one of a group's rows."""

    doc: str
    ordinal: int  # Its place among the document's matches, from 0.
    line: int | None
    values: dict[str, Any]


class Excerpt(NamedTuple):
    """Source lines round a failure. A long line is cut down to the part that matters."""

    lines: list[tuple[int, str]]
    marked: int = 0  # The line of the node at fault, if one is.
    column: int = 0  # Where that node starts in the line as given.


@dataclass(slots=True)
class Failure:
    """A document, group or table row for which an assertion does not hold."""

    doc: str | None
    summary: str  # Such as "0 matches".
    matches: int | None = None
    group: dict[str, Any] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)  # The aggregates, or the table's row.
    offenders: MutableSequence[Offender] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    cause: str = ""  # The diagnosis, where one was made.
    cause_line: int | None = None
    excerpt: Excerpt | None = None
    is_error_response: bool = False  # The crawl got an error response or an empty body, so nothing was judged.
    documents: Sequence[str] = ()  # All that a group spans, where asked for.

    @property
    def detail(self) -> str:
        shown = [offender for offender in self.offenders if offender.values][:_SHOWN_OFFENDERS]
        parts = [_listed(self.group), _listed(self.values)]
        parts += [(f"line {each.line}: " if each.line else "") + _listed(each.values) for each in shown]
        if others := sorted({each.doc for each in self.offenders} - {self.doc}):
            parts.append(f"also in {others[0]}" + (" and others" if len(others) > 1 else ""))
        lines = list(dict.fromkeys(self.lines))
        if len(shown) < 2 and lines not in ([], [each.line for each in shown]):
            numbers = ", ".join(map(str, lines[:_SHOWN_LINES])) + ", …" * (len(lines) > _SHOWN_LINES)
            parts.append(f"line{'s' * (len(lines) > 1)} {numbers}")
        parts.append(self.cause + (f" (line {self.cause_line})" if self.cause_line else ""))
        return "; ".join(filter(None, parts))


@dataclass
class Outcome:
    name: str
    span: Span
    status: str = "error"  # "pass", "warn", "fail" or "error"
    unit: str = "document"  # What was judged: or "group", or "row".
    checked: int = 0
    failures: list[Failure] = field(default_factory=list)
    at_least: str | None = None
    error: Error | None = None  # Why it could not be judged.
    unreadable: list[DocumentError] = field(default_factory=list)
    spread: dict[int, int] = field(default_factory=dict)  # How many documents have each number of matches.
    passed: list[str] = field(default_factory=list)  # The documents that it holds on, where asked for.
    verdict: str | None = None  # This and the next two are an audit's. `span` is then in the scraper's source.
    message: str = ""
    repair: str | None = None

    @property
    def failed(self) -> int:
        return len(self.failures)

    @property
    def place(self) -> str:
        return f"{self.span.source.name}:{self.span.line}"

    @property
    def headline(self) -> str:
        if self.error:
            return self.error.message
        if self.verdict:
            return self.message
        errors = sum(failure.is_error_response for failure in self.failures)
        judged = self.checked - errors * (self.unit != "document")
        text = f"holds on {self.checked - self.failed:,} of {plural(judged, self.unit)}"
        if not judged:
            text = f"there was no {self.unit} to judge"
        elif self.at_least:
            text += f", and must on {self.at_least}%"
        if errors:
            text += (
                f"; {plural(errors, 'page is', 'pages are')} an error response or empty (SKIP ERRORS leaves those out)"
            )
        return text + (f"; {plural(len(self.unreadable), 'document')} could not be read" if self.unreadable else "")


def _listed(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {_shown(value)}" for name, value in values.items())


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return "'" + clipped(value, 60) + "'"
    return "NULL" if value is None else clipped(json.dumps(value, ensure_ascii=False), 60)
