"""Values as text, converted by DuckDB so that every format spells them alike."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from dql.engine.database import reported_at
from dql.engine.stream import Stream

_NESTED = re.compile(r"(STRUCT|MAP|UNION|TUPLE)\b.*|.*\]", re.DOTALL)

Cells = tuple[str | None, ...]


def text_batches(stream: Stream) -> Iterator[list[Cells]]:
    """Lists, records and maps come as JSON."""
    cells = [
        f"CAST(to_json(#{n}) AS VARCHAR)" if _NESTED.fullmatch(type_) else f"CAST(#{n} AS VARCHAR)"
        for n, type_ in enumerate(stream.types, 1)
    ]
    return projected(stream, ", ".join(f"{cell} AS c{n}" for n, cell in enumerate(cells)))


def projected(stream: Stream, columns: str) -> Iterator[list[Cells]]:
    with reported_at(None):
        for batch in stream.batches:
            rows = batch.project(columns).iter_rows()
            while some := list(islice(rows, 20_000)):
                yield some
