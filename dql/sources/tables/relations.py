"""Tables that DuckDB reads: Parquet files, its own tables, and data frames."""

from __future__ import annotations

import glob
import json
import os
import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, cached_property
from typing import Any

from dql.sources.document import Unreadable
from dql.sources.tables.ahead import read_ahead
from dql.sources.tables.table import Row, Table
from dql.util.duckdb_settings import IN_UTC, SETTINGS
from dql.util.text import quoted, sql_string

_ROWS_AT_ONCE = 16
_USUAL_ROW = 4096  # What a row counts for, where the table has no size in bytes.
_AS_THEY_ARE = ("VARCHAR", "BIGINT", "DOUBLE", "BOOLEAN")
_NESTED = re.compile(r"JSON$|(STRUCT|MAP|UNION)\(|.*\]$", re.DOTALL)
_TO_MICROSECONDS = {"s": "* 1000000", "ms": "* 1000", "us": "", "ns": "// 1000"}


class Relation(Table):
    _source = "pages"  # As SQL.

    @abstractmethod
    def _connect(self) -> Any:
        """A connection for one reading alone, as any other query would end the stream of rows."""

    def _count(self) -> int:
        with self._connected() as connection:
            return int(connection.execute(f"SELECT count(*) FROM {self._source}").fetchall()[0][0])

    @cached_property
    def _share(self) -> int:
        return _USUAL_ROW

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        try:
            with closing(self._connect()) as connection:
                yield connection
        except (MemoryError, KeyboardInterrupt, GeneratorExit, SystemExit):
            raise
        except BaseException as error:  # A panic in arro3 is no Exception.
            raise Unreadable(re.sub(r"^.*[Ee]rror: ", "", str(error).partition("\n")[0])) from None

    @cached_property
    def _types(self) -> dict[str, str]:
        return self._described()

    def _described(self) -> dict[str, str]:
        with self._connected() as connection:
            bound = connection.sql(f"FROM {self._source}")
            types = ("VARCHAR" if re.fullmatch(r'ENUM\(.*\)|"NULL"', str(each)) else str(each) for each in bound.types)
            return dict(zip(bound.columns, types, strict=True))

    def columns(self, sought: Collection[str] = ()) -> list[str]:
        return list(self._types)

    def type_of(self, column: str) -> str:
        return self._types[column]

    def markup_fault(self, column: str) -> str | None:
        return None if self._types[column] in ("VARCHAR", "BLOB") else self._types[column]

    def rows(self, markup: str, others: Sequence[str] | None, address: str | None) -> Iterator[Row]:
        is_text = self._types[markup] == "VARCHAR"
        return self._rows(self._as_bytes(markup), is_text, self._besides(markup, others), address)

    def _as_bytes(self, column: str) -> str:
        return f"encode({_text(column)})" if self._types[column] == "VARCHAR" else quoted(column)

    def _besides(self, markup: str, others: Sequence[str] | None) -> Sequence[str]:
        return [name for name in self._types if name != markup] if others is None else others

    def _rows(self, markup: str, is_text: bool, others: Sequence[str], address: str | None) -> Iterator[Row]:
        nested = [name for name in others if _NESTED.match(self._types[name])]
        items = [markup, self._text(address) if address else "NULL"]
        for name in others:
            is_plain = self._types[name] in _AS_THEY_ARE
            items.append(f"to_json({quoted(name)})" if name in nested else quoted(name) if is_plain else _text(name))
        share = self._share
        chunks = self._chunks(f"SELECT {', '.join(items)} FROM {self._source}")
        for chunk in chunks:
            for page, url, *values in chunk:
                row = dict(zip(others, values, strict=True))
                for name in nested:
                    exact = float if "DECIMAL" not in self._types[name] else str
                    row[name] = row[name] and json.loads(row[name], parse_float=exact)
                yield Row(page, is_text, (url, row), share)

    def _text(self, column: str) -> str:
        return f"decode({quoted(column)}, 'replace')" if self._types[column] == "BLOB" else _text(column)

    def _chunks(self, sql: str, pages: object = None) -> Iterator[list[tuple[Any, ...]]]:
        with self._connected() as connection:
            if pages:
                connection.register("pages", pages)
            connection.execute("SET enable_progress_bar = false; SET streaming_buffer_size = '1MB'")
            result = connection.execute(sql)
            while chunk := result.fetchmany(_ROWS_AT_ONCE):
                yield chunk


