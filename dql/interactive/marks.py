"""The nodes that a query reads."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from dql.execution.executor import Executor
from dql.language import css, syntax
from dql.language.writing import over_rows
from dql.planner.places import unnested_nodes

_MOVES = ("label", "cell", "without")  # These lead from a node to the one that is read.


class Mark(NamedTuple):
    """A match that the condition lets through. Nodes are numbered in tree order."""

    ordinal: int  # Among the selector's matches, as `Origin.place` gives it.
    node: int | None  # None for a query with no WHERE, and for a value that XPath computed.
    values: list[int]  # What its values read, other than itself. Those that UNNEST expands come first.


def marks(select: syntax.Select, executor: Executor) -> list[Mark]:
    span = select.span
    matching = over_rows(select)
    own = [syntax.built_in(span, name) for name in ("#ordinal", "#extent")]
    written = (value for item in select.items for value in syntax.outer_values(item))
    read = [each for each in dict.fromkeys(map(_located, written)) if each != own[1]]
    expanded = []
    if unnested := unnested_nodes(select):
        hops = unnested.hops
        listing = hops[: [hop.quantifier for hop in hops].index("all") + 1]
        expanded = [_located(syntax.PageValue(span, each)) for each in (hops, listing)]
        read = [each for each in read if each != expanded[0]]
    tried = [syntax.call("try", each) if len(each.accessors) > 1 else each for each in read]  # A label may be in doubt.
    items = tuple(syntax.Item(span, value, f"#{n}") for n, value in enumerate([*own, *expanded, *tried]))
    found = {}  # A condition on an UNNEST repeats a match.
    for _, ordinal, extent, *values in executor.select(matching.replace(items=items)):
        if expanded:  # Each entry keeps its index, so one that lacks its node gives the nearest on the way.
            values[:2] = [[end or start for end, start in zip(values[0] or (), values[1] or (), strict=True)]]
        found[ordinal] = Mark(ordinal, extent[0] or None if select.selectors else None, list(_starts(values)))
    return list(found.values())


def _located(value: syntax.PageValue) -> syntax.PageValue:
    hops = tuple(hop.replace(quantifier="first" if hop.quantifier == "first" else "all") for hop in value.hops)
    if call := value.spider:
        arguments = (css.Argument(call.span, call.name, True), *call.arguments)
        quantifier = "first" if call.quantifier == "first" else "all"
        return value.replace(
            hops=hops, accessors=(call.replace(name="#read", arguments=arguments, quantifier=quantifier),)
        )
    moves = list(takewhile(lambda each: each.name in _MOVES, value.accessors))
    while moves and moves[-1].name == "without":
        moves.pop()
    steps = (*(each.replace(quantifier="first") for each in moves), syntax.Accessor(value.span, "#extent"))
    return syntax.PageValue(value.span, hops, steps)


def _starts(extents: Any) -> Iterator[int]:
    """An extent is a node's number and its last descendant's. Each ALL puts a list round them."""
    if extents and isinstance(extents[0], int):
        yield extents[0]
    else:
        for each in extents or ():
            yield from _starts(each)
