"""What can be said of a field's values: each form is a test in Python, and the same test in DQL."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from dql.dom.page import Page
from dql.language.parser import parse_selector
from dql.language.syntax import NOWHERE, Accessor, Converted, Expression, Hop, PageValue, call, literal, operation
from dql.learn.candidates import literal_pattern
from dql.learn.features.statements import Key, statements
from dql.learn.features.wording import found, words_in
from dql.learn.suggest.shapes import shape_of
from dql.learn.suggest.signs import PROSE
from dql.selectors.regex import compile_regex
from dql.values.amounts import read_number
from dql.values.meta import meta_contents

_MANY_VALUES = 10  # Enough to trust a shape.
_FEWEST_LINKS = 5
_LINK_START = re.compile(r"^(?:(?:https?:)?//[^/]+/|[./]*[A-Za-z_-]+/|/)")
_LINK_ENDING = re.compile(r"\.[a-z]{3,4}$")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")  # Scripts that put no spaces between words.
_LINE, _SHORTEST_PROSE = 100, 25  # Characters.
_TITLE = PageValue(NOWHERE, (Hop(NOWHERE, parse_selector("title"), "page"),))


@dataclass(frozen=True)
class Form:
    kind: str  # What the model of risk knows it by.
    wording: str

    def holds(self, value: str, page: Page) -> bool:
        raise NotImplementedError

    def test(self, value: Expression) -> Expression:
        raise NotImplementedError


@dataclass(frozen=True)
class Pattern(Form):
    pattern: str
    function: str = "regexp_matches"

    def holds(self, value: str, page: Page) -> bool:
        regex = _compiled(self.pattern)
        return bool(regex.search(value) if self.function == "regexp_matches" else regex.fullmatch(value))

    def test(self, value: Expression) -> Expression:
        return call(self.function, value, literal(self.pattern))


@dataclass(frozen=True)
class Length(Form):
    least: int
    most: int | None = None

    def holds(self, value: str, page: Page) -> bool:
        return self.least <= len(value) <= (self.most or len(value))

    def test(self, value: Expression) -> Expression:
        if self.most:
            return operation("BETWEEN", call("length", value), literal(self.least), literal(self.most))
        return operation(">=", call("length", value), literal(self.least))


@dataclass(frozen=True)
class Filled(Form):
    label: str = ""

    def holds(self, value: str, page: Page) -> bool:
        return value not in ("", self.label)

    def test(self, value: Expression) -> Expression:
        if self.label:
            return operation("IN", value, literal(""), literal(self.label), negated=True)
        return operation("<>", value, literal(""))


@dataclass(frozen=True)
class Titled(Form):
    """Loosely, as a title is often shortened, or has the site's name too."""

    line: Length

    def holds(self, value: str, page: Page) -> bool:
        words = set(value.lower().split(" "))
        titles = [page.text(each).lower().split(" ") for each in found(page, "title")[:1]]
        return self.line.holds(value, page) and any(words.intersection(each) for each in titles)

    def test(self, value: Expression) -> Expression:
        words = (call("split", call("lower", each), literal(" ")) for each in (value, _TITLE))
        return operation("AND", self.line.test(value), call("list_has_any", *words))


@dataclass(frozen=True)
class Stated(Form):
    """The page's structured data says the same."""

    key: Key

    def texts(self, page: Page) -> list[str]:
        if self.key.source == "meta":
            return meta_contents(page).get(self.key.name, [])[:1]
        return statements(page).get(self.key, [])

    @property
    def source(self) -> Expression:
        """NULL where the page states nothing."""
        every = self.key.expression
        if isinstance(every, PageValue):
            return every.replace(accessors=(every.accessors[0].replace(quantifier="first"),))
        return every

    @property
    def whole(self) -> Expression:
        return call("array_to_string", self.source, literal(", ")) if self.key.source == "schema" else self.source

    def holds(self, value: str, page: Page) -> bool:
        return value != "" and value == ", ".join(self.texts(page))

    def test(self, value: Expression) -> Expression:
        return operation("=", value, self.whole)


@dataclass(frozen=True)
class StatedInPart(Stated):
    def holds(self, value: str, page: Page) -> bool:
        return value != "" and value in ", ".join(self.texts(page))

    def test(self, value: Expression) -> Expression:
        return call("contains", self.whole, call("nullif", value, literal("")))


@dataclass(frozen=True)
class StatedNumber(Stated):
    """However each is written: `£1,299.00` is `1299`. A text that is not plainly one number fails."""

    def holds(self, value: str, page: Page) -> bool:
        texts = self.texts(page)
        is_plain = len(texts) == 1 and bool(re.fullmatch(r"[0-9]+(\.[0-9]{1,2})?", texts[0]))
        return is_plain and _number(value) == float(texts[0])

    def test(self, value: Expression) -> Expression:
        stated = self.source.inner if isinstance(self.source, Converted) else self.source
        return operation("=", *(call("try", _as_number(each)) for each in (value, stated)))


