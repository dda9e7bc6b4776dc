"""From the values of one record to a selector for all of its kind."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import Error
from dql.learn.candidates import Candidate, candidates, compounds
from dql.learn.examples.given import Label, items_of
from dql.learn.examples.repeats import lists_holding
from dql.learn.examples.sample import Sample
from dql.learn.examples.sightings import not_found, sightings_of
from dql.learn.examples.subtrees import enclosing
from dql.learn.features.places import place_likeness
from dql.learn.matching import matches
from dql.learn.reading import Unit, reach

_PAGES = 6
_STRIPE = re.compile(r"\.((?:[\w-]*[-_]|row)?)(?:odd|even)((?:[-_][\w-]*|[Rr]ow)?)(?![\w-])")
_ROWS = 60  # Judged on each page.


def learn_rows(
    sample: Sample, page: Page, record: Mapping[str, Label], pointed: Sequence[RawNode]
) -> tuple[str, RawNode]:
    """The selector of the rows, and the row that holds this record. `pointed` are the page's nodes in any example."""
    groups = _nodes(page, record)
    likes = [
        {each, *page.tree.ancestors(each)}
        for node in pointed
        for found in lists_holding(page, node)[-1:]
        for each in found
    ]
    pages = list(dict.fromkeys([page, *sample.pages.values()]))[:_PAGES]
    options = []
    for row in dict.fromkeys(_possible_rows(page, groups)):
        wanted = [_tags_down(page, row, node) for group in groups for node in _within(page, row, group)[:1]]
        span = max(step for step, _ in wanted)
        merits: dict[RawNode, float] = {}
        nearest = {other: _nearest_likeness(other, page, row) for other in pages}
        for candidate in islice(_row_selectors(page, row), 40):
            total, repeats = 0.0, False
            for other in pages:
                rows = list(matches(other, candidate.selector))
                judged = rows[:: len(rows) // _ROWS + 1]
                merits |= {
                    each: _merit(other, each, wanted) - 4 * (nearest[other] - place_likeness(other, each, page, row))
                    for each in judged
                    if each not in merits
                }
                total += sum(merits[each] for each in judged) * len(rows) / max(len(judged), 1)
                repeats = repeats or sum(merits[each] > 0 for each in judged) > 1
            # The siblings that continue a record, as the other cells of a table's row do, are no records.
            overlaps = not set(reach(Unit(page, row))[1 : span + 1]).isdisjoint(matches(page, candidate.selector))
            if repeats and total > 0 and not overlaps:
                total *= _agreement(matches(page, candidate.selector), likes)
                options.append((total * (1 - 0.02 * candidate.cost - 0.1 * bool(span)), candidate.selector, row))
    if not options:
        hint = "take all the values from one item of a list, or ask for one row a page"
        raise Error(f"nothing that holds these values repeats on {page.document.name}", None, hint)
    return max(options, key=lambda option: option[0])[1:]


def _row_selectors(page: Page, row: RawNode) -> Iterator[Candidate]:
    """A class such as `oddrow` names half of the rows, so it comes with its twin."""

    def with_twin(stripe: re.Match[str]) -> str:
        return f":is(.{stripe[1]}odd{stripe[2]}, .{stripe[1]}even{stripe[2]})"

    for each in candidates(page, row, first=False):
        if not each.label:
            yield each._replace(selector=_STRIPE.sub(with_twin, each.selector))


def _agreement(rows: Sequence[RawNode], likes: list[set[RawNode]]) -> float:
    """Whether the rows hold the like of what was pointed at, and nothing else. Each like comes with its ancestors."""
    if not likes:
        return 1
    selected = set(rows)
    holding = [lineage & selected for lineage in likes]
    precision, recall = len(set().union(*holding)) / len(rows), sum(map(bool, holding)) / len(likes)
    return (precision * recall) ** 2 + 0.001


def row_holding(page: Page, selector: str, record: Mapping[str, Label]) -> RawNode:
    groups = _nodes(page, record)
    rows = [row for row in matches(page, selector) if all(_within(page, row, group) for group in groups)]
    if not rows:
        raise Error(f"no match of {selector} on {page.document.name} holds all of its values")
    return rows[-1] if len(rows) > 1 and not any(page.order.is_within(node, rows[0]) for node in groups[0]) else rows[0]


def row_round(page: Page, selector: str, node: RawNode) -> RawNode | None:
    """The row that holds the node, or else that it continues. There is none with no selector."""
    rows = matches(page, selector) if selector else ()
    earlier = [row for row in rows if page.order.number[row] <= page.order.number[node]]
    return next((row for row in earlier[::-1][:_ROWS] if _within(page, row, [node])), None)


def _nodes(page: Page, record: Mapping[str, Label]) -> list[list[RawNode]]:
    """For each value, the nodes that show it best."""
    groups = []
    for name, values in record.items():
        for value in items_of(values):
            if not (found := sightings_of(Unit(page), value)):
                raise not_found(page, name, value.text, value.node)
            groups.append([each.place for each in found if each.cost <= found[0].cost + 6])
    return groups


def _possible_rows(page: Page, groups: list[list[RawNode]]) -> Iterator[RawNode]:
    tree = page.tree
    for lowest in enclosing(page, groups)[:3]:
        yield from islice((lowest, *tree.ancestors(lowest)), 4)
        # A record may be a run of siblings, with no element of its own.
        holding = (child for child in tree.children(lowest) if tree.is_element(child))
        starts = (
            child for child in holding if any(page.order.is_within(node, child) for group in groups for node in group)
        )
        yield from islice((child for child in starts if all(_within(page, child, group) for group in groups)), 1)


def _within(page: Page, row: RawNode, nodes: list[RawNode]) -> list[RawNode]:
    return [node for top in reach(Unit(page, row)) for node in nodes if page.order.is_within(node, top)]


def _tags_down(page: Page, row: RawNode, node: RawNode) -> tuple[int, list[str]]:
    """Which sibling of the row holds the node, and the tags from there down to it."""
    lineage = [node, *page.tree.ancestors(node)]
    step, top = next((step, top) for step, top in enumerate(reach(Unit(page, row))) if top in lineage)
    return step, [page.tree.tag(each) for each in reversed(lineage[: lineage.index(top) + 1])]


def _nearest_likeness(page: Page, model_page: Page, model: RawNode) -> float:
    """Records that have a name may stand elsewhere on another page. The likest there set the standard."""
    name = next(
        (each.selector for each in compounds(model_page, model) if each.cost < 2 and "#" not in each.selector), ""
    )
    namesakes = matches(page, name) if name and page is not model_page else ()
    return max((place_likeness(page, each, model_page, model) for each in islice(namesakes, 500)), default=1)


def _merit(page: Page, row: RawNode, paths: Sequence[tuple[int, list[str]]]) -> float:
    """Above 0 for a row that has about half of the model's parts, or more."""
    tree, had = page.tree, 0
    tops = reach(Unit(page, row)) if any(step for step, _ in paths) else [row]
    for step, tags in paths:
        level = [top for top in tops[step : step + 1] if tree.tag(top) == tags[0]]
        for tag in tags[1:]:
            level = [child for node in level for child in tree.children(node) if tree.tag(child) == tag]
        had += bool(level)
    return 1 - 1.8 * (1 - had / len(paths))
