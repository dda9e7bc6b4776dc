"""A filter is a simple selector that DQL evaluates itself, on many nodes at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode

Nodes = Sequence[RawNode]  # Always distinct and in tree order.


class Context(NamedTuple):
    page: Page
    scope: RawNode  # What :scope means.
    anchor: RawNode  # What positions count within: the scope, or the node that :has() is testing.


class Needs(IntEnum):
    """What a filter's answer depends on, which decides when it can run."""

    NODE = 0  # It may run once, ahead of time, over the whole page.
    REACH = 1  # The same, but it must see only nodes that the selector reaches: users' code.
    SCOPE = 2
    ANCHOR = 3
    POSITION = 4  # It depends on the other matches too.


class Filter(NamedTuple):
    run: Callable[[Context, Nodes], Nodes]
    needs: Needs = Needs.NODE
    kinds: frozenset[str] = frozenset()  # The kinds of node it opens its compound to, if not elements.


def keep(test: Callable[[Page, RawNode], object]) -> Filter:
    """The filter for a test of one node."""

    def run(context: Context, nodes: Nodes) -> Nodes:
        page = context.page
        return [node for node in nodes if test(page, node)]

    return Filter(run)


def run_all(filters: Sequence[Filter], context: Context, nodes: Nodes) -> Nodes:
    for each in filters:
        if not nodes:
            break
        nodes = each.run(context, nodes)
    return nodes


NOTHING = Filter(lambda _context, _nodes: [])
