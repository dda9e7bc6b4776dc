"""A finished result."""

from __future__ import annotations

import importlib
import io
import re
import threading
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from dql.database import Database, reported_at
from dql.execution.results import Prose, Rows, Stream
from dql.language.errors import DocumentError, Error
from dql.util.text import quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation

_SHOWN_ROWS = 40
# The types that Arrow would change, wherever one stands in a type's name outside quotes.
_NOT_IN_ARROW = re.compile(r"""('[^']*'|"[^"]*")|\b(?:BIT|UHUGEINT|TIME WITH TIME ZONE)(?=$|[,)\[])""")
_converting = threading.RLock()


class Result:
    """Rows held as Arrow, and turned into Python objects when asked for. It outlives its session."""

    def __init__(self, stream: Stream) -> None:
        from arro3.core import Table

        self.columns: list[str] = stream.columns
        self.types: list[str] = stream.types
        self._shape = stream.shape
        self._kind = Prose if isinstance(stream, Prose) else Rows
        held = [_NOT_IN_ARROW.sub(lambda found: found[1] or "VARCHAR", type_) for type_ in self.types]
        with reported_at(None):
            batches = (
                batch if held == self.types else self._cast(batch, held) for batch in getattr(stream, "batches", ())
            )
            parts = [Table.from_arrow(batch) for batch in batches]
        chunks = [chunk for part in parts for chunk in part.to_batches()]
        self._table = Table.from_batches(chunks, schema=parts[0].schema) if parts else None
        self.errors: list[DocumentError] = stream.errors
        self.notes: list[str] = stream.notes
        self.documents_read = stream.log.documents_read

    @cached_property
    def rows(self) -> list[tuple[Any, ...]]:
        with _converting:
            return list(self.stream())

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return 0 if self._table is None else self._table.num_rows

    def __getitem__(self, index: int) -> tuple[Any, ...]:
        return self.rows[index]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows_table().__arrow_c_stream__(requested_schema)

    def arrow(self) -> Any:
        """A pyarrow Table."""
        return _library("pyarrow").table(self)

    def pl(self) -> Any:
        """A Polars DataFrame."""
        polars, table = _library("polars"), self._rows_table()
        # Polars cannot import Arrow's intervals, so they go by way of timedelta.
        intervals = [n for n, type_ in enumerate(self.types) if "INTERVAL" in type_]
        for n in reversed(intervals):
            table = table.remove_column(n)
        frame = polars.DataFrame(table) if table.num_columns else polars.DataFrame()
        for n in intervals:
            type_ = polars.Duration("us") if self.types[n] == "INTERVAL" else None
            frame.insert_column(n, polars.Series(self.columns[n], [row[n] for row in self.rows], type_))
        return frame

    def df(self) -> Any:
        """A pandas DataFrame."""
        _library("pandas")
        with _converting, reported_at(None):
            return self._relation().df()

    def __repr__(self) -> str:
        from dql.output.screen import Screen
        from dql.output.table import write_table

        text = io.StringIO()
        with _converting:
            if self.columns:
                write_table(self.stream(_SHOWN_ROWS), Screen(text))
        return text.getvalue() + "\n".join(self._diagnostics())

    def _repr_html_(self) -> str:
        from dql.output.notebook import html_table

        with _converting:
            return html_table(self.stream(_SHOWN_ROWS), self._diagnostics())

    def _diagnostics(self) -> list[str]:
        size = f"{len(self):,} row{'s' * (len(self) != 1)}" + f", the first {_SHOWN_ROWS} shown" * (
            len(self) > _SHOWN_ROWS
        )
        return [size, *self.notes, *map(str, self.errors[:10])]

    def _rows_table(self) -> Any:
        if self._table is None:
            raise Error("these statements gave no result")
        return self._table

    def _relation(self) -> Relation:
        """Arrow has no type for some of DuckDB's, so those are cast back."""
        return self._cast(_scratch().connection.from_arrow(self._rows_table()), self.types)

    def _cast(self, rows: Relation, types: list[str]) -> Relation:
        named = enumerate(zip(self.columns, types, strict=True), 1)
        return rows.project(", ".join(f"CAST(#{n} AS {type_}) AS {quoted(name)}" for n, (name, type_) in named))

    def stream(self, limit: int | None = None) -> Rows:
        """The rows, as the output formats take them."""
        batches = [self._relation() if limit is None else self._relation().limit(limit)] if self.columns else []
        return self._kind(self._shape, batches)


@cache
def _scratch() -> Database:
    return Database()


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Error(f"this needs {name}", None, f"pip install {name}") from None
