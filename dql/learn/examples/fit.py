"""How well what a reading gives matches an example."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dql.learn.examples.given import Example, node_of
from dql.learn.features.texts import canonical, comparable
from dql.learn.reading import Reading, Recipe, Unit, strings_of


class Fit(NamedTuple):
    is_exact: bool
    holds: bool  # It is exact, or a list that goes on beyond the example's items.
    overlap: float  # The share of the items of both that they have in common.


def items_read(reading: Reading, unit: Unit, items: Sequence[Example]) -> int | None:
    """How many nodes it reads, if it starts with those of the items. Texts cannot tell, as one may be there twice."""
    page = unit.page
    read = [node for node in reading.nodes(unit) if reading.text(page, node)] if reading.has_place else []
    places = [page.order.position(node, node_of(page, item)) for node, item in zip(read, items, strict=False)]
    return len(read) if len(read) >= len(items) and {"before", "after"}.isdisjoint(places) else None


def fit_of(reader: Reading | Recipe, unit: Unit, example: Sequence[str]) -> Fit:
    readings = reader.readings if isinstance(reader, Recipe) else (reader,)
    same = canonical if any(each.convert for each in readings) else comparable
    ours, theirs = (list(map(same, texts)) for texts in (strings_of(reader.value(unit)), example))
    if set(ours) == set(theirs):
        return Fit(True, True, 1.0)
    shared = len(set(ours) & set(theirs))
    return Fit(False, bool(theirs) and ours[: len(theirs)] == theirs, 2 * shared / (len(set(ours)) + len(set(theirs))))
