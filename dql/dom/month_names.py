"""Dates' words in any language, put into English with dateparser's tables.

Its parser is not used: it fills in what a date leaves out, and takes the first language that fits.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from importlib import import_module
from typing import Any

MONTHS = "january february march april may june july august september october november december".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_FILLERS = ["skip", "pertain", "year", "day"]
_COMMON = 50  # The tables are in order of use on the web. In some rare languages, Mar is May.
_LETTER = r"[^\W\d_]"
# Chinese, Japanese and Korean number their months.
COUNTED = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일号號](?: ?\(\w+\))?")


class Language:
    def __init__(self, code: str) -> None:
        self.tables: dict[str, Any] = import_module(f"dateparser.data.date_translation_data.{code}").info
        words = self.words
        self._weekdays = words(*WEEKDAYS)
        self._months: dict[str, str] = {}
        for month in MONTHS:
            for word in words(month):  # A word for two months is left to fail.
                self._months[word] = "?" if word in self._months else month.upper()
        halves = {word: half.upper() for half in ("am", "pm") for word in words(half)}
        self._english = halves | dict.fromkeys(words(*_FILLERS) - halves.keys() | self._weekdays, "") | self._months

    def words(self, *keys: str) -> set[str]:
        """What the tables list under those keys, in any of the language's regions."""
        regions = [self.tables, *self.tables.get("locale_specific", {}).values()]
        every = (plain(word).strip(". ") for region in regions for key in keys for word in region.get(key, ()))
        return {word for word in every if re.search(_LETTER, word)}

    @cached_property
    def _word(self) -> re.Pattern[str]:
        return re.compile("|".join(map(_alone, sorted(self._english, key=len, reverse=True))))

    def in_english(self, date: str, kept: Collection[str]) -> Iterator[str]:
        """The ways to read a date that names one of this language's months. Words in `kept` stay as they are."""
        date = plain(date)
        if not any(map(date.__contains__, self._months)):
            return
        readings = [date]
        if (first := self._word.match(date)) and first[0] in self._weekdays:  # Mar is Tuesday too.
            readings.append(date[first.end() :])
        for reading in readings:
            if any(word in self._months for word in self._word.findall(reading)):
                yield self._word.sub(
                    lambda word: word[0] if word[0] in kept else f" {self._english[word[0]]} ", reading
                )


def by_likelihood(tag: str | None) -> Iterator[list[Language]]:
    """The languages that a tag such as pt-BR can mean, then the common ones, then the rest."""
    from dateparser.data.languages_info import language_order as codes

    declared = re.split("[-_]", (tag or "").strip().lower())[0]
    for group in ([code for code in codes if code.partition("-")[0] == declared], codes[:_COMMON], codes[_COMMON:]):
        yield list(map(_language, group))


@cache
def _language(code: str) -> Language:
    return Language(code)


def plain(text: str) -> str:
    """In capitals and without accents, which feeds often drop."""
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.upper())))


def _alone(word: str) -> str:
    before, after = (r"\d" if end.isdigit() else _LETTER for end in (word[0], word[-1]))
    return f"(?<!{before}){re.escape(word)}(?!{after})"
