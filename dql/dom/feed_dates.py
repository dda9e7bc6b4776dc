"""Feeds' dates in UTC. feedparser's own reading drops PM, and takes any zone that it does not know for UTC."""

from __future__ import annotations

import re
from datetime import UTC, datetime

from dateutil import parser

from dql.dom.month_names import by_likelihood

# RFC 822's zones, and the common ones that mean one thing. IST is Indian, Irish or Israeli time.
_HOURS_AHEAD = {
    name: hours
    for hours, names in {
        -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "PDT MST", -6: "MDT CST", -5: "CDT EST", -4: "EDT",
        -3: "BRT", 0: "UT UTC GMT Z WET", 1: "BST CET MET MEZ WEST", 2: "CEST MEST MESZ EET SAST", 3: "EEST MSK",
        7: "WIB", 8: "AWST HKT SGT", 9: "JST KST", 9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT", 12: "NZST",
        13: "NZDT",
    }.items()
    for name in names.split()
}  # fmt: skip
# A weekday adds nothing and may be in any language. dateutil reads GMT+2 backwards, as POSIX does.
_NOISE = re.compile(r"^[^\W\d]+\.?,\s*|\b(?:GMT|UTC?)(?= ?[+-]\d)|\([^()]*\)$|\bETC/|(?<= [+-]\d{4}) [A-Z]+$")
# Chinese, Japanese and Korean number their months.
_COUNTED = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일](?: ?\(\w+\))?")


def utc_date(written: str, language: str | None = None) -> str | None:
    """As ISO 8601, or None where the text leaves any doubt. A time with no zone is taken as UTC."""
    text = _NOISE.sub("", written.strip()[:100].upper())
    if re.fullmatch("1[0-9]{9}", text):
        text = datetime.fromtimestamp(int(text), UTC).isoformat()
    text = _COUNTED.sub(r"\1-\2-\3 ", text)
    return _in_english(text) or _in_any_language(text, language)


def _in_any_language(text: str, declared: str | None) -> str | None:
    """Equally likely languages must agree: listopad is October or November."""
    if not re.search(r"[^\W\d]", text):
        return None
    for languages in by_likelihood(declared):
        readings = {each for language in languages for each in language.in_english(text, _HOURS_AHEAD)}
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
    return seconds if seconds is not None or name is None else int(_HOURS_AHEAD[name] * 3600)
