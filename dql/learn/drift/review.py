"""With no old pages: how often each selector gives a value, on the pages of its callback's kind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import partial, reduce

from dql.checks.engines.probes import Probe, all_selectors
from dql.dom.page import Page
from dql.learn.drift.findings import Finding
from dql.learn.drift.layout import dice, fingerprint
from dql.learn.drift.slots import sort_of
from dql.learn.drift.watch import Tally, reads_nodes, records, tally
from dql.scan.runner import Runner
from dql.util.text import plural

_SAME_KIND = 0.7  # The share of their sorts of element that two pages of one kind have in common.
_MOST_KINDS = 100
_NEARLY = 0.75  # A kind is a callback's if this share of the selectors work on it that work on its best kind.


def review(probes: Sequence[Probe], scopes: set[int], groups: list[set[int]], pages: Runner) -> list[Finding]:
    """`groups` has the places in `probes` of each one's callback's selectors, and `scopes` those that are scopes."""
    founders: list[frozenset[int]] = []
    seen: dict[str, tuple[int, list[Tally]]] = {}
    for name, (sorts, tallies) in pages.map(partial(_look, probes), syntax=all_selectors(probes)):
        share, kind = max(((dice(sorts, each), kind) for kind, each in enumerate(founders)), default=(0, 0))
        if share < _SAME_KIND and len(founders) < _MOST_KINDS:
            kind = len(founders)
            founders.append(sorts)
        seen[name] = kind, tallies
    homes = {group: _homes(group, seen) for group in set(map(frozenset, groups))}
    found = []
    for place, (probe, group) in enumerate(zip(probes, groups, strict=True)):
        tallies_of = {name: tallies[place] for name, (_, tallies) in seen.items()}
        names = homes[frozenset(group)]
        if not any(tallies_of[name].matched for name in names):
            names = _homes(frozenset([place]), seen) if any(each.matched for each in tallies_of.values()) else names
        found.append(
            unjudged(probe, place in scopes, {name: each for name, each in tallies_of.items() if name in names})
        )
    return found


def unjudged(probe: Probe, is_scope: bool, tallies: dict[str, Tally]) -> Finding:
    """For a selector with no past to compare with."""
    counts = reduce(Tally.plus, tallies.values(), Tally())
    is_marker = reads_nodes(probe) and (is_scope or not counts.filled)
    if filled := counts.matched if is_marker else counts.filled:
        return Finding("ok", filled, counts.total, several=counts.several, judged=tuple(tallies))
    fault = (
        "it gives only blanks"
        if counts.matched
        else "it gives nothing"
        if counts.total
        else "its scope matches nothing"
    )
    return Finding("dead", 0, counts.total, None, f"{fault} on {plural(len(tallies), 'page')}", judged=tuple(tallies))


def _look(probes: Sequence[Probe], page: Page) -> tuple[frozenset[int], list[Tally]]:
    sorts = frozenset(map(fingerprint, {sort_of(page, element) for element in page.tree.elements()}))
    return sorts, [tally(records(probe, page)) for probe in probes]


def _homes(group: frozenset[int], seen: dict[str, tuple[int, list[Tally]]]) -> set[str]:
    """A site's frame can make all its pages look alike, so a page must also suit a fair part of the selectors."""
    working = {name: {place for place in group if tallies[place].matched} for name, (_, tallies) in seen.items()}
    by_kind: defaultdict[int, set[int]] = defaultdict(set)
    for name, (kind, _) in seen.items():
        by_kind[kind] |= working[name]
    most = max(map(len, working.values()), default=0)
    return {
        name
        for name, (kind, _) in seen.items()
        if len(by_kind[kind]) >= _NEARLY * most and (most < 3 or 5 * len(working[name]) >= 2 * most)
    }
