"""Feeds' dates in UTC. feedparser's own reading drops PM, and takes any zone that it does not know for UTC."""

from __future__ import annotations

import re
from datetime import UTC, datetime

from dateutil import parser

from dql.dom.month_names import COUNTED, by_likelihood
from dql.dom.zones import HOURS_AHEAD

# A weekday adds nothing and may be in any language. dateutil reads GMT+2 backwards, as POSIX does.
_NOISE = re.compile(r"^[^\W\d]+\.?,\s*|\b(?:GMT|UTC?)(?= ?[+-]\d)|\([^()]*\)$|\bETC/|(?<= [+-]\d{4}) [A-Z]+$")


def utc_date(written: str, language: str | None = None) -> str | None:
    """As ISO 8601, or None where the text leaves any doubt. A time with no zone is taken as UTC."""
    text = _NOISE.sub("", written.strip()[:100].upper())
    if re.fullmatch("1[0-9]{9}", text):
        text = datetime.fromtimestamp(int(text), UTC).isoformat()
    text = COUNTED.sub(r"\1-\2-\3 ", text)
    return _in_english(text) or _in_any_language(text, language)


def _in_any_language(text: str, declared: str | None) -> str | None:
    """Equally likely languages must agree: listopad is October or November."""
    if not re.search(r"[^\W\d]", text):
        return None
    for languages in by_likelihood(declared):
        readings = {each for language in languages for each in language.in_english(text, HOURS_AHEAD)}
        if moments := set(filter(None, map(_in_english, readings))):
            moment = moments.pop()
            return moment if not moments and "1900" < moment < "2200" else None  # Thai years are past 2500.
    return None


def _in_english(text: str) -> str | None:
    year_first = bool(re.match(r"\d{4}", text))
    try:
        # A part that is missing, or a day that could be the month, makes the two differ.
        one = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_offset)
        other = parser.parse(text, default=datetime(2004, 3, 2), tzinfos=_offset, dayfirst=not year_first)
        moment = one.astimezone(UTC).replace(tzinfo=None) if one.tzinfo else one
    except (ValueError, ArithmeticError, LookupError):
        return None
    return moment.isoformat(timespec="seconds") + "Z" if one == other else None


def _offset(name: str | None, seconds: int | None) -> int | None:
    return seconds if seconds is not None or name is None else int(HOURS_AHEAD[name] * 3600)
