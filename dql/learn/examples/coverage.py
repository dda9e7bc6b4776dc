"""How recipes fare on every page, and which pages would teach the most."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dql.dom.page import Page
from dql.learn.examples.judge import answer_of
from dql.learn.examples.sample import Sample
from dql.learn.features.texts import kind_likeness
from dql.learn.matching import matches
from dql.learn.reading import Reading, Recipe, Unit, strings_of

_ODD = 0.6
_DISPUTED = 0.1  # The chance that a reading which gives another value is the one meant.


class Tally(NamedTuple):
    """One page's rows, and for each field how many have a value, several matches, an odd value, or one in dispute."""

    rows: int
    found: Counter[str]
    several: Counter[str]
    odd: Counter[str]
    disputed: Counter[str]


class Doubt(NamedTuple):
    """A page worth labelling, and why."""

    doc: str
    reason: str


@dataclass
class Counting:
    """It is sent to the workers."""

    rows: str
    recipes: Mapping[str, Recipe]
    examples: Mapping[str, list[str]]
    rivals: Mapping[str, Sequence[tuple[float, Reading]]]

    def __call__(self, page: Page) -> Tally:
        units = units_of(page, self.rows)
        tally = Tally(len(units), Counter(), Counter(), Counter(), Counter())
        for name, recipe in self.recipes.items():
            for unit in units:
                if values := strings_of(recipe.value(unit)):
                    tally.found[name] += 1
                    tally.several[name] += recipe.readings[0].rival(unit) is not None
                    likeness = (kind_likeness(values[0], each) for each in self.examples.get(name, [])[:10])
                    tally.odd[name] += max(likeness, default=1) < _ODD
                    others = ((share, answer_of(each.value(unit))) for share, each in self.rivals.get(name, ()))
                    against = sum(share for share, answer in others if answer not in ((), answer_of(values)))
                    tally.disputed[name] += against >= _DISPUTED
        return tally

    def everywhere(self, sample: Sample) -> dict[str, Tally]:
        tallies = {name: self(page) for name, page in sample.pages.items()}
        tallies.update(sample.all.map(self, (name for name in sample.all.names if name not in tallies)))
        return {name: tallies[name] for name in sample.all.names if name in tallies}


def units_of(page: Page, rows: str) -> list[Unit]:
    return [Unit(page, row) for row in matches(page, rows)] if rows else [Unit(page)]


def doubts(tallies: Mapping[str, Tally], fields: list[str], labelled: Collection[str], most: int = 3) -> list[Doubt]:
    """Each page in turn is the one whose troubles, not yet shown by another, are shared by the most pages."""
    troubles = {doc: _troubles(tally, fields) for doc, tally in tallies.items() if doc not in labelled}
    weights = Counter(trouble for each in troubles.values() for trouble in each)
    chosen: list[Doubt] = []
    while weights and len(chosen) < most:
        doc = max(troubles, key=lambda doc: sum(weights[trouble] for trouble in troubles[doc]))
        chosen.append(Doubt(doc, ", ".join(troubles[doc])))
        for trouble in troubles[doc]:
            del weights[trouble]
    return chosen


def _troubles(tally: Tally, fields: list[str]) -> list[str]:
    if not tally.rows:
        return ["no records"]
    found = [f"no {name}" for name in fields if tally.found[name] < tally.rows]
    found += [f"{name} is unlike the examples" for name in fields if tally.odd[name]]
    found += [f"{name} could be read otherwise" for name in fields if tally.disputed[name]]
    return found + [f"several matches for {name}" for name in fields if tally.several[name]]
