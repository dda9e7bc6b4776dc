"""Finds the days that a text names by the calendar."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from dql.dom.month_names import COUNTED
from dql.values.time_words import LETTER, THROUGH, WORD, key, vocabularies

ORDERS = ("DMY", "MDY", "YMD")
SEVERAL = "has more than one date; take one with ::re(…)"
BLANK = "\0"  # Stands for each character that has been read.

_OTHER_WORDS = set("PRO GEN SET LED MAC OUT MAG SUB AGO DUB LIP LUG BAL SIE DES DIS ARA II III IV VI VII".split())
_YEAR = r"(?P<year>[12]\d{3}|['’]\d\d)(?![\d%]|[.,:]\d{3}\b)"
_DAY = r"(?<![\d$€£#])(?<!\d[.,:])(?P<day>[0-3]?\d)(?!\d)(?:(?i:st|nd|rd|th|er|ste|de|e|o|a|:e|-?го|ης?|°)(?!\w)|\.o?)?"
_OF = r"(?:(?i:day of|of|del?) |d['’]|ב(?=\w{3}))?"
_MONTH = rf"(?<!{LETTER})(?P<month>{WORD}(?:\.[\u0e00-\u0e7f]+)?)\.?"
_LONG_MONTH = rf"(?P<month>{WORD}(?:\.[\u0e00-\u0e7f]+| (?:الأول|الاول|الثاني))?)\.?"
_THEN_YEAR = rf"[\s\0]*[,،/-]?[\s\0]*(?:(?i:del?|of|พ\.ศ\.) ?)?{_YEAR}"
_DAY_MONTH = rf"{_DAY}[ /-]?{_OF}{_LONG_MONTH}"
_MONTH_DAY = rf"{_MONTH}[ /-]?(?:the )?{_DAY}"
_YEAR_FIRST = r"(?<![\d.,])(?P<year>[12]\d{3})\.?[ ,/-] ?(?:m\. |gada )?"
_NAMED = [
    re.compile(form)
    for form in (
        _DAY_MONTH + _THEN_YEAR,
        _MONTH_DAY + _THEN_YEAR,
        rf"{_DAY} (?i:tháng|thg) (?P<month>\d\d?),? (?:năm )?{_YEAR}",
        _YEAR_FIRST + _MONTH_DAY,
        rf"{_YEAR_FIRST}(?<=gada ){_DAY_MONTH}",
    )
]
_SHORT_YEAR = re.compile(rf"(?<![\d-])(\d\d?)([ /-])({WORD})\2(\d\d)(?![\d:])")
_NO_YEAR = [re.compile(_DAY_MONTH), re.compile(_MONTH_DAY + r"(?![.,:]\d|%)")]
_NO_DAY = re.compile(rf"{_MONTH},? (?:del? )?[12]\d{{3}}(?!\d)")
_NUMBERS = re.compile(
    r"(?<![\d$€£])(?<!\d\.)(\d{4}|\d\d?)(?:([/-])|\.( ?))(\d\d?)(?(2)\2|\. ?)(\d{4}|\d\d?)(?!\d|\.\d)"
)
_CODE_BEFORE = re.compile(r"(?i)\b(?:(?:version|ver|tel|phone|sku|isbn)[.:]? ?|v)$")
_RANGE_BEFORE = re.compile(rf"(?<![\d,:])\d\d?(?:st|nd|rd|th|er|\.)? ?{THROUGH} ?(?:the |le |el |zum )?$")
_RANGE_AFTER = re.compile(rf"\.? ?{THROUGH} ?(?:\d\d?[./-])?\d\d?(?:[日일]|\.?$|(?=\.? ?[,;)]))")


class Day(NamedTuple):
    start: int
    end: int
    date: date


def find_days(text: str, language: str, order: str | None) -> tuple[list[Day], str]:
    """The whole dates, and the text with those blanked out. Raises ValueError where one is ambiguous."""
    days: list[Day] = []

    def take(pattern: re.Pattern[str], read: Callable[[re.Match[str]], date | None]) -> None:
        nonlocal text
        position = 0
        while len(days) < 20 and (found := pattern.search(text, position)):
            position = found.start() + 1
            if day := read(found):
                _refuse_range(found)
                days.append(Day(*found.span(), day))
                text, position = blanked(text, *found.span()), found.end()

    take(_NUMBERS, lambda found: _numbered(found, language, order))
    if not text.isascii():
        take(COUNTED, lambda found: _date(*map(int, found.groups())))
    for pattern in _NAMED:
        if re.search(r"\d{4}|['’]\d\d", text):
            take(pattern, lambda found: _named(found, language))
    take(_SHORT_YEAR, lambda found: _short_year(found, language, order))
    if len(days) == 20:
        raise ValueError(SEVERAL)
    return days, text


def blanked(text: str, start: int, end: int) -> str:
    return text[:start] + BLANK * (end - start) + text[end:]


def lacks_year(text: str, language: str) -> bool:
    if re.search(r"\d ?[月월] ?\d\d? ?[日일]", text):
        return True
    return any(_names_month(found, language) for pattern in _NO_YEAR for found in _overlapping(pattern, text))


def lacks_day(text: str, language: str) -> bool:
    if re.fullmatch(r"[12]\d{3}-(?:[01]\d|W\d\d)|[01]?\d/[12]\d{3}|.*\d{4} ?[年년] ?\d\d? ?[月월].*", text):
        return True
    return any(_names_month(found, language) for found in _NO_DAY.finditer(text))


def _overlapping(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    position = 0
    while found := pattern.search(text, position):
        yield found
        position = found.start() + 1


def _names_month(found: re.Match[str], language: str) -> bool:
    """With no whole date around it, a month needs more evidence: "may", "set" and "ago" are words too."""
    word = found["month"]
    own, english = (words.months for words in islice(vocabularies(language), 2))
    if key(word) in english and (word[0].isupper() or key(word) not in ("MAY", "MAR", "MARCH")):
        return True
    if language != "en" and key(word) in own and len(word) > 2 and key(word) not in _OTHER_WORDS:
        return True
    is_most = 2 * len(found[0]) > len(found.string.strip(BLANK + " "))
    return is_most and len(word) > 3 and bool(_months(word, language))


def _months(word: str, language: str) -> set[int]:
    wanted = key(word)
    for rank, words in enumerate(vocabularies(language)):
        if rank == 2 and len(wanted) < 3 and wanted.isascii():
            break
        for form in (wanted, f"DE {wanted}", f"D'{wanted}"):
            if form in words.months:
                return words.months[form]
    return set()


def _month(word: str, language: str) -> int | None:
    months = {int(word)} if word.isdigit() else _months(word, language)
    if len(months) > 1:
        raise ValueError(f"has the month '{word}', which differs between languages, and the page declares none of them")
    return min(months, default=None)


def _named(found: re.Match[str], language: str) -> date | None:
    if not 0 < int(found["day"]) < 32 or _is_other_word(found) or not (month := _month(found["month"], language)):
        return None
    year = int(found["year"]) if found["year"].isdigit() else _full_year(int(found["year"][1:]))
    if year > 2400 and re.match("[\u0e00-\u0e7f]", found["month"]):
        year -= 543  # The Buddhist era.
    return _date(year, month, int(found["day"])) if year < 2200 else None


def _is_other_word(found: re.Match[str]) -> bool:
    """Pro is December in Czech, and X is October in Hungarian, but not in "MacBook Pro 14 2023" or "2 x 2000 W"."""
    word, text = found["month"], found.string
    if len(word) == 1 and not word.isdigit():
        return found[0].rstrip(".") != text.strip(BLANK + " .") or word.islower()
    if word.upper() not in _OTHER_WORDS:
        return False
    if found.start("month") == found.start():
        return "," not in found[0] or found.start() > 0
    return not word.islower() and bool(re.search(r"\w $", text[max(0, found.start() - 2) : found.start()]))


def _short_year(found: re.Match[str], language: str, order: str | None) -> date | None:
    is_all = found[0] == found.string.strip(BLANK + " ,")
    if (found[2] == " " and not is_all) or not (month := _month(found[3], language)):  # Not "5 Mar 24 comments".
        return None
    if not order:
        raise ValueError("has a year of two digits; give the order, as in ::date('DMY') or ::date('YMD')")
    year, day = map(int, found.group(1, 4) if order == "YMD" else found.group(4, 1))
    return _date(_full_year(year), month, day)


def _numbered(found: re.Match[str], language: str, order: str | None) -> date | None:
    written, is_dotted = found.group(1, 4, 5), not found[2]
    is_all = found[0] == found.string.strip(BLANK + " .")
    before = found.string[max(0, found.start() - 12) : found.start()]
    if _CODE_BEFORE.search(before) or (found[2] == "-" and re.search(r"\d-$", before)):
        return None
    if len(written[0]) == 4:
        orders = ["YMD"] if len(written[2]) < 4 else []
    elif len(written[2]) == 4:
        orders = ["DMY", "MDY"]
    elif found[2] == "/" or len(found[0]) == 8 or (is_all and order):  # 3.10.12 is a version.
        orders = [each for each in ORDERS if len(written[each.index("Y")]) == 2]
    else:
        return None
    readings = {}
    for each in orders:
        year, month, day = (written[each.index(part)] for part in "YMD")
        whole_year = int(year) if len(year) == 4 else _full_year(int(year))
        if 0 < int(month) <= 12 and 0 < int(day) <= 31 and 1600 <= whole_year < 2200:
            readings[each] = (whole_year, int(month), int(day))
    if not readings:
        return None
    if orders == ["YMD"] and len(written[0]) == 4:
        return _date(*readings["YMD"])
    if order:
        if order not in readings:
            raise ValueError(f"has {found[0]}, which is not in the order {order}")
        return _date(*readings[order])
    if is_dotted and "DMY" in readings and next(vocabularies(language)).puts_day_first:
        return _date(*readings["DMY"])
    if len(set(readings.values())) > 1 or (len(written[2]) < 4 and not is_all):
        choices = " or ".join(f"::date('{each}')" for each in readings)
        raise ValueError(f"does not say which of its numbers is the day; give the order, as in {choices}")
    return _date(*readings.popitem()[1])


def _full_year(year: int) -> int:
    return year + (1900 if year >= 69 else 2000)  # As in POSIX, and so in strptime.


def _date(year: int, month: int, day: int) -> date:
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError("has a date that is not in the calendar") from None


def _refuse_range(found: re.Match[str]) -> None:
    """In "5-7 March 2024" the first day is no whole date, but it is a second one."""
    text, start = found.string, found.start()
    if re.match(r"\d{4}", found[0]):
        is_range = bool(_RANGE_AFTER.match(text, found.end()))
    else:
        is_range = found[0][0].isdigit() and bool(_RANGE_BEFORE.search(text[max(0, start - 20) : start]))
    if is_range:
        raise ValueError(SEVERAL)
