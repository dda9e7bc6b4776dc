"""The moves that braces make: {s}, CLOSEST {s}, PREVIOUS {s}, NEXT {s} and PAGE {s}."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.syntax import Hop
from dql.selectors.compile import compile_selectors
from dql.selectors.filters import Nodes
from dql.selectors.matcher import Matcher
from dql.selectors.step import Run


class Finder(NamedTuple):
    first: Callable[[Page, RawNode], RawNode | None]
    all: Callable[[Page, RawNode], Nodes]
    pieces: Callable[[Page, RawNode], list[Nodes]] | None = None  # `all` as runs, which take no time to find.


def compile_hop(hop: Hop, dialect: str) -> Finder:
    matcher = compile_selectors(hop.selectors, dialect, relative=hop.axis == "inside")
    if hop.axis == "inside":
        return Finder(matcher.first, matcher.all)
    if hop.axis == "page":
        return Finder(
            lambda page, _: next(iter(matcher.everywhere(page)), None), lambda page, _: matcher.everywhere(page)
        )
    if hop.axis == "closest":
        return Finder(
            lambda page, node: next(_enclosing(matcher, page, node), None),
            lambda page, node: list(_enclosing(matcher, page, node))[::-1],
        )
    if hop.axis == "next":
        runs = partial(_following, matcher, compile_selectors(hop.until, dialect) if hop.until else None)
        first = lambda page, node: next((run[0] for run in runs(page, node) if run), None)  # noqa: E731
    else:
        runs, first = partial(_preceding, matcher), partial(_nearest_preceding, matcher)
    return Finder(first, lambda page, node: list(chain.from_iterable(runs(page, node))), runs)


def _enclosing(matcher: Matcher, page: Page, node: RawNode) -> Iterator[RawNode]:
    matches = matcher.members(page)
    return (ancestor for ancestor in page.tree.ancestors(node) if ancestor in matches)


def _following(matcher: Matcher, until: Matcher | None, page: Page, node: RawNode) -> list[Nodes]:
    """The matches wholly after the node, and wholly before the next match of `until`."""
    order, numbers = page.order, _numbers(matcher, page)
    end = order.last[order.number[node]]
    start = bisect_right(numbers, end)
    stops = _numbers(until, page) if until else []
    if (place := bisect_right(stops, end)) == len(stops):
        return [Run(order.nodes, numbers, range(start, len(numbers)))]
    return _preceding(matcher, page, order.nodes[stops[place]], start)


def _preceding(matcher: Matcher, page: Page, node: RawNode, start: int = 0) -> list[Nodes]:
    """The matches wholly before the node, from the one with that index on. Those that hold it part the runs."""
    order, numbers = page.order, _numbers(matcher, page)
    cuts = [bisect_left(numbers, order.number[each]) for each in (node, *_enclosing(matcher, page, node))]
    edges = [start - 1, *(cut for cut in reversed(cuts) if cut >= start)]
    return [Run(order.nodes, numbers, range(low + 1, high)) for low, high in pairwise(edges)]


def _nearest_preceding(matcher: Matcher, page: Page, node: RawNode) -> RawNode | None:
    order, numbers = page.order, _numbers(matcher, page)
    own = order.number[node]
    for index in reversed(range(bisect_left(numbers, own))):
        if order.last[numbers[index]] < own:
            return order.nodes[numbers[index]]
    return None


def _numbers(matcher: Matcher, page: Page) -> list[int]:
    return page.remember((matcher, "numbers"), lambda: [page.order.number[each] for each in matcher.everywhere(page)])
