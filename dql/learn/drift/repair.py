"""The selector for an element that has been found again."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from dql.checks.engines.probes import Probe
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.candidates import Candidate, candidates
from dql.learn.drift.layout import Layout, fingerprint
from dql.learn.matching import matches

_FIRST_OF_SEVERAL = 1.5  # These add to a candidate's cost.
_LABEL = 0.5
_UNPROVEN_LABEL = 3.0
_MOST_RANKED = 20


def repair(layout: Layout, numbers: list[int], is_plural: bool, template: frozenset[int], old: Probe) -> str | None:
    """The sturdiest selector for just these nodes. `template` holds the marks that most old pages share."""
    cost = partial(_cost, template)
    if old.call:
        from dql.learn.drift.spider_repair import respelt, to_read  # Late, as it loads parsel.

        nodes = [layout.nodes[number] for number in sorted(numbers)]
        if not (nodes := to_read(layout.page, nodes, old.call)):
            return None
        proposed = sorted(candidates(layout.page, nodes[0], first=False), key=cost)
        return respelt(layout.page, nodes, [each.selector for each in proposed], old.call, old.is_bare)
    best = min(_exact(layout, numbers, is_plural), key=cost, default=None)
    return best.selector if best else None


def ranked(page: Page, node: RawNode, scope: RawNode, template: frozenset[int]) -> list[str]:
    """Selectors that have the node among their matches in the scope, the sturdiest first."""
    proposed = sorted(islice(candidates(page, node, scope, first=False), _MOST_RANKED), key=partial(_cost, template))
    return [each.selector for each in proposed]


def _cost(template: frozenset[int], candidate: Candidate) -> float:
    if not candidate.label:
        return candidate.cost
    # Other text before the element may be this page's own, and so lead nowhere on the next.
    is_proven = candidate.label[-1] in ":：" or fingerprint(candidate.label) in template
    return candidate.cost + (_LABEL if is_proven else _UNPROVEN_LABEL)


def _exact(layout: Layout, numbers: list[int], is_plural: bool) -> Iterator[Candidate]:
    page = layout.page
    nodes = [layout.nodes[number] for number in sorted(numbers)]
    for candidate in candidates(page, nodes[0], first=not is_plural):
        if list(matches(page, candidate.selector, page.tree.document)) == nodes:
            yield candidate
        elif not is_plural:
            yield Candidate(candidate.selector + ":first", candidate.cost + _FIRST_OF_SEVERAL, candidate.label)
