"""From examples to a whole query, with its coverage."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dql.dom.page import Page
from dql.language.errors import DocumentError, Error
from dql.language.parser import parse_as_written, parse_selector
from dql.language.printer import unparse
from dql.language.syntax import NOWHERE, Item, Select
from dql.learn.examples.boilerplate import without_boilerplate
from dql.learn.examples.coverage import Counting, Doubt, doubts, units_of
from dql.learn.examples.fields import Choice, Lesson, contradiction, learn_field
from dql.learn.examples.fit import fit_of
from dql.learn.examples.given import Label, conversion_of, items_of, node_of, with_texts
from dql.learn.examples.records import learn_rows, row_holding
from dql.learn.examples.sample import Sample
from dql.learn.examples.sightings import not_found, sightings_of
from dql.learn.reading import Unit


class LearntField(NamedTuple):
    """`found` of the query's `rows` have a value. `confidence` is the chance that a row's value is right."""

    name: str
    expression: str
    found: int
    rows: int
    confidence: float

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
    refused: dict[str, Error]  # Why a field could not be learnt.
    contradictions: dict[str, str]  # For a field, which of its examples cannot both be meant.

    @property
    def query(self) -> str:
        """The SELECT alone, with no FROM."""
        items = tuple(Item(NOWHERE, parse_as_written(field.expression), field.name) for field in self.fields)
        return unparse(
            Select(NOWHERE, items, selectors=parse_selector(self.where) if self.where else None), broken=True
        )

    @property
    def script(self) -> str:
        return f"{self.use};\n{self.query};\n"


def from_examples(
    sample: Sample, examples: Sequence[tuple[str, Mapping[str, Label]]], records: bool, use: str, where: str = ""
) -> Learnt:
    """Each example is a row, with its page. A field whose example is refused is NULL, unless all are.

    `where` selects the records, if that is settled already.
    """
    names = list(dict.fromkeys(name for _, record in examples for name in record))
    refused: dict[str, Error] = {}
    given = [(sample.named[page], _checked(sample.named[page], record, records, refused)) for page, record in examples]
    if not any(label for _, record in given for label in record.values()):
        raise next(iter(refused.values()))
    learns_rows = records and not where
    if records:
        given = [(page, record) for page, record in given if any(record.values())]
        labelled = []
        if learns_rows:
            first, record = given[0]
            items = (
                item for page, each in given if page is first for label in each.values() for item in items_of(label)
            )
            where, row = learn_rows(sample, first, record, [node_of(first, item) for item in items if item.node])
            labelled.append((Unit(first, row), record))
        labelled += [(Unit(page, row_holding(page, where, record)), record) for page, record in given[len(labelled) :]]
    else:
        labelled = [(Unit(page), record) for page, record in given]
    units = [unit for page in sample.pages.values() for unit in units_of(page, where)]
    seen = {name: [each.text for _, record in given for each in items_of(record.get(name))] for name in names}
    lesson = Lesson.of(sample, units, seen)
    contradictions = {}
    choices = dict.fromkeys(names, Choice())
    notes: list[str] = []
    for name in names:
        labels = {unit: record[name] for unit, record in labelled if name in record}
        try:
            choices[name] = Choice() if name in refused else learn_field(name, labels, lesson)
            if name not in refused and (conflict := contradiction(name, labels, choices[name].recipe, lesson)):
                contradictions[name], choices[name] = conflict, choices[name]._replace(confidence=0.0)
                notes.append(conflict)
        except Error as refusal:
            refused[name] = refusal
        notes += (
            [f"{name} is always NULL, as its example was refused"]
            if name in refused
            else _remarks(name, labels, choices)
        )
    if refused and not any(each.recipe.readings for each in choices.values()):
        raise next(iter(refused.values()))
    if learns_rows:
        recipes = {name: each.recipe for name, each in choices.items() if each.recipe.readings}
        where = without_boilerplate(where, sample, recipes, seen)
    for name in names:
        if kind := conversion_of(record.get(name) for _, record in given):
            choices[name], seen[name] = Choice(choices[name].recipe.converted(kind), choices[name].confidence), []
    learnt = report(sample, where, choices, seen, units, use, notes)
    return learnt._replace(refused=refused, contradictions=contradictions)


def _checked(page: Page, record: Mapping[str, Label], records: bool, refused: dict[str, Error]) -> dict[str, Label]:
    """With the texts of the nodes that were given. A record must be found by values that the page shows."""
    kept = {}
    for name, label in record.items():
        try:
            label = with_texts(page, label)
            for each in items_of(label) if records else ():
                if not sightings_of(Unit(page), each):
                    raise not_found(page, name, each.text, each.node)
            kept[name] = label
        except Error as refusal:
            refused[name] = refusal
    return kept


def _remarks(name: str, labels: Mapping[Unit, Label], choices: Mapping[str, Choice]) -> Iterator[str]:
    recipe = choices[name].recipe
    if not recipe.readings:
        yield f"{name} is always NULL, as no example has a value for it"
    elif (twin := next(other for other in choices if choices[other].recipe == recipe)) != name:
        yield f"{name} reads the same as {twin}; label a page on which they differ"
    for unit, label in labels.items():
        if not (fit := fit_of(recipe, unit, [each.text for each in items_of(label)])).is_exact:
            trouble = "has more items than the example" if fit.holds else "does not give the example's value"
            yield f"{name} {trouble} on {unit.page.document.name}"


def report(
    sample: Sample,
    where: str,
    choices: Mapping[str, Choice],
    seen: Mapping[str, list[str]],
    units: Sequence[Unit],
    use: str,
    notes: list[str],
) -> Learnt:
    recipes = {name: each.recipe for name, each in choices.items()}
    tallies = Counting(where, recipes, seen, {name: each.rivals for name, each in choices.items()}).everywhere(sample)
    rows = sum(tally.rows for tally in tallies.values())
    fields = [
        LearntField(
            name,
            unparse(choice.recipe.expression(units)),
            sum(tally.found[name] for tally in tallies.values()),
            rows,
            round(choice.confidence, 2),
        )
        for name, choice in choices.items()
    ]
    learnt = [name for name, recipe in recipes.items() if recipe.readings]
    label_next = doubts(tallies, learnt, {page.document.name for page in sample.named.values()})
    return Learnt(
        use, fields, where, len(tallies), label_next, [*sample.all.log.notes, *notes], sample.all.log.errors, {}, {}
    )
