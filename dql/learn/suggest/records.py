"""What holds of a list of records as a whole: their fields make up their text, and the structured data has as many."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dql.dom.page import Page
from dql.dom.text import own_text
from dql.dom.tree import RawNode
from dql.language.parser import parse_selector
from dql.language.syntax import NOWHERE, Accessor, Assert, PageValue, assertion, call, literal, operation
from dql.learn.features.statements import Key, statements
from dql.learn.features.texts import comparable
from dql.learn.features.weights import Features, probability
from dql.learn.features.wording import best_mark, found
from dql.learn.matching import matches
from dql.learn.reading import page_value
from dql.learn.suggest.claims import ALARM
from dql.learn.suggest.naming import name_of
from dql.learn.suggest.subjects import Subject
from dql.learn.suggest.writing import about, if_any, is_null
from dql.values.compile import compile_value
from dql.values.diagnostics import Diagnostics
from dql.values.reader import CompileContext, Read

_MOST_PARTS, _MOST_RECORDS, _FEWEST_ITEMS = 6, 100, 3


@dataclass(frozen=True)
class Rule:
    record: str
    gain: float

    def holds(self, page: Page) -> bool:
        raise NotImplementedError

    def assertion(self) -> Assert:
        raise NotImplementedError

    def signs(self, pages: int) -> Features:
        return {f"records are {type(self).__name__.lower()}": 1, "pages": math.log(pages)}

    def value(self, pages: int) -> float:
        return self.gain - ALARM * (1 - probability("suggest-presence", self.signs(pages)))


@dataclass(frozen=True)
class Covered(Rule):
    """An optional field that is renamed looks absent, but its text is then left over."""

    parts: str

    def holds(self, page: Page) -> bool:
        return not any(any(map(str.isalnum, _reader(self.parts)(page, at) or "")) for at in found(page, self.record))

    def assertion(self) -> Assert:
        is_bare = operation("NOT", call("regexp_matches", _rest(self.parts), literal(r"[\pL\pN]")))
        return about(self.record, if_any(is_bare), f"no {name_of(self.record)} has text outside its fields")


@dataclass(frozen=True)
class Counted(Rule):
    key: Key

    def holds(self, page: Page) -> bool:
        return len(statements(page).get(self.key, ())) in (0, len(found(page, self.record)))

    def assertion(self) -> Assert:
        stated = self.key.expression
        agree = operation("=", page_value(self.record, quantifier="count"), call("len", stated))
        claim = operation("OR", is_null(stated), agree)
        return assertion(claim, title=f"each item of {self.key} is shown")


def rules(subjects: Sequence[Subject], sample: Sequence[Page]) -> Iterator[Rule]:
    by_record = defaultdict(list)
    for subject in subjects:
        if subject.signs["list"] or subject.record:
            by_record[subject.record or subject.path].append(subject)
    for record, parts in by_record.items():
        if len(parts) > 1:
            yield from _covered(record, parts, sample)
        page = next(each for each in sample if found(each, record))
        if key := _listing_key(page, parts[0], len(found(page, record))):
            yield Counted(record, parts[0].worth, key)


def _covered(record: str, subjects: list[Subject], sample: Sequence[Page]) -> Iterator[Rule]:
    records = [(page, at) for page in sample for at in found(page, record)]
    records = records[:: 1 + len(records) // _MOST_RECORDS]
    parts = list(dict.fromkeys(part for page, at in records for part in _parts(page, at)))
    if not 1 < len(parts) <= _MOST_PARTS:
        return
    # A remark at the end of a record is the commonest field that a few pages do not show.
    if all(matches(page, parts[-1], at) for page, at in records):
        parts.append(f"{parts[-1]} ~ *")
    yield Covered(record, sum(each.worth for each in subjects) / 2, ", ".join(parts))


def _parts(page: Page, node: RawNode) -> Iterator[str]:
    """The names of the outermost elements inside it that have text of their own, or only one element's."""
    tree = page.tree
    for child in filter(tree.is_element, tree.children(node)):
        if any(map(str.isalnum, text := page.text(child))):
            is_whole = own_text(tree, child) or text in map(page.text, tree.children(child))
            yield from [mark] if is_whole and (mark := best_mark(page, child)) else _parts(page, child)


def _listing_key(page: Page, subject: Subject, count: int) -> Key | None:
    values = [comparable(page.text(each)) for each in found(page, subject.path)]
    for key, texts in statements(page).items():
        if key.source == "schema" and not key.is_aside and len(texts) == count >= _FEWEST_ITEMS:
            stated = comparable("".join(texts))
            if 2 * sum(each in stated for each in values) > len(values):
                return key
    return None


def _rest(parts: str) -> PageValue:
    return PageValue(NOWHERE, (), (Accessor(NOWHERE, "without", (), parse_selector(parts)), Accessor(NOWHERE, "text")))


@lru_cache(maxsize=64)
def _reader(parts: str) -> Read:
    return compile_value(_rest(parts), CompileContext("browser", Diagnostics())).read
