"""::date and ::datetime: the one date in a text."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable
from contextlib import suppress

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.util.late import Late
from dql.values.fallible import fallible
from dql.values.reader import CompileContext, Read, Reader
from dql.values.time_text import language_of, time_text

_ISO = re.compile(
    r"[12]\d{3}(?:-\d\d-\d\d(?:(?:T\d\d(?::\d\d)?| \d\d:\d\d(?=:\d\d|$|[Z+]))"
    r"(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?"
    r"|\d{4}T\d{4}(?:\d\d)?(?:Z|[+-]\d{4})?|-W\d\d-\d)|(?:19|20)\d{6}",
    re.ASCII,
)
_UNIX = re.compile(r"1\d{9}(\d{3})?", re.ASCII)
_EPOCH = dt.datetime(1970, 1, 1)
_read_moment: Callable[..., dt.datetime | None] = Late("values.moments", "read_moment")  # ISO dates do without it.


def date(accessor: Accessor, context: CompileContext, source: Read | None = None) -> Reader:
    return _reader(accessor, context, source, with_time=False)


def datetime(accessor: Accessor, context: CompileContext, source: Read | None = None) -> Reader:
    return _reader(accessor, context, source, with_time=True)


def _reader(accessor: Accessor, context: CompileContext, source: Read | None, with_time: bool) -> Reader:
    order = accessor.arguments[0].text.upper() if accessor.arguments else None
    if order not in (None, "DMY", "MDY", "YMD"):
        hint = "for a format of your own, use strptime(text, '%d %b %y')"
        raise QueryError("the order of a date is 'DMY', 'MDY' or 'YMD'", accessor.span, hint)

    def convert(page: Page, node: RawNode, text: str) -> dt.date | None:
        moment = _standard(text.strip(), with_time)
        # In a page's own text, ten digits are more likely a telephone number.
        if not moment and (unix := _UNIX.fullmatch(text)) and (source or text != page.text(node)):
            moment = _EPOCH + dt.timedelta(milliseconds=int(text) * (1 if unix[1] else 1000))
        moment = moment or _read_moment(text, language_of(page, node), order, page.document.fetched, with_time)
        return moment if with_time or moment is None else moment.date()

    text_of = source or time_text(r".*(?:[12]\d{3}\D+\d\d?\D+\d|\d\D+[12]\d{3}|\d{8})")
    return fallible(accessor, context, "TIMESTAMP" if with_time else "DATE", text_of, convert)


def _standard(text: str, with_time: bool) -> dt.datetime | None:
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            moment = dt.datetime.fromisoformat(text)
            return moment.astimezone(dt.UTC).replace(tzinfo=None) if with_time and moment.tzinfo else moment
    return None
