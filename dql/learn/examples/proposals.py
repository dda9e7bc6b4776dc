"""The readings that an example allows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.css import string
from dql.learn.candidates import Candidate, compounds, regions, selectors_in
from dql.learn.examples import data
from dql.learn.examples.given import Example
from dql.learn.examples.patterns import as_spelt, patterns, shape_of
from dql.learn.examples.sightings import Sighting, sightings_of
from dql.learn.features.description import describe
from dql.learn.features.texts import canonical, comparable, is_amount
from dql.learn.features.topics import share_named
from dql.learn.features.wording import words_in
from dql.learn.reading import Reading, Unit, Via
from dql.util.text import sql_string
from dql.values.cells import heading_over

_PLACES = 8
_PATTERNS = 8
_DEAR = 4.5
_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d")
_LONGEST_CUT = 2000


class Proposal(NamedTuple):
    reading: Reading
    cost: float  # Of its selector and its pattern.
    unit: Unit  # Where the example was seen.
    sighting: Sighting | None = None  # There is none for what the page keeps as data.
    label: str = ""  # The text on the page that its selector relies on, if any.

    @property
    def page(self) -> Page:
        return self.unit.page

    @property
    def place(self) -> Hashable:
        """Proposals from one place are no evidence for each other."""
        via = self.reading.via
        return self.sighting.place if self.sighting else (via.name, via.argument, via.path[:1])

    def words(self) -> set[str]:
        """What the page calls the place."""
        via = self.reading.via
        if self.sighting is None:
            steps = [step for step in via.path if isinstance(step, str)][-2:]
            return set(words_in(" ".join(steps or [via.argument])))
        return _words(self.page, self.sighting)


def for_value(unit: Unit, example: Example, name: str, many: bool = False) -> Iterator[Proposal]:
    page, value = unit.page, example.text
    found = [each for each in sightings_of(unit, example) if page.tree.tag(each.node) != "script" or each.attribute]
    found.sort(key=lambda each: each.cost - 5 * share_named(name, _words(page, each)))
    places = _varied_places(page, found)
    cheapest = min((each.cost for each in found), default=9.0)
    placed: list[Proposal] = []
    for sighting in found:
        # A part is a poor witness where the whole is to be had, so it gets fewer tries.
        if sighting.place in places:
            most = 30 if sighting.cost < cheapest + 3 else 8
            placed += at(unit, sighting, value, many, 60 if example.node else most, is_sure=bool(example.node))
    if example.node and found and not many and not example.attribute:
        placed += _under_heading(unit, found[0], value)
    # An example with a node says if it wants a number. Unasked, "800 g" on another page would lose its unit.
    yield from [each for each in placed if example.node and not each.reading.convert] or placed
    if not found and _DATE.fullmatch(value):
        yield from _dated(unit, value)
    if unit.scope is None and not example.node:
        stated = list(from_data(unit, data.stated(page, value), value, many))
        yield from stated
        if cheapest > 4 and all(each.reading.pattern for each in stated):
            yield from from_data(unit, data.scripted(page, value), value, many)


def _words(page: Page, sighting: Sighting) -> set[str]:
    node = describe(page, sighting.node)
    around = node.text if sighting.is_part and len(node.text) < 60 else ""
    said = sighting.attribute or f"{node.label} {around}"
    return {*node.words, *words_in(said.replace("=", " ")), *["title"] * (node.tag == "h1")}


def _varied_places(page: Page, found: list[Sighting]) -> list[RawNode]:
    """A value repeated in every item of some list must not crowd out its other places."""
    seen: Counter[tuple[str, ...]] = Counter()
    places: list[RawNode] = []
    for place in dict.fromkeys(each.place for each in found):
        kind = tuple(compounds(page, each)[0].selector for each in (place, *islice(page.tree.ancestors(place), 2)))
        seen[kind] += 1
        if seen[kind] <= 2 and len(places) < _PLACES:
            places.append(place)
    return places


def from_data(unit: Unit, sources: Iterator[Reading], value: str, many: bool) -> Iterator[Proposal]:
    for source in sources:
        if many:
            yield Proposal(source._replace(many=True), 0, unit)
            continue
        for reading, cost in _cuts(unit, source, source.nodes(unit)[0], value)[:4]:
            yield Proposal(reading, 0 if reading.convert else cost + 0.05, unit)  # In data, 4.80 may be 4.8.
        is_wording = any(map(str.isalpha, value)) and "://" not in value
        joined = (source._replace(many=True, separators=(each,)) for each in (", ", " ") if is_wording)
        fitting = (each for each in joined if comparable(str(each.value(unit))) == comparable(value))
        yield from (Proposal(each, 0.1, unit) for each in islice(fitting, 1 + (len(value) > 60)))


def _dated(unit: Unit, value: str) -> Iterator[Proposal]:
    """A date that is given in the standard form may be written in words."""
    for sighting in sightings_of(unit, Example(value[:4]))[:60]:
        if len(unit.page.text(sighting.node)) < 100 or sighting.attribute:
            yield from at(unit, sighting._replace(is_part=True), value, most=8)


def _cuts(unit: Unit, source: Reading, node: RawNode, value: str) -> list[tuple[Reading, float]]:
    """Ways to get the value from what `source` reads at the node, cheapest first."""
    page = unit.page
    if not (whole := source.text(page, node)):
        return [(source, 0.0)] * (not value)
    is_whole = comparable(whole) == comparable(value)
    found = [(source, 0.0)] * is_whole
    kinds = ["number", "duration"] if is_amount(value) else ["date"] * bool(_DATE.fullmatch(value))
    for kind in kinds if len(whole) < 200 and not source.many else ():
        converted = source._replace(convert=kind)
        if canonical(converted.text(page, node) or "") == canonical(value):
            found.append((converted, 0.1))
    if not is_whole and len(whole) < len(value) + _LONGEST_CUT and (spelt := as_spelt(whole, value)):
        if source.has_place and not source.attribute:
            found += [(each, 0.2) for each in _trimmed(page, source, node, value)]
        found += [(source._replace(pattern=each), 0.3 + cost) for each, cost in patterns(whole, spelt)[:_PATTERNS]]
    return found


def _trimmed(page: Page, source: Reading, node: RawNode, value: str) -> Iterator[Reading]:
    """Without a child that is no part of the value, such as a step's number."""
    children = filter(page.tree.is_element, page.tree.children(node)) if page.tree.is_element(node) else ()
    others = [each for each in children if comparable(page.text(each)) not in comparable(value)]
    if 0 < len(others) < 3:
        names = dict.fromkeys(
            next(own for own in compounds(page, each) if own.selector[0] != "#").selector for each in others
        )
        reading = source._replace(via=Via("without", ", ".join(names)))
        if comparable(reading.text(page, node) or "") == comparable(value):
            yield reading


