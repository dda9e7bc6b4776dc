"""A stretch of a query's rows, as text."""

from __future__ import annotations

from typing import Any

import dql
from dql.interactive.explorer import Explorer
from dql.interactive.origin import Origin
from dql.language import syntax
from dql.output.cells import text_batches
from dql.util.text import clipped

ROWS_AT_ONCE = 100
_CELL_LENGTH = 400


def table(session: dql.ConfinedSession, select: syntax.Select, start: int, doc: str | None = None) -> dict[str, Any]:
    """One row more than is shown tells whether there are more, and the scan stops there."""
    most, offset = select.window
    limit = ROWS_AT_ONCE + 1 if most is None else max(0, min(ROWS_AT_ONCE + 1, most - start))
    stream = session.select(select.replace(limit=syntax.literal(limit), offset=syntax.literal(offset + start)), doc)
    found = [row for batch in text_batches(stream) for row in batch]
    assert stream.provenance
    origin = Origin(stream.provenance, Explorer(session))
    rows = [
        {"cells": [cell and clipped(cell, _CELL_LENGTH) for cell in row], "place": _place(origin, number)}
        for number, row in enumerate(found[:ROWS_AT_ONCE], 1)
    ]
    return {
        "columns": stream.columns,
        "rows": rows,
        "start": start,
        "previous": max(0, start - ROWS_AT_ONCE) if start else None,
        "next": start + ROWS_AT_ONCE if len(found) > ROWS_AT_ONCE else None,
        "notes": stream.notes,
    }


def _place(origin: Origin, row: int) -> tuple[str, int | None] | None:
    try:
        return origin.place(row)
    except dql.Error:  # Rows that sum up several documents have none.
        return None
