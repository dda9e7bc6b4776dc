"""The moves that braces make: {s}, CLOSEST {s}, PREVIOUS {s} and PAGE {s}."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.syntax import Hop
from dql.selectors.compile import compile_selectors
from dql.selectors.filters import Nodes
from dql.selectors.matcher import Matcher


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
    nearest_first = _enclosing if hop.axis == "closest" else _preceding
    return Finder(
        lambda page, node: next(nearest_first(matcher, page, node), None),
        lambda page, node: list(nearest_first(matcher, page, node))[::-1],
    )


def _enclosing(matcher: Matcher, page: Page, node: RawNode) -> Iterator[RawNode]:
    matches = matcher.members(page)
    return (ancestor for ancestor in page.tree.ancestors(node) if ancestor in matches)


def _preceding(matcher: Matcher, page: Page, node: RawNode) -> Iterator[RawNode]:
    matches, number, last = matcher.everywhere(page), page.order.number, page.order.last
    for index in reversed(range(bisect_left(matches, number[node], key=number.__getitem__))):
        if last[number[matches[index]]] < number[node]:
            yield matches[index]
