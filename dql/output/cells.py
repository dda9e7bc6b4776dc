"""Values as text, converted by DuckDB so that every format spells them alike."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from dql.database import reported_at
from dql.execution.results import Rows

NESTED = re.compile(r"(STRUCT|MAP|UNION|TUPLE)\b.*|.*\]", re.DOTALL)
_ROWS_AT_ONCE = 20_000

Cells = tuple[str | None, ...]


def as_text(stream: Rows) -> list[str]:
    """SQL for each column as text. Lists, records and maps come as JSON."""
    return [
        f"CAST(to_json(#{n}) AS VARCHAR)" if NESTED.fullmatch(type_) else f"CAST(#{n} AS VARCHAR)"
        for n, type_ in enumerate(stream.types, 1)
    ]


def text_batches(stream: Rows) -> Iterator[list[Cells]]:
    return (list(zip(*columns, strict=True)) for columns in _columns(stream, as_text(stream)))


def texts(stream: Rows, expression: str) -> Iterator[list[str]]:
    """One piece of text a row."""
    return (column for (column,) in _columns(stream, [expression]))


def _columns(stream: Rows, expressions: list[str]) -> Iterator[list[Any]]:
    """Through Arrow, which makes strings faster than DuckDB's rows do. No batch is empty."""
    from arro3.core import Table

    with reported_at(None):
        for batch in stream.batches:
            projected = batch.project(", ".join(f"{each} AS c{n}" for n, each in enumerate(expressions)))
            for part in Table.from_arrow(projected.materialize()).to_batches():
                for start in range(0, part.num_rows, _ROWS_AT_ONCE):
                    some = part.slice(start, min(_ROWS_AT_ONCE, part.num_rows - start))
                    yield [column.to_pylist() for column in some.columns]
