"""The readings that an example allows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.css import string
from dql.learn.candidates import Candidate, candidates, compounds, regions
from dql.learn.reading import Reading, Unit, reach
from dql.learn.sightings import Sighting, holders, patterns, shape_of, sightings
from dql.util.text import sql_string

_PLACES = 8


class Proposal(NamedTuple):
    reading: Reading
    cost: float
    unit: Unit  # Where the example was seen.
    sighting: Sighting
    label: str = ""  # The text on the page that it relies on, if any.

    @property
    def page(self) -> Page:
        return self.unit.page


def for_value(unit: Unit, value: str, many: bool = False) -> Iterator[Proposal]:
    found = next(filter(None, (sightings(Unit(unit.page, top), value) for top in reach(unit))), [])
    places = _varied_places(unit.page, found)
    for sighting in found:
        # A part is a poor witness where the whole is to be had, so it gets fewer tries.
        if sighting.place in places and sighting.cost <= found[0].cost + 7:
            yield from at(unit, sighting, value, many, 40 if sighting.cost < found[0].cost + 3 else 6)


def _varied_places(page: Page, found: list[Sighting]) -> list[RawNode]:
    """A value repeated in every item of some list must not crowd out its other places."""
    seen: Counter[tuple[str, ...]] = Counter()
    places = []
    for place in dict.fromkeys(each.place for each in found):
        kind = tuple(compounds(page, each)[0].selector for each in (place, *islice(page.tree.ancestors(place), 2)))
        seen[kind] += 1
        if seen[kind] <= 2:
            places.append(place)
    return places[:_PLACES]


def for_list(unit: Unit, values: list[str]) -> Iterator[Proposal]:
    yield from for_value(unit, values[0], many=True)
    if len(values) < 2:
        return
    between = re.compile(re.escape(values[0]) + r"( ?[^\w\s]? ?)" + re.escape(values[1]))
    texts = (
        unit.page.text(each)
        for node in holders(unit.page, values[0], unit.scope)
        for each in (node, unit.page.tree.parent(node))
    )
    for separator in sorted({found[1] for found in map(between.search, texts) if found and found[1].isprintable()}):
        for each in for_value(unit, separator.join(values)) if separator else ():
            yield each._replace(reading=each.reading._replace(separator=separator), cost=each.cost + 2)


def at(unit: Unit, sighting: Sighting, value: str, many: bool = False, most: int = 50) -> Iterator[Proposal]:
    whole = Reading("", sighting.attribute).text(unit.page, sighting.node) or ""
    cuts = patterns(whole, value)[:16] if sighting.is_part else [("", 0.0)]
    # A selector that spells the value out can only ever find that value.
    general = (each for each in selectors_in(unit, sighting.node, not many) if not _spells(each, value))
    for candidate in islice(general, min(most, 240 // max(len(cuts), 1))):
        for pattern, cost in cuts if candidate.selector or not many else ():
            reading = Reading(candidate.selector, sighting.attribute, pattern, many)
            yield Proposal(reading, sighting.cost + candidate.cost + cost, unit, sighting, candidate.label)
    if (shape := shape_of(value)) and not (sighting.is_part or sighting.attribute):
        # Among lines that come and go, a value may be known only by its form.
        by_name = (each for each in selectors_in(unit, sighting.node, False) if each.selector and not each.label)
        for candidate in islice(by_name, 4):
            reading = Reading(f"{candidate.selector}:matches({sql_string(f'^{shape}$')})", many=many)
            if sighting.node in islice(reading.nodes(unit), None if many else 1):
                yield Proposal(reading, sighting.cost + candidate.cost + 3, unit, sighting)


def narrowed(proposal: Proposal) -> Iterator[Proposal]:
    """The same, kept within each part of the page that holds the example."""
    unit, reading = proposal.unit, proposal.reading
    for region in regions(unit.page, proposal.sighting.node, unit.scope) if reading.selector[:1] not in ">+" else ():
        within = reading._replace(selector=f"{region.selector} {reading.selector}")
        if within.value(unit) == reading.value(unit):
            yield proposal._replace(reading=within, cost=proposal.cost + min(region.cost, 2))


def _spells(candidate: Candidate, value: str) -> bool:
    return bool(value) and (candidate.label == value or f"={string(value)}]" in candidate.selector)


def selectors_in(unit: Unit, node: RawNode, first: bool) -> Iterator[Candidate]:
    """From a row to a node in it, or in the siblings that continue it. The row itself has an empty selector."""
    page, across = unit.page, ""
    for top in reach(unit):
        if top != unit.scope:
            across += f"+ {compounds(page, top)[0].selector if compounds(page, top)[0].cost > 1 else '*'} "
        if top == node:
            yield Candidate(across.strip(), 0.5)
        for each in candidates(page, node, top, first=first):
            yield each._replace(selector=across + each.selector, cost=each.cost + 0.2 * bool(each.label))
