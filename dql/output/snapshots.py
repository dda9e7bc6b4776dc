"""Reads saved results back, to compare them with a new one."""

from __future__ import annotations

import csv
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from dql.database import Database, Rejected, rejections
from dql.execution.comparable import Columns, Members, Value, from_json, from_text, parse_json
from dql.execution.results import Rows
from dql.language.errors import Error
from dql.language.lowering import is_number
from dql.output.cells import NESTED, text_batches
from dql.output.data import FORMULA
from dql.output.formats import format_of
from dql.output.writer import Writer
from dql.planner.plan import Shape
from dql.planner.sql import is_number_type
from dql.util.names import distinct
from dql.util.text import os_cause, plural

_READABLE = ("parquet", "jsonl", "json", "csv", "tsv")
_LONGEST_CELL = 2**31 - 1


class Snapshot:
    """A file that -o wrote."""

    def __init__(self, path: str) -> None:
        self.path, self._format = path, format_of(path) or ""
        if self._format not in _READABLE:
            hints = ["save the result as .parquet, .jsonl, .json, .csv or .tsv", f"if it is a page, try: HTML({path})"]
            raise Error(f"{path} is named as the {self._format} format, which cannot be read back", None, *hints)
        with self._reading():
            open(path, "rb").close()  # A slip in the name shows before any page is read.

    def beside(self, rows: Rows) -> tuple[Columns, Columns]:
        """Its values, and those of `rows`. They too are saved and read back, so both lose just what the format does."""
        with tempfile.TemporaryDirectory(prefix="dql-") as folder:
            with open(fresh := os.path.join(folder, "new"), "w", encoding="utf-8", newline="") as file:
                Writer(file, self._format, exact=True).write(rows)
            with self._reading():
                read = self._reader(rows.shape, folder)
                old = read(self.path)
            new = read(fresh)
        new = new or {name: [] for name in distinct(rows.columns)}  # JSON with no rows names no columns.
        return old or {name: [] for name in new}, new

    def _reader(self, shape: Shape, folder: str) -> Callable[[str], Columns]:
        if self._format == "parquet":
            return partial(_parquet, folder)
        if self._format in ("csv", "tsv"):
            return _Delimited(self.path, "," if self._format == "csv" else "\t", shape).read
        return partial(_json, self._format == "jsonl")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, ArithmeticError, RecursionError, csv.Error) as error:
            cause = os_cause(error) if isinstance(error, OSError) else str(error)
            cause = "it is not UTF-8" if isinstance(error, UnicodeError) else cause
            hint = f"to make one: dql QUERY.dql --from PAGES -o {self.path}"
            raise Error(f"cannot read the saved result {self.path}: {cause}", None, hint) from None


def columns_of(rows: Rows) -> Columns:
    cells = [row for batch in text_batches(rows) for row in batch]
    return {
        name: _typed([row[n] for row in cells], type_)
        for n, (name, type_) in enumerate(zip(distinct(rows.columns), rows.types, strict=True))
    }


def _typed(texts: list[str | None], type_: str) -> list[Value | None]:
    is_nested = bool(NESTED.fullmatch(type_))
    values = {text: None if text is None else from_text(text, type_, is_nested) for text in set(texts)}
    return [values[text] for text in texts]


def _parquet(folder: str, path: str) -> Columns:
    # DuckDB would take `[1]` in a name for a pattern, and a folder named `a=1` for a column.
    copy = shutil.copyfile(path, os.path.join(folder, "copy.parquet"))
    with closing(Database()) as database:
        try:
            with rejections():
                rows = database.connection.read_parquet(copy).materialize()
        except Rejected:
            raise ValueError("it is damaged, or is not Parquet") from None
        return columns_of(Rows(Shape(tuple(rows.columns), tuple(map(str, rows.types))), [rows]))


def _json(has_lines: bool, path: str) -> Columns:
    with open(path, encoding="utf-8-sig") as file:
        if has_lines:
            rows = [_line(line, number) for number, line in enumerate(file, 1) if line.strip()]
        elif type(rows := parse_json(file.read())) is not list:
            raise ValueError("it is no list of rows")
    columns: Columns = {}
    for place, row in enumerate(rows):
        if not isinstance(row, Members) or not row or len(dict(row)) < len(row):
            raise ValueError(f"row {place + 1:,} is no object with one member for each column")
        for name, parsed in row:
            value = None if parsed is None else from_json(parsed)
            (name + (value.written if value else "")).encode()  # JSON can spell half a character, which DuckDB refuses.
            if name not in columns:
                columns[name] = [None] * len(rows)
            columns[name][place] = value
    return columns


def _line(line: str, number: int) -> Any:
    try:
        return parse_json(line)
    except ValueError:
        raise ValueError(f"line {number:,} is not JSON") from None


class _Delimited:
    """Reads any file as the snapshot must be read. CSV has no types, so they are the query's."""

    def __init__(self, snapshot: str, delimiter: str, shape: Shape) -> None:
        self._delimiter = delimiter
        self._types = dict(zip(_names(shape.columns), shape.types, strict=True))
        with open(snapshot, "rb") as file:
            # What changes the ends of rows, as Git does, changes the line breaks in cells too.
            self._newline = None if file.readline().endswith(b"\r\n") else ""
        # One bare formula shows that it was saved with --exact, and so that every ' is the page's own.
        self._is_exact = any(
            any(map(_is_formula, cells))
            for name, cells in self._cells(snapshot).items()
            if not is_number_type(self._types.get(name, "DOUBLE"))
        )

    def read(self, path: str) -> Columns:
        return {
            name: _typed(
                [(cell if self._is_exact else _unguarded(cell)) or None for cell in cells],
                self._types.get(name, "VARCHAR"),
            )
            for name, cells in self._cells(path).items()
        }

    def _cells(self, path: str) -> dict[str, list[str]]:
        limit = csv.field_size_limit(_LONGEST_CELL)
        try:
            with open(path, encoding="utf-8-sig", newline=self._newline) as file:
                reader = csv.reader(file, delimiter=self._delimiter, strict=True)
                rows: list[list[str]] = []
                for row in filter(None, reader):
                    if rows and len(row) != len(rows[0]):
                        counts = f"{plural(len(row), 'cell')}, and the heading has {len(rows[0])}"
                        raise ValueError(f"split at {self._delimiter!r}, line {reader.line_num:,} has {counts}")
                    rows.append(row)
        finally:
            csv.field_size_limit(limit)
        if not rows:
            raise ValueError("it has no heading")
        return {name: [row[n] for row in rows[1:]] for n, name in enumerate(_names(rows[0]))}


def _names(heading: Iterable[str]) -> list[str]:
    return distinct(list(map(_unguarded, heading)))


def _is_formula(cell: str) -> bool:
    return bool(FORMULA.match(cell)) and not is_number(cell)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell
