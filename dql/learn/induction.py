"""From examples to a whole query, with its coverage."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dql.dom.describe import css_path
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import DocumentError
from dql.language.parser import parse_expression, parse_selector
from dql.language.printer import unparse
from dql.language.syntax import NOWHERE, Item, Select
from dql.learn import proposals
from dql.learn.boilerplate import without_boilerplate
from dql.learn.coverage import Counting, Doubt, doubts, units_of
from dql.learn.fields import fits, learn_field, strings_of
from dql.learn.judge import Judge
from dql.learn.reading import Reading, Recipe, Unit, Value
from dql.learn.records import learn_rows, row_holding
from dql.learn.sample import Sample
from dql.learn.sightings import Sighting

_ROWS = 60  # How many records the choices are made on.


class LearntField(NamedTuple):
    """`found` of the query's `rows` have a value."""

    name: str
    expression: str
    found: int
    rows: int

    @property
    def coverage(self) -> float:
        return self.found / self.rows if self.rows else 0.0


class Learnt(NamedTuple):
    """A query, and how it fares on the whole corpus. `where` selects the records, if there are any."""

    use: str
    fields: list[LearntField]
    where: str
    pages: int
    label_next: list[Doubt]
    notes: list[str]
    errors: list[DocumentError]

    @property
    def query(self) -> str:
        """The SELECT alone, with no FROM."""
        items = tuple(Item(NOWHERE, parse_expression(field.expression), field.name) for field in self.fields)
        return unparse(
            Select(NOWHERE, items, selectors=parse_selector(self.where) if self.where else None), broken=True
        )

    @property
    def script(self) -> str:
        return f"{self.use};\n{self.query};\n"


class RankedSelector(NamedTuple):
    """It matches on `found` of the `pages`, and just once on `unique` of them."""

    selector: str
    found: int
    unique: int
    pages: int


def from_examples(sample: Sample, examples: Mapping[str, Mapping[str, Value]], records: bool, use: str) -> Learnt:
    where = ""
    if records:
        given = [(sample.named[page], record) for page, record in examples.items() if any(record.values())]
        where, row = learn_rows(sample, *given[0])
        labelled = [(Unit(given[0][0], row), given[0][1])]
        labelled += [(Unit(page, row_holding(page, where, record)), record) for page, record in given[1:]]
    else:
        labelled = [(Unit(sample.named[page]), record) for page, record in examples.items()]
    units = [unit for page in sample.pages.values() for unit in units_of(page, where)]
    judged = units[:: len(units) // _ROWS + 1]
    data = {each for record in examples.values() for value in record.values() for each in strings_of(value) if each}
    recipes: dict[str, Recipe] = {}
    seen, notes = {}, []
    for name in dict.fromkeys(name for record in examples.values() for name in record):
        labels = {unit: record[name] for unit, record in labelled if name in record}
        recipes[name] = recipe = learn_field(name, labels, sample, judged, data)
        seen[name] = [each for value in labels.values() for each in strings_of(value)]
        if not recipe.readings:
            notes.append(f"{name} is always NULL, as no example has a value for it")
        elif (twin := next(other for other in recipes if recipes[other] == recipe)) != name:
            notes.append(f"{name} reads the same as {twin}; label a page on which they differ")
        for unit, value in labels.items():
            if (fit := fits(recipe.value(unit), value)) < 1:
                trouble = "has more items than the example" if fit else "does not give the example's value"
                notes.append(f"{name} {trouble} on {unit.page.document.name}")
    if records:
        where = without_boilerplate(where, sample, recipes, seen)
    return _report(sample, Counting(where, recipes, seen), units, use, notes)


def from_subtree(sample: Sample, page: Page, node: RawNode, use: str) -> Learnt:
    recipe = Recipe((_ranked(sample, page, node)[0],))
    units = [Unit(each) for each in sample.pages.values()]
    return _report(sample, Counting("", {"essence": recipe}, {}), units, use, [])


def selectors_for(sample: Sample, page: Page, node: RawNode, most: int) -> list[RankedSelector]:
    distinct: dict[str, str] = {}  # By what each starts from, so that they are real alternatives.
    for reading in _ranked(sample, page, node):
        distinct.setdefault(re.sub(r"^\w+(?=\.)", "", reading.selector.split()[0]), reading.selector)
        if len(distinct) == most:
            break
    counts = _MatchCounts(tuple(distinct.values()))
    pages = [counts(each) for each in sample.pages.values()]
    pages += [found for _, found in sample.all.map(counts, set(sample.all.names) - set(sample.pages))]
    return [
        RankedSelector(selector, sum(map(bool, numbers)), numbers.count(1), len(pages))
        for selector, numbers in zip(counts.selectors, zip(*pages, strict=True), strict=True)
    ]


@dataclass
class _MatchCounts:
    selectors: tuple[str, ...]

    def __call__(self, page: Page) -> list[int]:
        return [len(units_of(page, selector)) for selector in self.selectors]


def _ranked(sample: Sample, page: Page, node: RawNode) -> list[Reading]:
    text = page.text(node)
    pool = list(proposals.at(Unit(page), Sighting(node, 0, node), text, most=100))
    judge = Judge(sample, [Unit(each) for each in sample.pages.values() if each is not page], [text])
    return [trial.proposal.reading for trial in judge.rank(pool)] or [Reading(css_path(page, node))]


def _report(sample: Sample, counting: Counting, units: Sequence[Unit], use: str, notes: list[str]) -> Learnt:
    tallies = counting.everywhere(sample)
    rows = sum(tally.rows for tally in tallies.values())
    fields = [
        LearntField(name, unparse(recipe.expression(units)), sum(tally.found[name] for tally in tallies.values()), rows)
        for name, recipe in counting.recipes.items()
    ]
    learnt = [name for name, recipe in counting.recipes.items() if recipe.readings]
    label_next = doubts(tallies, learnt, {page.document.name for page in sample.named.values()})
    notes = [*sample.all.log.notes, *notes]
    return Learnt(use, fields, counting.rows, len(tallies), label_next, notes, sample.all.log.errors)