def _number(text: str) -> float | None:
    try:
        number = read_number(text)
        return number if number == read_number(text, comma_language=True) else None
    except ValueError:
        return None


def _as_number(value: Expression) -> Expression:
    number = Accessor(NOWHERE, "number")
    if isinstance(value, PageValue):
        return value.replace(accessors=(*value.accessors, number))
    return Converted(NOWHERE, value, number)


FILLED = Filled("filled", "is not blank")
_NUMBER_FORMS = (
    Pattern("money", "is an amount of money", r"^\p{Sc} ?\pN|\pN ?\p{Sc}$"),
    Pattern("number", "is a number", r"\pN[\pN.,]*", "regexp_full_match"),
    Pattern("starts with a number", "starts with a number", r"^\pN"),
    Pattern("has a number", "has a number", r"\pN"),
)
_FEW_WORDS = Pattern("few words", "is a few words, with no number", r"\pL\PN{0,59}", "regexp_full_match")
_WORDS = Pattern("words", "has words", r"\pL")
_PROSE = Length("prose", "is running text", _SHORTEST_PROSE)
_SENTENCES = Pattern("sentences", "has a sentence", r".{20}[.!?…。]")


def text_forms(values: Collection[str], label: str, is_free: bool) -> Iterator[Form]:
    """Those that these distinct values hint at. `label` is as shown. A free text may be anything, even 1984."""
    if len(values) >= _MANY_VALUES and (shape := shape_of(values)):
        yield Pattern("shape", f"looks like {min(values)}", shape, "regexp_full_match")
    if 2 * sum(map(_is_numeric, values)) > len(values):
        yield from _NUMBER_FORMS
    elif 2 * sum(len(each) >= PROSE for each in values) >= len(values):
        yield from (_PROSE, _SENTENCES)
    elif not is_free:
        yield from (_FEW_WORDS, _WORDS)
    yield Filled("filled", "is not blank, nor its label", label) if label else FILLED


def headline_forms(values: Collection[str]) -> Iterator[Form]:
    line = Length("line", "is one line of text", 1, _LINE * (1 + 3 * max(map(len, values)) // (2 * _LINE)))
    if all(" " in each and not _UNSPACED.search(each) for each in values):
        yield Titled("titled", "is one line, and shares a word with the page's title", line)
    yield line


def stated_forms(key: Key, values: Collection[str], is_list: bool) -> Iterator[Form]:
    if not is_list:
        yield Stated(f"stated in {key.source}", f"agrees with {_key_name(key)}", key)
    if any(map(str.isalpha, "".join(values))):  # 5 is part of 4.95.
        yield StatedInPart("stated in part", f"is in {_key_name(key)}", key)


def number_forms(value: str, words: set[str], page: Page) -> Iterator[Form]:
    """Small numbers agree by chance, so the key must be named as the field is."""
    if _is_numeric(value):
        names = {key: str(key.path or key.name) for key in statements(page) if not key.is_aside}
        keys = {key: len(words.intersection(words_in(name))) for key, name in names.items()}
        named = sorted(filter(keys.get, keys), key=lambda key: (-keys[key], key.source == "meta", len(key.path)))
        forms = (StatedNumber("stated number", f"is the number in {_key_name(key)}", key) for key in named)
        yield from islice((each for each in forms if each.wording.isprintable() and each.holds(value, page)), 1)


def _key_name(key: Key) -> str:
    steps = [step for step in (key.name, *key.path) if isinstance(step, str)]
    return ".".join(steps) if key.source == "schema" else f"the meta {key.name}"


def link_forms(links: Collection[str]) -> Iterator[Form]:
    """By the site or first folder and the ending that these distinct links share."""
    if len(links) >= _FEWEST_LINKS:
        starts, endings = ({"".join(part.findall(link)) for link in links} for part in (_LINK_START, _LINK_ENDING))
        before = starts.pop() if len(starts) == 1 else "/" * all(each.startswith("/") for each in starts)
        after = endings.pop() if len(endings) == 1 else ""
        if (before or after) and before.isprintable():
            pattern = f"{literal_pattern(before)}.+{literal_pattern(after)}"
            yield Pattern("shape", f"looks like {before}…{after}", pattern, "regexp_full_match")
    yield FILLED


def _is_numeric(value: str) -> bool:
    """A number with at most a sign, a unit or a few words, unlike a title that happens to hold one."""
    return any(map(str.isnumeric, value)) and sum(map(str.isalpha, value)) <= 12


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    return compile_regex(pattern, NOWHERE)
