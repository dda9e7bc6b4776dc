"""A stretch of a query's rows, as text."""

from __future__ import annotations

from contextlib import closing
from itertools import islice
from typing import Any

import dql
from dql.interactive.origin import Place
from dql.language import syntax
from dql.util.text import clipped
from dql.workbench.page_rows import placed_rows, stays_in_page

ROWS_AT_ONCE = 100
_CELL_LENGTH = 400


def table(session: dql.ConfinedSession, select: syntax.Select, start: int, doc: str | None = None) -> dict[str, Any]:
    """With `doc`, only the rows that belong to it. One more than is shown tells whether there are more."""
    if doc is None or stays_in_page(select):
        most, offset = select.window
        limit = ROWS_AT_ONCE + 1 if most is None else max(0, min(ROWS_AT_ONCE + 1, most - start))
        window = select.replace(limit=syntax.literal(limit), offset=syntax.literal(offset + start))
        stream, skipped = session.select(window, doc), 0
    else:
        session.require(doc)
        stream, skipped = session.select(select), start
    with closing(stream):
        found = list(islice(placed_rows(session, stream, doc), skipped, skipped + ROWS_AT_ONCE + 1))
    reads_one_node = _reads_one_node(select)
    rows = [
        {"cells": [cell and clipped(cell, _CELL_LENGTH) for cell in row], "place": _lead(place, select, reads_one_node)}
        for row, place in found[:ROWS_AT_ONCE]
    ]
    return {
        "columns": stream.columns,
        "rows": rows,
        "start": start,
        "previous": max(0, start - ROWS_AT_ONCE) if start else None,
        "next": start + ROWS_AT_ONCE if len(found) > ROWS_AT_ONCE else None,
        "notes": stream.notes,
    }


def _lead(place: Place, select: syntax.Select, reads_one_node: bool) -> list[str | int | None] | None:
    """The document, the mark's ordinal, and perhaps an index into that mark's values."""
    doc, ordinal, item, _ = place
    if doc is None:
        return None
    if item is not None:
        return [doc, ordinal, item]
    if select.selectors or ordinal is None:
        return [doc, ordinal]
    return [doc, ordinal, 0] if reads_one_node else [doc, None]  # With no WHERE, the match is the whole page.


def _reads_one_node(select: syntax.Select) -> bool:
    values = [value for item in select.items for value in syntax.outer_values(item)]
    ways = {(value.hops, value.spider) for value in values}
    return len(ways) == 1 and any(*ways) and all(value.quantifier == "first" for value in values)
