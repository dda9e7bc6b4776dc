"""The moves that braces make: {s}, CLOSEST {s}, PREVIOUS {s}, NEXT {s} and PAGE {s}."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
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


def compile_hop(hop: Hop, dialect: str) -> Finder:
    matcher = compile_selectors(hop.selectors, dialect, relative=hop.axis == "inside")
    if hop.axis == "inside":
        return Finder(matcher.first, matcher.all)
    if hop.axis == "page":
        return Finder(
            lambda page, _: next(iter(matcher.everywhere(page)), None), lambda page, _: matcher.everywhere(page)
        )
    if hop.axis == "next":
        following = partial(_following, matcher, compile_selectors(hop.until, dialect) if hop.until else None)
        return Finder(lambda page, node: found[0] if (found := following(page, node)) else None, following)
    nearest_first = _enclosing if hop.axis == "closest" else _preceding
    return Finder(
        lambda page, node: next(nearest_first(matcher, page, node), None),
        lambda page, node: list(nearest_first(matcher, page, node))[::-1],
    )


def _enclosing(matcher: Matcher, page: Page, node: RawNode) -> Iterator[RawNode]:
    matches = matcher.members(page)
    return (ancestor for ancestor in page.tree.ancestors(node) if ancestor in matches)


def _following(matcher: Matcher, until: Matcher | None, page: Page, node: RawNode) -> Nodes:
    """The matches wholly after the node, and wholly before the next match of `until`."""
    order, numbers = page.order, _numbers(matcher, page)
    end = order.last[order.number[node]]
    start = bisect_right(numbers, end)
    stops = _numbers(until, page) if until else []
    if (place := bisect_right(stops, end)) == len(stops):
        return Run(order.nodes, numbers, range(start, len(numbers)))
    found = Run(order.nodes, numbers, range(start, bisect_left(numbers, stops[place])))
    # A match that holds the stop has some of the next section in it.
    holders = _enclosing(matcher, page, order.nodes[stops[place]])
    straddling = set(takewhile(lambda each: order.number[each] > end, holders))
    return [each for each in found if each not in straddling] if straddling else found


def _numbers(matcher: Matcher, page: Page) -> list[int]:
    return page.remember((matcher, "numbers"), lambda: [page.order.number[each] for each in matcher.everywhere(page)])


def _preceding(matcher: Matcher, page: Page, node: RawNode) -> Iterator[RawNode]:
    matches, number, last = matcher.everywhere(page), page.order.number, page.order.last
    for index in reversed(range(bisect_left(matches, number[node], key=number.__getitem__))):
        if last[number[matches[index]]] < number[node]:
            yield matches[index]
