"""The nodes that a query reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from dql.execution.executor import Executor
from dql.language import css, syntax
from dql.language.writing import over_rows


class Mark(NamedTuple):
    """A match that the condition lets through. Nodes are numbered in tree order."""

    ordinal: int  # Among the selector's matches, as `Origin.place` gives it.
    node: int | None  # None for a query with no WHERE, and for a value that XPath computed.
    values: list[int]  # What its braces and its spider's selectors read.


def marks(select: syntax.Select, executor: Executor) -> list[Mark]:
    span = select.span
    matching = over_rows(select)
    own = [syntax.built_in(span, name) for name in ("#ordinal", "#extent")]
    read = [_located(value) for value in syntax.selected_values(select)]
    items = tuple(syntax.Item(span, value, f"#{n}") for n, value in enumerate(own + read))
    stream = executor.select(matching.replace(items=items))
    return [
        Mark(ordinal, extent[0] or None if select.selectors else None, list(_starts(values)))
        for _, ordinal, extent, *values in stream
    ]


def _located(value: syntax.PageValue) -> syntax.PageValue:
    hops = tuple(hop.replace(quantifier="first" if hop.quantifier == "first" else "all") for hop in value.hops)
    if call := value.spider:
        arguments = (css.Argument(call.span, call.name, True), *call.arguments)
        quantifier = "first" if call.quantifier == "first" else "all"
        return value.replace(
            hops=hops, accessors=(call.replace(name="#read", arguments=arguments, quantifier=quantifier),)
        )
    return syntax.built_in(value.span, "#extent").replace(hops=hops)


def _starts(extents: Any) -> Iterator[int]:
    """An extent is a node's number and its last descendant's. Each ALL puts a list round them."""
    if extents and isinstance(extents[0], int):
        yield extents[0]
    else:
        for each in extents or ():
            yield from _starts(each)
