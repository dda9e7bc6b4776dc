"""Finds dates that count from the present: "2 days ago", "yesterday"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import NamedTuple

from dql.values.lengths import SECONDS, Length, find_lengths, with_digits
from dql.values.time_words import LETTER, UNSPACED, WORD, key, vocabularies

_FEW_WORDS = 3  # In more, "today" and "in 7 days" are prose.
_ROUGH = "counts in months or years, so it names no day"


class Relative(NamedTuple):
    shift: timedelta
    is_day: bool = False  # It names a day, and no moment in it.
    doubt: str = ""

    def counted_from(self, fetched: datetime | None) -> datetime:
        if self.doubt:
            raise ValueError(self.doubt)
        if fetched is None:
            raise ValueError(
                "counts from ::fetched, which is NULL here; save pages with dql fetch, which records when it got them"
            )
        try:
            moment = fetched + self.shift
        except OverflowError:
            raise ValueError("has a date that is not in the calendar") from None
        return datetime.combine(moment, time()) if self.is_day else moment


def find_relatives(text: str, language: str) -> Iterator[Relative]:
    spelled = with_digits(text, language)
    for length in find_lengths(spelled, language):
        before, after = spelled[max(0, length.start - 60) : length.start], spelled[length.end : length.end + 60]
        sign = _sign(key(before), length.word, key(after), language)
        if sign < 0 or (sign and len(re.findall(WORD, before + " " + after)) <= _FEW_WORDS):
            yield _relative(length, sign)
    if len(text) < 100:
        yield from _named_days(key(text), language)


def _sign(before: str, unit: str, after: str, language: str) -> int:
    """The unit and the word for "ago" must be of one language: "once" is Turkish, but not after "minutes"."""
    for rank, group in enumerate(vocabularies(language)):
        for words in (each for each in group.each if unit in each.units):
            for word, sign in words.trailing.items():
                if after.startswith(word) and _is_edge(word, after[len(word) :][:1]):
                    return sign
            for word, sign in words.leading.items():
                is_trusted = rank < 2 or (word != "FOR" and (sign < 0 or len(word) > 3))
                if is_trusted and before.endswith(word) and _is_edge(word, before[: -len(word)][-1:]):
                    return sign
    return 0


def _is_edge(word: str, neighbour: str) -> bool:
    return not neighbour.isalpha() or bool(UNSPACED.match(word))


def _relative(length: Length, sign: int) -> Relative:
    if length.doubt or length.amounts.keys() - SECONDS.keys():
        return Relative(timedelta(), doubt=length.doubt or _ROUGH)
    seconds = sum(amount * SECONDS[unit] for unit, amount in length.amounts.items())
    return Relative(timedelta(seconds=sign * min(float(seconds), 1e12)))


def _named_days(text: str, language: str) -> Iterator[Relative]:
    if re.search(r"\bJUST NOW\b", text):
        yield Relative(timedelta())
    for rank, words in enumerate(vocabularies(language)):
        if rank == 2 and language not in ("", "en"):  # In German, "hier" is not yesterday.
            return
        for name in sorted((name for name in words.days if name in text), key=len, reverse=True):
            rest, count = re.subn(rf"(?<!{LETTER}){re.escape(name)}(?!{LETTER}|')", " ", text)
            others = [word for word in re.findall(WORD, rest) if word not in words.fillers]
            if count and len(others) <= (_FEW_WORDS if words.days[name] else 1) * (rank < 2):
                text = rest
                yield Relative(timedelta(days=words.days[name]), is_day=True)