class Parquet(Relation):
    """arro3 decodes the markup, as DuckDB's reader takes 2,048 rows at a time, which for pages is gigabytes.

    DuckDB reads the other columns, as it knows more of their types.
    """

    def __init__(self, path: str, copy: object = None) -> None:
        """`copy` keeps a temporary file alive."""
        self._path, self._copy = path, copy
        self._source = f"read_parquet({sql_string(glob.escape(path))}, hive_partitioning = false)"
        self.identity, self.is_portable, self.size = path, copy is None, os.path.getsize(path)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        from arro3.io import read_parquet

        return read_parquet(self._path, batch_size=_ROWS_AT_ONCE).__arrow_c_stream__()

    def _connect(self) -> Any:
        return _own_database().cursor()

    @cached_property
    def _types(self) -> dict[str, str]:
        from arro3.core import DataType, Schema
        from arro3.io import read_parquet

        types = self._described()
        with self._connected():
            schema: Schema = read_parquet(self._path).schema
        # Parquet has no durations. DuckDB gives the bare number, whose unit only Arrow's own schema has.
        for name, type_ in zip(list(types), schema.types, strict=True):
            if DataType.is_duration(type_):
                micro = f"{quoted(name)} {_TO_MICROSECONDS[str(type_.time_unit)]}"
                self._source = f"(SELECT * REPLACE (to_microseconds({micro}) AS {quoted(name)}) FROM {self._source})"
                types[name] = "INTERVAL"
        return types

    @cached_property
    def _share(self) -> int:
        return self.size // max(1, self._count())

    def rows(self, markup: str, others: Sequence[str] | None, address: str | None) -> Iterator[Row]:
        is_text = self._types[markup] == "VARCHAR"
        # Through DuckDB, because arro3 by itself would hold the GIL while it unpacks.
        chunks = self._chunks(f"SELECT {self._as_bytes(markup)} FROM pages", self)
        pages = (page for chunk in read_ahead(chunks, _weight) for (page,) in chunk)
        for row, page in zip(self._rows("NULL", False, self._besides(markup, others), address), pages, strict=True):
            yield Row(page, is_text, row.values, row.share)


class Frame(Relation):
    """A table in memory that speaks Arrow, as those of pyarrow and Polars do."""

    def __init__(self, frame: Any) -> None:
        from arro3.core import Table as Arrow

        self._frame = Arrow.from_arrow(frame)
        self.identity, self.size = id(self._frame), _USUAL_ROW * self._frame.num_rows

    def _connect(self) -> Any:
        return _holding(self._frame)


class PandasFrame(Relation):
    """The markup does not go through DuckDB, which would turn bytes or numbers among text into their repr."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame.reset_index() if set(frame.index.names).isdisjoint([None, *frame.columns]) else frame
        self.identity, self.size = id(self._frame), _USUAL_ROW * len(frame)

    def _connect(self) -> Any:
        return _holding(self._frame)

    def markup_fault(self, column: str) -> str | None:
        return self._types[column] if self._series(column).dtype.kind in "biumM" else None

    def _series(self, column: str) -> Any:
        return self._frame.iloc[:, self.columns().index(column)]

    def rows(self, markup: str, others: Sequence[str] | None, address: str | None) -> Iterator[Row]:
        pages, rows = self._series(markup), self._rows("NULL", False, self._besides(markup, others), address)
        for row, page, is_null in zip(rows, pages, pages.isna(), strict=True):
            yield row._replace(markup=None if is_null else page)


class Stored(Relation):
    """A table or view of the session's database."""

    def __init__(self, source: str, connect: Callable[[], Any]) -> None:
        self._source, self._cursor = source, connect
        self.identity = os.urandom(8)  # Any statement may have changed it.
        self.size = _USUAL_ROW * self._count()

    def _connect(self) -> Any:
        return self._cursor()


@cache
def _own_database() -> Any:
    """Apart from the session's, which may be barred from files. With one thread, it reads no more than is asked for."""
    import duckdb

    database = duckdb.connect(config=SETTINGS | {"threads": 1})
    database.execute(IN_UTC)
    return database


def _holding(table: object) -> Any:
    return _own_database().cursor().register("pages", table)


def _text(column: str) -> str:
    """Text loses nothing of a date, a decimal or an interval, and DuckDB casts it back."""
    return f"CAST({quoted(column)} AS VARCHAR)"


def _weight(chunk: list[tuple[Any, ...]]) -> int:
    return sum(_USUAL_ROW + sum(len(each) for each in row if isinstance(each, str | bytes)) for row in chunk)
