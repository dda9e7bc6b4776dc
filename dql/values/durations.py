"""::duration: the one length of time in a text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import timedelta
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.values.fallible import fallible
from dql.values.lengths import SECONDS, Amounts, find_lengths, with_digits
from dql.values.reader import CompileContext, Read, Reader
from dql.values.time_text import language_of, time_text
from dql.values.time_words import LETTER, UNITS, WORD, key, tidy, vocabularies

_N = r"(\d{1,12}(?:[.,]\d{1,9})?)"
# Sites leave out the T, and leave empty parts in: P1H, PTH30M.
_ISO_FORM = rf"P(?=T?H?\d)(?:{_N}Y)?(?:{_N}M)?(?:{_N}W)?(?:{_N}D)?T?(?:{_N}?H)?(?:{_N}?M)?(?:{_N}?S)?"
_ISO = re.compile(_ISO_FORM, re.IGNORECASE)
_ISO_INSIDE = re.compile(rf"(?<![\w-])(?=P\w*T){_ISO_FORM}(?![\w-])")
_CLOCK = re.compile(rf"(?<![\d:.])(\d{{1,4}}):([0-5]\d)(?::([0-5]\d))?(\.\d{{1,9}})?(?![\d:])(?: ?({WORD}))?")
# Dates and times of day, whose parts look like lengths.
_MOMENT = re.compile(
    r"(?i)\d{4}-\d\d-\d\d[T ][\d:.]+(?:[+-][\d:]+)?|(?<![\d:])\d\d?(?::\d\d){1,2} ?(?:[ap]\.?m\b|uhr\b|utc\b|gmt\b)"
    r"|(?:\d{4},?|\b(?:at|a las?|às|um|om|alle|kl\.?)) \d\d?(?::\d\d){1,2}"
    r"|(?:\d{4} ?|\d+[주周週])[年년]|\d+ ?[月월] ?\d+ ?[日일]"
    r"|\d+ ?(?:時(?!間)|[시点](?!간)) ?(?:\d+ ?[分분])?"
    rf"|(?<!\d)(?:19|20)\d\d ?(?:г|год[ау]?|року|roku?|r|年)(?!{LETTER})"
)
_CLOCKS = {"h:m": "hour", "m:s": "minute"}


class Interval(NamedTuple):
    """As DuckDB has it."""

    months: int
    days: int
    microseconds: int

    def __str__(self) -> str:
        return f"{self.months} months {self.days} days {self.microseconds} microseconds"

    def as_timedelta(self) -> timedelta:
        if self.months:
            raise ValueError("has months or years, which a timedelta cannot hold; read their number with ::number")
        return timedelta(days=self.days, microseconds=self.microseconds)


def duration(accessor: Accessor, context: CompileContext, source: Read | None = None) -> Reader:
    clock = accessor.arguments[0].text.lower() if accessor.arguments else None
    if clock is not None and clock not in _CLOCKS:
        raise QueryError("::duration takes 'h:m' or 'm:s', which say what 1:30 means", accessor.span)

    def convert(page: Page, node: RawNode, text: str) -> Interval | timedelta | None:
        found = read_duration(text, language_of(page, node), clock)
        return found if context.in_scan or found is None else found.as_timedelta()

    return fallible(accessor, context, "INTERVAL", source or time_text(r"(?i)\s*P\w*\d|\s*\d+ ?[wdhms]\b"), convert)


def read_duration(text: str, language: str = "", clock: str | None = None) -> Interval | None:
    """Raises ValueError where the text is ambiguous."""
    return (_read_short if len(text) < 200 else _read)(text, language, clock)


def _read(text: str, language: str, clock: str | None) -> Interval | None:
    if iso := _ISO.fullmatch(text.strip()):
        return _interval(_iso(iso))
    text = tidy(text)
    if wrapped := re.fullmatch(r"(-?)P(?:0D)?T ?(-?)(\d.*?)(?:(?<=[a-z.])M)?", text):  # PT15 minsM
        if wrapped[1] or wrapped[2]:
            raise ValueError("is a negative length of time")
        text = wrapped[3].lower()
    if re.fullmatch(r"[\d.,]*[1-9][\d.,]*", text):
        raise ValueError("has no unit; if it counts minutes, write ::number * INTERVAL 1 MINUTE")
    written = list(_every(text, language, clock))
    found = list(map(_interval, written))
    # "90 minutes (1.5 hours)" is one length. "Prep 30 min, cook 30 min" is two.
    totals = {(each.months, each.days * 86_400_000_000 + each.microseconds) for each in found}
    if len(totals) > 1 or (written and written[0] in written[1:]):
        raise ValueError("has more than one length of time; take one with ::re(…)")
    return found[0] if found else None


_read_short = lru_cache(maxsize=4096)(_read)


def _every(text: str, language: str, clock: str | None) -> Iterator[Amounts]:
    yield from map(_iso, _ISO_INSIDE.finditer(text))
    text = _MOMENT.sub(";", _ISO_INSIDE.sub(";", text))
    for found in _CLOCK.finditer(text):
        yield _clock(found, language, clock)
    text = with_digits(_CLOCK.sub(";", text), language)
    for length in find_lengths(text, language):
        if length.is_weak and not _stands_alone(text, length.start, length.end):
            continue
        if length.doubt:
            raise ValueError(length.doubt)
        if length.is_weak and "month" in length.amounts:
            raise ValueError("has the unit 'm', which may be minutes or months; read the number with ::number")
        yield length.amounts


def _stands_alone(text: str, start: int, end: int) -> bool:
    """In "Time: 45m" and not in "a 25m pool" or "the 90s"."""
    before, after = text[max(0, start - 30) : start], text[end : end + 30]
    if not re.fullmatch(r"(?!(?:19|20)\d0s)[\d.,]+ ?[smdw]\.?", text[start:end]):
        return False
    is_labelled = re.search(r"(?i)(?:time|prep|cook|bake|total|duration)\W*$", before)
    is_first = re.fullmatch(r"(?:.*(?:[·|•]|\d ?[-–]))?[^\w/]*", before)
    return bool(is_labelled or (is_first and re.match(r"\W*(?:$|read|ago|left|\w+:)", after)))


def _iso(found: re.Match[str]) -> Amounts:
    amounts = {unit: Fraction(n.replace(",", ".")) for unit, n in zip(UNITS, found.groups(), strict=True) if n}
    if amounts.keys() == {"month"} and amounts["month"] and amounts["month"] % 5 == 0:
        raise ValueError("counts months, but sites write minutes so too; read the number with ::number")
    return amounts


def _clock(found: re.Match[str], language: str, clock: str | None) -> Amounts:
    parts = [Fraction(part) for part in found.group(1, 2, 3) if part]
    parts[-1] += Fraction(found[4] or 0)
    word = key(found[5] or "")
    named = next((words.units[word] for words in vocabularies(language) if word in words.units), set()) if word else ()
    is_dated = re.search(r"\b(?:19|20)\d\d\b", found.string)  # Then 20:56h is likely a time of day.
    if len(parts) == 3 or (named == {"hour"} and not is_dated) or not any(parts):
        first = "hour"
    elif (named == {"minute"} and not found[1].startswith("00")) or found[4]:
        first = "minute"
    elif clock:
        first = _CLOCKS[clock]
    else:
        raise ValueError(
            "may be hours and minutes, or minutes and seconds; write ::duration('h:m') or ::duration('m:s')"
        )
    return dict(zip(UNITS[UNITS.index(first) :], parts, strict=False))


def _interval(amounts: Amounts) -> Interval:
    months = 12 * amounts.get("year", 0) + amounts.get("month", 0)
    days = 7 * amounts.get("week", 0) + amounts.get("day", 0)
    seconds = days % 1 * SECONDS["day"] + sum(amounts.get(unit, 0) * SECONDS[unit] for unit in UNITS[4:])
    if months % 1:
        raise ValueError("has part of a month, which has no fixed length; read the number with ::number")
    if max(months, days, seconds / 3600) > 10**8:
        raise ValueError("is too long for an INTERVAL")
    return Interval(int(months), int(days), round(seconds * 1_000_000))
