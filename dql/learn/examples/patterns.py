"""Regular expressions that cut a value from the text round it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from dql.language.syntax import NOWHERE
from dql.learn.candidates import literal_pattern
from dql.learn.features.texts import comparable
from dql.selectors.regex import compile_regex


def find_words(text: str, value: str) -> int:
    """Where the value stands as whole words, or -1. A number may have its unit close by, as in 10min."""
    opening = r"(?<![0-9][.,])(?<![0-9A-Za-z])" if value[0].isdigit() else r"(?<![^\W_])" * value[0].isalnum()
    closing = r"(?![0-9]|[.,]0*[1-9]|[A-Za-z]+[0-9])" if value[-1].isdigit() else r"(?![^\W_])" * value[-1].isalnum()
    found = re.search(opening + re.escape(value) + closing, text)
    return found.start() if found else -1


def as_spelt(text: str, value: str) -> str:
    """The part of the text that is the value, but for spacing and typography. A short one must stand as words."""
    if value in text:
        return value if len(value) > 4 or find_words(text, value) >= 0 else ""
    if len(value) <= 4:
        return ""
    pieces = list(map(comparable, text))
    owners = [place for place, piece in enumerate(pieces) for _ in piece]
    start = "".join(pieces).find(wanted := comparable(value))
    return text[owners[start] : owners[start + len(wanted) - 1] + 1] if start >= 0 and wanted else ""


def shape_of(value: str) -> str:
    """For a short value with numbers in it, an expression for the same with any numbers."""
    if len(value) > 40 or not value.isprintable() or not re.search("[0-9]", value):
        return ""
    pieces = re.split(r"([0-9]+(?:[.,][0-9]+)*)", value)
    # A lone number is an amount, which may gain marks; several are more likely a date or a code.
    pieces[1::2] = [
        "[0-9]+" if each.isdigit() and len(pieces) > 3 else "[0-9]+(?:[.,][0-9]+)*" for each in pieces[1::2]
    ]
    pieces[::2] = map(literal_pattern, pieces[::2])
    return "".join(pieces)


def patterns(text: str, value: str) -> list[tuple[str, float]]:
    """Regular expressions whose group may cut the value from this text and its like, with their costs."""
    start = find_words(text, value) if find_words(text, value) >= 0 else text.find(value)
    before, after = text[:start], text[start + len(value) :]
    found = [
        (f"{opening}(.+?){closing}", cost + more)
        for opening, cost in _openings(before)
        for closing, more in _closings(after)
    ]
    if shape := shape_of(value):
        found += [(f"({shape})", 0.2), *((f"{opening}({shape})", cost + 0.3) for opening, cost in _openings(before))]
    if not re.search(r"\s", value):
        found += [(rf"{opening}(\S+)", cost + 0.6) for opening, cost in _openings(before)]
        found.append((r"(\S+)$", 0.8))
        if 0 < (words := before.count(" ")) < 5:
            found.append((rf"^(?:\S+ ){{{words}}}(\S+)", 0.9))
    fitting = ((pattern, cost, _compiled(pattern).search(text)) for pattern, cost in found if pattern.isprintable())
    return sorted({(pattern, cost) for pattern, cost, cut in fitting if cut and cut[1] == value}, key=lambda x: x[::-1])


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Any:
    return compile_regex(pattern, NOWHERE)


def _literal_cost(text: str) -> float:
    return len(text) / 100 + bool(re.search("[0-9]", text))  # Digits are seldom the template's own.


def _openings(before: str) -> Iterator[tuple[str, float]]:
    if len(before) <= 40:
        yield "^" + literal_pattern(before), _literal_cost(before)
    if shape := shape_of(before):
        yield "^" + shape, 0.8
    if word := re.search(r"\w+\W*$", before[-30:]):
        yield literal_pattern(word[0]), 0.4
    if mark := re.search(r" ?[^\w\s]+ ?$", before[-5:]):
        separator = literal_pattern(mark[0])
        yield f"^.*{separator}", 0.7
        count = before.count(mark[0])
        if count < 10:
            yield (separator if count == 1 else f"^(?:.*?{separator}){{{count}}}"), 0.6


def _closings(after: str) -> Iterator[tuple[str, float]]:
    if len(after) <= 40:
        yield literal_pattern(after) + "$", _literal_cost(after)
    if shape := shape_of(after):
        yield shape + "$", 0.8
    if word := re.match(r"\W*\w+", after[:30]):
        yield literal_pattern(word[0]), 0.4
    if mark := re.match(r" ?[^\w\s] ?", after):
        yield f"(?:{literal_pattern(mark[0])}|$)", 0.3
