"""Pseudo-classes that take selectors, for when those are beyond the tree's own matcher."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate
from typing import TypeVar

from dql.dom.tree import RawNode
from dql.language import css
from dql.selectors.chain import Chain
from dql.selectors.filters import Context, Filter, Needs, Nodes
from dql.selectors.registry import Compile
from dql.selectors.step import ELEMENTS

T = TypeVar("T")


def _inner(part: css.PseudoClass, compile_: Compile) -> list[Chain]:
    assert part.selectors
    return compile_(part.selectors)


def _digest(chain: Chain, context: Context, digest: Callable[[Nodes], T]) -> T:
    """A digest of the chain's matches: across the page, or within the anchor if it counts positions."""
    page = context.page
    origin = context.anchor if chain.needs >= Needs.ANCHOR else page.tree.document
    depends_on = (context.scope, origin) if chain.needs >= Needs.SCOPE else None
    return page.remember((chain, depends_on), lambda: digest(chain.run(context, origin)))


def _outer_needs(chains: list[Chain]) -> Needs:
    """An inner selector counts by itself, so its positions do not depend on the outer matches."""
    return min(max(chain.needs for chain in chains), Needs.ANCHOR)


def _counts_outer_matches(option: css.Selector) -> bool:
    """In `li:not(:first)` nothing inside comes before :first, so it counts the `li`s."""
    first = option.compounds[0].parts[0]
    if len(option.compounds) > 1 or not isinstance(first, css.PseudoClass):
        return False
    if first.name in ("is", "where", "not") and first.selectors:
        return any(map(_counts_outer_matches, first.selectors.options))
    return first.name in ("first", "last", "nth")


def any_of(part: css.PseudoClass, compile_: Compile) -> Filter:
    assert part.selectors
    chains = _inner(part, compile_)
    outer = [_counts_outer_matches(option) for option in part.selectors.options]

    def run(context: Context, nodes: Nodes) -> Nodes:
        found: list[set[RawNode]] = []
        for chain, counts_outer in zip(chains, outer, strict=True):
            if counts_outer or (len(chain.steps) == 1 and chain.needs < Needs.POSITION):
                found.append(set(chain.steps[0].narrow(context, nodes)))
            else:
                found.append(_digest(chain, context, set))
        return [node for node in nodes if any(node in members for members in found)]

    kinds = frozenset().union(*(chain.steps[-1].kinds for chain in chains))
    needs = Needs.POSITION if any(outer) else _outer_needs(chains)
    return Filter(run, needs, frozenset() if kinds == ELEMENTS else kinds)


def none_of(part: css.PseudoClass, compile_: Compile) -> Filter:
    positive = any_of(part, compile_)

    def run(context: Context, nodes: Nodes) -> Nodes:
        excluded = set(positive.run(context, nodes))
        return [node for node in nodes if node not in excluded]

    return Filter(run, positive.needs)


def has(part: css.PseudoClass, compile_: Compile) -> Filter:
    chains = _inner(part, compile_)

    def reach(chain: Chain, context: Context, nodes: Nodes) -> list[Nodes]:
        reached = [nodes]
        for step in chain.steps:
            reached.append(step.advance(context, reached[-1]))
        return reached

    def anchors(chain: Chain, context: Context, nodes: Nodes) -> Nodes:
        if chain.needs >= Needs.ANCHOR:
            return [node for node in nodes if reach(chain, context._replace(anchor=node), [node])[-1]]
        # Go forward from all the anchors at once, then back along the paths that got to the end.
        *sources, alive = reach(chain, context, nodes)
        for step, before in zip(reversed(chain.steps), reversed(sources), strict=True):
            alive = step.retreat(context.page, before, alive) if alive else []
        return alive

    def run(context: Context, nodes: Nodes) -> Nodes:
        found = {node for chain in chains for node in anchors(chain, context, nodes)}
        return [node for node in nodes if node in found]

    if any(isinstance(inner, css.PseudoClass) and inner.name == "scope" for inner in part.walk()):
        return Filter(run, Needs.SCOPE)
    return Filter(run, min(max(chain.needs for chain in chains), Needs.REACH))


def nth_child_of(part: css.PseudoClass, compile_: Compile) -> Filter:
    assert part.arguments
    chains = _inner(part, compile_)
    is_wanted = an_plus_b(part.arguments[0].text)

    def wanted(context: Context) -> set[RawNode]:
        order = context.page.order
        members = order.sorted(node for chain in chains for node in _digest(chain, context, list))
        seen: dict[int, int] = {}
        found = set()
        for node in reversed(members) if "last" in part.name else members:
            parent = order.parent[order.number[node]]
            seen[parent] = seen.get(parent, 0) + 1
            if is_wanted(seen[parent]):
                found.add(node)
        return found

    def run(context: Context, nodes: Nodes) -> Nodes:
        key = (wanted, context[1:] if _outer_needs(chains) >= Needs.SCOPE else None)
        found = context.page.remember(key, lambda: wanted(context))
        return [node for node in nodes if node in found]

    return Filter(run, _outer_needs(chains))


def an_plus_b(formula: str) -> Callable[[int], bool]:
    formula = {"even": "2n", "odd": "2n+1"}.get(formula, formula)
    times, _, plus = formula.rpartition("n") if "n" in formula else ("0", "", formula)
    step, offset = int(re.sub(r"^([+-]?)$", r"\g<1>1", times)), int(plus or 0)
    if step == 0:
        return lambda position: position == offset
    return lambda position: (position - offset) % step == 0 and (position - offset) // step >= 0


def landmark(part: css.PseudoClass, compile_: Compile) -> Filter:
    """:after(), :before() and :inside()."""
    chains = _inner(part, compile_)

    def holds(chain: Chain, context: Context) -> Callable[[int], bool]:
        number, last = context.page.order.number, context.page.order.last

        def digest(marks: Nodes) -> Callable[[int], bool]:
            starts = [number[mark] for mark in marks]
            if part.name == "after":
                return min((last[start] for start in starts), default=len(last)).__lt__
            if part.name == "before":
                latest = max(starts, default=0)
                return lambda node: last[node] < latest
            furthest = list(accumulate((last[start] for start in starts), max, initial=-1))
            return lambda node: node <= furthest[bisect_left(starts, node)]

        return _digest(chain, context, digest)

    def run(context: Context, nodes: Nodes) -> Nodes:
        number = context.page.order.number
        found = {node for test in (holds(chain, context) for chain in chains) for node in nodes if test(number[node])}
        return [node for node in nodes if node in found]

    return Filter(run, _outer_needs(chains))