def at(
    unit: Unit, sighting: Sighting, value: str, many: bool = False, most: int = 50, is_sure: bool = False
) -> Iterator[Proposal]:
    """Where the place `is_sure`, even dear selectors are worth a try."""
    node = sighting.node
    cuts = _cuts(unit, Reading("", sighting.attribute, many=many), node, value)
    # A selector that spells the value out can only ever find that value.
    general = (each for each in selectors_in(unit, node, not many) if not _spells(each, value))
    for number, candidate in enumerate(islice(general, min(most, 120 // len(cuts)) if cuts else 0)):
        if number > 5 and candidate.cost > _DEAR and not is_sure:
            break
        for cut, cost in cuts if candidate.selector or not many else ():
            reading = cut._replace(selector=candidate.selector)
            yield Proposal(reading, candidate.cost + cost, unit, sighting, candidate.label)
    if sighting.attribute:
        return
    if (shape := shape_of(value)) and not sighting.is_part:
        # Among lines that come and go, a value may be known only by its form.
        by_name = (each for each in selectors_in(unit, node, False) if each.selector and not each.label)
        for candidate in islice(by_name, 4):
            reading = Reading(f"{candidate.selector}:matches({sql_string(f'^{shape}$')})", many=many)
            if node in islice(reading.nodes(unit), None if many else 1):
                yield Proposal(reading, candidate.cost + 3, unit, sighting)
    for source in _by_label(unit, node) if node == sighting.place and not many else ():
        for reading, cost in _cuts(unit, source, source.nodes(unit)[0], value)[:3]:
            yield Proposal(reading, 0.9 + cost, unit, sighting)


def _by_label(unit: Unit, node: RawNode) -> Iterator[Reading]:
    page, tree = unit.page, unit.page.tree
    cell = next((each for each in (node, *tree.ancestors(node)) if tree.tag(each) in ("td", "th")), None)
    if cell is not None and tree.parent(cell) == unit.scope and (heading := heading_over(page, cell)):
        yield Reading("", via=Via("cell", heading))
    elif label := describe(page, node).label:
        yield Reading("", via=Via("label", label))


def _under_heading(unit: Unit, sighting: Sighting, value: str) -> Iterator[Proposal]:
    """A cell of a table in the row, by its column's heading."""
    page, tree = unit.page, unit.page.tree
    cell = next((each for each in (sighting.node, *tree.ancestors(sighting.node)) if tree.tag(each) == "td"), None)
    if cell is not None and (heading := heading_over(page, cell)):
        for candidate in islice(selectors_in(unit, tree.parent(cell), True), 8):
            source = Reading(candidate.selector, via=Via("cell", heading))
            for reading, cost in _cuts(unit, source, tree.parent(cell), value)[:2]:
                yield Proposal(reading, candidate.cost + cost, unit, sighting, candidate.label)


def narrowed(proposal: Proposal) -> Iterator[Proposal]:
    """The same, kept within each part of the page that holds the example."""
    unit, reading = proposal.unit, proposal.reading
    if proposal.sighting is None or reading.selector[:1] in ">+" or "," in reading.selector:
        return
    for region in regions(unit.page, proposal.sighting.node, unit.scope):
        within = reading._replace(selector=f"{region.selector} {reading.selector}")
        if within.value(unit) == reading.value(unit):
            yield proposal._replace(reading=within, cost=proposal.cost + min(region.cost, 2))


def _spells(candidate: Candidate, value: str) -> bool:
    return bool(value) and (candidate.label == value or f"={string(value)}]" in candidate.selector)
