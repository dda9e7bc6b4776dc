"""What one old page shows of each selector's matches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

from dql.checks.engines.probes import Probe
from dql.dom.describe import label
from dql.dom.page import Page
from dql.learn.drift.layout import Layout, fingerprint
from dql.learn.drift.lineage import Lineage, lineage
from dql.learn.drift.meaning import Setting, settings
from dql.learn.drift.portrait import Portrait, portray
from dql.learn.drift.watch import matched

_MOST_PORTRAYED = 8
_MOST_OF_PAGE = 0.6
_SIZEABLE = 40  # Nodes.


class Sighting(NamedTuple):
    """A selector's matches on one page."""

    matches: int
    portrait: Portrait
    lineages: list[Lineage]
    has_text: bool  # All of them.
    addresses: Counter[int]
    wrappers: Counter[int]  # The addresses of ancestors that hold nothing else.
    surroundings: dict[int, str]  # Marks round the first match, with words for them.
    region: frozenset[int]  # The locales in the part of the page that holds it.
    outlines: frozenset[int]  # Of the same part.
    settings: list[Setting]


class Study(NamedTuple):
    name: str
    title: str
    marks: frozenset[int]
    locales: frozenset[int]
    addresses: Counter[int]
    names: frozenset[int]
    sightings: list[Sighting | None]  # One a selector.


def study(probes: Sequence[Probe], page: Page) -> Study:
    layout = Layout.of(page)
    return Study(
        page.document.name,
        layout.title,
        layout.marks,
        layout.locales,
        _addresses(layout, layout.numbers),
        frozenset(fingerprint(name) for names in layout.names.values() for name in names),
        [_sighting(layout, probe) for probe in probes],
    )


def _addresses(layout: Layout, numbers: Sequence[int]) -> Counter[int]:
    return Counter(chain.from_iterable(map(layout.address, numbers)))


def _sighting(layout: Layout, probe: Probe) -> Sighting | None:
    if not (numbers := [number for number in matched(probe, layout.page) if number in layout.step]):
        return None
    wrappers = {each for number in numbers for each in _wrappers(layout, number)} - set(numbers)
    return Sighting(
        len(numbers),
        portray(layout, numbers, _MOST_PORTRAYED),
        [lineage(layout, each) for each in numbers[:: -(-len(numbers) // _MOST_PORTRAYED)]],
        all(map(layout.size, numbers)),
        _addresses(layout, numbers),
        _addresses(layout, list(wrappers)),
        _surroundings(layout, numbers[0]),
        frozenset(map(layout.locale, region := _region(layout, numbers[0]))),
        frozenset(map(layout.outline, region)),
        settings(probe, layout.page),
    )


def _region(layout: Layout, number: int) -> list[int]:
    """Up to the page's main part, and short of the frame that all kinds of page share."""
    top = number
    for above in layout.ancestors(number):
        is_most = layout.last[above] - above > _MOST_OF_PAGE * len(layout.nodes)
        if layout.tag[above] in ("body", "head", "html") or (is_most and layout.last[top] - top > _SIZEABLE):
            break
        top = above
    inside = range(top, layout.last[top] + 1)
    return [each for each in inside if each == top or layout.tag[each][0] != "#"]


def _wrappers(layout: Layout, number: int) -> list[int]:
    size = layout.size(number)
    return list(takewhile(lambda each: layout.size(each) == size, layout.ancestors(number))) if size else []


def _surroundings(layout: Layout, number: int) -> dict[int, str]:
    def named(each: int) -> str:
        return label(layout.page.tree, layout.nodes[each])

    found = {}
    if before := layout.before(number):
        found[fingerprint(before)] = f"the text '{before}' that came before it"
    for each in islice(layout.ancestors(number), 3):
        found.setdefault(layout.address(each).locale, f"the {named(each)} that held it")
    for sibling in filter(None, (layout.previous.get(number), layout.next.get(number))):
        found.setdefault(layout.address(sibling).locale, f"the {named(sibling)} that stood beside it")
    return found
