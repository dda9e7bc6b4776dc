"""What can be said of a field's values: each form is a test in Python, and the same test in DQL."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from dql.dom.page import Page
from dql.language.parser import parse_selector
from dql.language.syntax import NOWHERE, Expression, Hop, PageValue, call, literal, operation
from dql.learn.candidates import literal_pattern
from dql.learn.features.wording import found
from dql.learn.suggest.shapes import shape_of
from dql.learn.suggest.subjects import Subject
from dql.selectors.regex import compile_regex

_MANY_VALUES = 10  # Enough to trust a shape.
_FEWEST_LINKS = 5
_LINK_START = re.compile(r"^(?:(?:https?:)?//[^/]+/|[./]*[A-Za-z_-]+/|/)")
_LINK_ENDING = re.compile(r"\.[a-z]{3,4}$")
_SOME_VALUES = 3
_LINE, PROSE, _SHORTEST_PROSE = 100, 80, 25  # Characters.


@dataclass(frozen=True)
class Pattern:
    wording: str
    pattern: str
    function: str = "regexp_matches"

    def holds(self, value: str, page: Page) -> bool:
        regex = _compiled(self.pattern)
        return bool(regex.search(value) if self.function == "regexp_matches" else regex.fullmatch(value))

    def test(self, value: Expression) -> Expression:
        return call(self.function, value, literal(self.pattern))


@dataclass(frozen=True)
class Length:
    wording: str
    least: int
    most: int | None = None

    def holds(self, value: str, page: Page) -> bool:
        return self.least <= len(value) <= (self.most or len(value))

    def test(self, value: Expression) -> Expression:
        if self.most:
            return operation("BETWEEN", call("length", value), literal(self.least), literal(self.most))
        return operation(">=", call("length", value), literal(self.least))


@dataclass(frozen=True)
class Filled:
    wording: str = "is not blank"
    label: str = ""

    def holds(self, value: str, page: Page) -> bool:
        return value not in ("", self.label)

    def test(self, value: Expression) -> Expression:
        if self.label:
            return operation("IN", value, literal(""), literal(self.label), negated=True)
        return operation("<>", value, literal(""))


@dataclass(frozen=True)
class Titled:
    """Loosely, as a title is often shortened, or has the site's name too."""

    wording: str = "shares a word with the page's title"

    def holds(self, value: str, page: Page) -> bool:
        titles = [page.text(each) for each in found(page, "title")[:1]]
        return bool(value) and any(set(value.lower().split(" ")) & set(each.lower().split(" ")) for each in titles)

    def test(self, value: Expression) -> Expression:
        title = PageValue(NOWHERE, (Hop(NOWHERE, parse_selector("title"), "page"),))
        return call("list_has_any", *(call("split", call("lower", each), literal(" ")) for each in (value, title)))


Form = Pattern | Length | Filled | Titled


def text_forms(values: Collection[str], subject: Subject) -> Iterator[Form]:
    """Those that these distinct values hint at, strictest first. Few values earn only a loose form."""
    lengths = list(map(len, values)) or [0]
    if subject.is_headline:
        yield Length("is one line of text", 1, _LINE * (1 + 2 * max(lengths) // (_LINE + 1)))
    elif len(values) >= _MANY_VALUES and (shape := shape_of(values)):
        yield Pattern(f"looks like {min(values)}", shape, "regexp_full_match")
    if values and all(map(_is_numeric, values)):
        if subject.name.endswith("count") and all(map(str.isdigit, values)):
            yield Pattern("is a whole number", "[0-9,]+", "regexp_full_match")
        if len(values) >= _SOME_VALUES or not any(map(str.isalpha, "".join(values))):
            yield Pattern("starts with a number", r"^\pN")
            yield Pattern("is an amount of money", r"^\p{Sc} ?\pN")
        yield Pattern("has a number", r"\pN")
    elif subject.label:
        yield Filled("is not blank, nor its label", subject.label)
    elif min(lengths) >= PROSE:
        yield Length("is running text", _SHORTEST_PROSE)
    elif max(lengths) < PROSE:
        yield Pattern("has words", r"\pL")
    yield Filled()


def link_forms(links: Collection[str]) -> Iterator[Form]:
    """By the site or first folder and the ending that these distinct links share."""
    if len(links) >= _FEWEST_LINKS:
        starts, endings = ({"".join(part.findall(link)) for link in links} for part in (_LINK_START, _LINK_ENDING))
        before = starts.pop() if len(starts) == 1 else "/" * all(each.startswith("/") for each in starts)
        after = endings.pop() if len(endings) == 1 else ""
        if (before or after) and before.isprintable():
            pattern = f"{literal_pattern(before)}.+{literal_pattern(after)}"
            yield Pattern(f"looks like {before}…{after}", pattern, "regexp_full_match")
    yield Filled()


def _is_numeric(value: str) -> bool:
    """A number with at most a sign, a unit or a few words, unlike a title that happens to hold one."""
    return any(map(str.isnumeric, value)) and sum(map(str.isalpha, value)) <= 12


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    return compile_regex(pattern, NOWHERE)
