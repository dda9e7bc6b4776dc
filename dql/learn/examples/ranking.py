"""Selectors for a node, or for a list of them, ranked by how they hold on the corpus."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from dql.dom.describe import css_path
from dql.dom.page import Page
from dql.dom.tree import RawNode, start_tag
from dql.learn.examples import proposals
from dql.learn.examples.coverage import units_of
from dql.learn.examples.fields import Lesson, judge_of
from dql.learn.examples.judge import Trial
from dql.learn.examples.sample import Sample
from dql.learn.examples.sightings import Sighting
from dql.learn.matching import matches
from dql.learn.reading import Reading, Unit
from dql.util.text import clipped

_SAMPLES = 3


class RankedSelector(NamedTuple):
    """It matches on `found` of the `pages`, and just once on `unique` of them."""

    selector: str
    found: int
    unique: int
    pages: int
    samples: list[str | None]  # What it finds on a few other pages, which are the same for all selectors.


def selectors_for(sample: Sample, page: Page, nodes: Sequence[RawNode], most: int) -> list[RankedSelector]:
    """One node is each selector's first match. Several are all its matches."""
    is_list = len(nodes) > 1
    trials = ranked(
        sample, page, nodes, lambda each: not is_list or list(each.nodes(Unit(page))) == list(nodes), 4 * most
    )
    distinct: dict[str, str] = {}  # By what each starts from, so that they are real alternatives.
    for selector in [each.proposal.reading.selector for each in trials] or [css_path(page, nodes[0])] * (not is_list):
        distinct.setdefault(re.sub(r"^\w+(?=\.)", "", selector.split()[0]), selector)
    if not (selectors := tuple(distinct.values())[:most]):
        return []
    counts = _MatchCounts(selectors)
    pages = [counts(each) for each in sample.pages.values()]
    pages += [found for _, found in sample.all.map(counts, set(sample.all.names) - set(sample.pages))]
    others = [each for each in sample.pages.values() if each is not page]
    shown = sorted(others, key=lambda each: not matches(each, selectors[0]))[:_SAMPLES]
    return [
        RankedSelector(
            selector,
            sum(map(bool, numbers)),
            numbers.count(1),
            len(pages),
            [_found(each, list(islice(matches(each, selector), _SAMPLES if is_list else 1))) for each in shown],
        )
        for selector, numbers in zip(selectors, zip(*pages, strict=True), strict=True)
    ]


def _found(page: Page, nodes: Sequence[RawNode]) -> str | None:
    return clipped(", ".join(page.text(node) or start_tag(page.tree, node) for node in nodes), 120) if nodes else None


@dataclass
class _MatchCounts:
    selectors: tuple[str, ...]

    def __call__(self, page: Page) -> list[int]:
        return [len(units_of(page, selector)) for selector in self.selectors]


def ranked(
    sample: Sample, page: Page, nodes: Sequence[RawNode], admits: Callable[[Reading], bool], alike: int = 1
) -> list[Trial]:
    """Of the bare selectors that it admits, best first."""
    texts, is_list = list(map(page.text, nodes)), len(nodes) > 1
    found = proposals.at(Unit(page), Sighting(nodes[0], 0, nodes[0]), texts[0], is_list, most=100)
    bare = (each for each in found if each.reading == Reading(each.reading.selector, many=is_list))
    pool = [each for each in bare if admits(each.reading)]
    lesson = Lesson.of(sample, [Unit(each) for each in sample.pages.values()], {})
    return judge_of("", {Unit(page): texts}, lesson).rank(pool, alike) if pool else []
