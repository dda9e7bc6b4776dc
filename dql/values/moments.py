"""Settles the one date that a running text gives, and its time."""

from __future__ import annotations

import re
from datetime import date, datetime, time
from functools import lru_cache

from dql.values.clocks import Clock, find_clocks
from dql.values.days import BLANK, SEVERAL, Day, find_days, lacks_day, lacks_year
from dql.values.relative_dates import Relative, find_relatives
from dql.values.time_words import WORD, key, tidy, vocabularies

_IN_BRACKETS = re.compile(r"\0[^\w(]*\([^()]*\)|\([\0\W]*\0[\0\W]*\)")
_UNREAD_TIME = re.compile(
    r"\0[\s,|·–T-]*(?:(?:at|kl\.?|um|à|om|alle) \d|\d\d?(?:[.h]\d|h\b| h\b))"
    r"|\d:\d\d|\d ?(?:GMT|UTC|[A-Z]{1,2}[SD]T|(?i:[ap]\.?m|o['’]clock))\b|\d{4} ?(?:hrs|Z)\b"
)
_DAY_ALONE = "; for the day alone, use ::date"


def read_moment(
    text: str, language: str, order: str | None, fetched: datetime | None, with_time: bool
) -> datetime | None:
    """Raises ValueError where the text is ambiguous. Without `with_time`, only the day of the answer counts."""
    found = (_read_short if len(text) < 200 else _read)(text, language, order, with_time)
    if not isinstance(found, tuple):
        return found
    relative, clocks, rest = found
    moment = relative.counted_from(fetched)
    return _timed(moment.date(), clocks, None, rest, language) if with_time and clocks else moment


def _read(
    text: str, language: str, order: str | None, with_time: bool
) -> datetime | tuple[Relative, list[Clock], str] | None:
    text = tidy(text)
    clocks = list(find_clocks(text))
    pieces = zip([0, *(each.end for each in clocks)], clocks, strict=False)
    rest = "".join(text[start : each.start] + BLANK * (each.end - each.start) for start, each in pieces)
    days, rest = find_days(rest + text[len(rest) :], language, order)
    has_more = bool(re.search(r"[^\W_]{2}|\d", rest))
    if len({day.date for day in days}) > 1:
        raise ValueError(SEVERAL)
    if has_more and re.search(r"\d", rest) and lacks_year(rest, language):
        raise ValueError(SEVERAL if days else "has no whole date with a year; for the rest, use ::re(…) and strptime")
    relatives = set(find_relatives(rest, language)) if has_more else set()
    if days:
        if relatives and not _restates(rest, relatives, language):
            raise ValueError(SEVERAL)
        if with_time:
            return _timed(days[0].date, clocks, days, rest, language)
        return datetime.combine(days[0].date, time())
    if len(relatives) > 1:
        raise ValueError(SEVERAL)
    if relatives:
        return relatives.pop(), clocks, rest
    if lacks_day(rest, language):
        raise ValueError("has a month but no day; to take the first, use strptime, as in strptime(text, '%B %Y')")
    return None


_read_short = lru_cache(maxsize=4096)(_read)


def _restates(rest: str, relatives: set[Relative], language: str) -> bool:
    """Whether the relative date only says the other again, as in "5 March 2024 (2 days ago)"."""
    if len(relatives) > 1:
        return False
    if _IN_BRACKETS.search(rest) and not re.search(r"(?i)\((?:\w+ )?(?:updated|edited|modified)", rest):
        return True
    [relative] = relatives
    if relative.is_day:
        return not relative.shift or len(re.findall(WORD, rest)) == 1
    return len(re.findall(WORD, rest)) <= 2


def _timed(day: date, clocks: list[Clock], days: list[Day] | None, rest: str, language: str) -> datetime:
    if not clocks:
        if _UNREAD_TIME.search(rest):
            raise ValueError("has what may be a time, in a form that cannot be read" + _DAY_ALONE)
        return datetime.combine(day, time())
    moments = {clock.on(day, language) for clock in clocks}
    if len(moments) > 1 or any(clock.ends_range(rest) for clock in clocks):
        raise ValueError("has more than one time; take one with ::re(…)" + _DAY_ALONE)
    if days and not any(each.is_certain or _is_beside(each, one, rest, language) for each in clocks for one in days):
        raise ValueError("has a time that may not be that of its date; select a smaller node" + _DAY_ALONE)
    return moments.pop()


def _is_beside(clock: Clock, day: Day, rest: str, language: str) -> bool:
    between = rest[min(clock.end, day.end) : max(clock.start, day.start)]
    words = re.findall(rf"{WORD}|\d+", key(between))
    return all(any(word in each.fillers for each in vocabularies(language)) for word in words)
