"""JSON Lines and CSV. DuckDB's readers stop at a bad line or drop it, and here it must keep its place."""

from __future__ import annotations

import csv
import io
import json
import os
from abc import abstractmethod
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO, Any

from dql.sources.compression import unpacking
from dql.sources.container import spelt_as
from dql.sources.document import DAMAGE, Limits, too_large
from dql.sources.signatures import HEAD, coding_of
from dql.sources.tables.table import Row, Table
from dql.util.text import plural

_SAMPLED = 20
_ESCAPED = 6  # The most bytes that JSON or CSV spends on one of a page's.
_TYPES = {str: "VARCHAR", bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE"}

Record = dict[str, Any] | str  # Or why it cannot be read.


class TextTable(Table):
    def __init__(self, path: str, limits: Limits, copy: object = None) -> None:
        """`copy` keeps a temporary file alive."""
        self._path, self._limits, self._copy = path, limits, copy
        self.identity, self.is_portable, self.size = path, copy is None, os.path.getsize(path)
        self._longest = int(min(_ESCAPED * limits.size + (1 << 20), 2**31 - 1))

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The file, and its unpacked bytes."""
        with open(self._path, "rb") as file:
            coding = coding_of(self._path, file.peek(HEAD))
            yield file, unpacking(file, coding) if coding else file

    @abstractmethod
    def _records(self, stream: IO[bytes]) -> Iterator[Record]:
        """One for each row, whatever is wrong with it."""

    def _markup(self, value: Any) -> tuple[Any, bool]:
        return value, False

    def _value(self, value: Any) -> Any:
        return _whole(value) if isinstance(value, str) else value

    def rows(self, markup: str, others: Sequence[str] | None, address: str | None) -> Iterator[Row]:
        done = 0
        with self._opened() as (file, stream):
            for record in self._records(stream):
                share, done = file.tell() - done, file.tell()
                if isinstance(record, str):
                    yield Row(share=share, problem=record)
                    continue
                wanted = [name for name in record if name != markup] if others is None else others
                row = {name: self._value(record.get(name)) for name in wanted}
                yield Row(*self._markup(record.get(markup)), (record.get(address) if address else None, row), share)


class JsonLines(TextTable):
    def __init__(self, path: str, limits: Limits, copy: object = None) -> None:
        super().__init__(path, limits, copy)
        self._kinds: dict[str, set[str]] = {}  # The types that each key has been seen with.
        self._is_surveyed = False

    def columns(self, sought: Collection[str] = ()) -> list[str]:
        if not self._kinds:
            self._survey(_SAMPLED)
        if not all(spelt_as(name, self._kinds) for name in sought):
            self._survey(None)
        return list(self._kinds)

    def type_of(self, column: str) -> str | None:
        """From every row, as a sample could make a wrong value of a late one."""
        self._survey(None)
        kinds = self._kinds[column]
        return "DOUBLE" if kinds == {"BIGINT", "DOUBLE"} else "JSON" if len(kinds) > 1 else min(kinds, default=None)

    def _survey(self, most: int | None) -> None:
        if self._is_surveyed:
            return
        with self._opened() as (_, stream), suppress(*DAMAGE):  # Reading the rows reports that.
            for record in islice((each for each in self._records(stream) if isinstance(each, dict)), most):
                for key, value in record.items():
                    self._kinds.setdefault(key, set()).update([] if value is None else [_json_type(value)])
        self._is_surveyed = most is None

    def _records(self, stream: IO[bytes]) -> Iterator[Record]:
        for number, line in enumerate(iter(lambda: stream.readline(self._longest), b""), 1):
            if len(line) == self._longest and not line.endswith(b"\n"):
                while (rest := stream.readline(1 << 20)) and not rest.endswith(b"\n"):
                    pass
                yield too_large(self._limits)
            elif not line.isspace():
                try:
                    record = json.loads(line)
                except (ValueError, RecursionError) as error:
                    yield f"line {number} is no JSON ({getattr(error, 'msg', error)})"
                else:
                    yield record if isinstance(record, dict) else f"line {number} is no JSON object"


class Csv(TextTable):
    """Every column is text, and an empty cell is NULL."""

    def columns(self, sought: Collection[str] = ()) -> list[str]:
        with self._opened() as (_, stream):
            return _heading(_lines(stream))[0]

    def type_of(self, column: str) -> str:
        return "VARCHAR"

    def _markup(self, value: Any) -> tuple[Any, bool]:
        """A cell that is not UTF-8 stays bytes, and is decoded as a file would be."""
        try:
            return value and value.encode(), True
        except UnicodeEncodeError:
            return value.encode(errors="surrogateescape"), False

    def _records(self, stream: IO[bytes]) -> Iterator[Record]:
        csv.field_size_limit(max(csv.field_size_limit(), self._longest))
        lines = _lines(stream)
        names, delimiter = _heading(lines)
        again: deque[str] = deque()  # Lines that a stray quote swallowed.
        taken: list[str] = []

        def next_line() -> str:
            taken.append(again.popleft() if again else next(lines, ""))
            return taken[-1]

        number = 2
        lost_from = None  # After broken quoting, lines are the rest of that row until one starts a row for sure.
        while True:
            taken.clear()
            try:
                cells = next(csv.reader(iter(next_line, ""), delimiter=delimiter, strict=True), None)
            except csv.Error:
                lost_from, cells = lost_from or number, []
            if lost_from and cells is not None and not _starts_a_row(cells, names):
                again.extendleft(reversed([line for line in taken[1:] if line]))
                number += 1
                continue
            if lost_from:
                where = f"line {lost_from}" if lost_from == number - 1 else f"lines {lost_from} to {number - 1}"
                yield f"the quotes are broken in {where}"
            if cells is None:
                return
            if len(cells) == len(names) or (not cells and len(names) == 1):
                yield {name: cell or None for name, cell in zip(names, cells, strict=False)}
            elif cells:
                yield f"line {number} has {plural(len(cells), 'cell')}, not {len(names)}"
            number, lost_from = number + len(taken), None


def _lines(stream: IO[bytes]) -> Iterator[str]:
    return io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")


def _heading(lines: Iterator[str]) -> tuple[list[str], str]:
    """The columns' names, and the delimiter. A name that repeats is numbered, as DuckDB does."""
    line = next((each for each in lines if each.strip()), "")[: 1 << 16]
    delimiter = max(",;\t|", key=line.count)
    names: list[str] = []
    for cell in next(csv.reader([line], delimiter=delimiter), []):
        name = _whole(cell.strip())
        names.append(f"{name}_{len(names)}" if name in names else name)
    return names, delimiter


def _starts_a_row(cells: list[str], names: list[str]) -> bool:
    """A line from the middle of a page may have the right number of commas, but then tags stand on both sides."""
    around = zip(["", *cells], cells, [*cells[1:], ""], strict=False)
    has_page = any(cell.lstrip()[:1] == "<" and "<" not in before + after for before, cell, after in around)
    return len(cells) == len(names) and has_page


def _json_type(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return "VARCHAR[]"
    return "JSON" if type(value) is int and abs(value) >= 2**63 else _TYPES.get(type(value), "JSON")


def _whole(text: str) -> str:
    """Without halves of surrogate pairs, which Arrow cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
