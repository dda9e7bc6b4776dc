"""Carries what the scan read into DuckDB as Arrow batches, and runs a plan's SQL on it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from dql.engine.database import Database, Rejected
from dql.engine.numbers import not_a_number
from dql.engine.plan import FLAT_TYPES, Plan
from dql.engine.scan import Yield
from dql.language.errors import DataError, Error

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation

_BATCH_ROWS = 100_000
_BATCH_CHARACTERS = 32 << 20


class Staging:
    """The `documents` and `matches` tables of one plan."""

    def __init__(self, plan: Plan, database: Database) -> None:
        self._plan = plan
        self._database = database
        self._stored: dict[str, str] = {}  # The temporary table that each has outgrown Python's memory into.
        self.documents = self.matches = 0  # So far.
        self.errors_read: set[str] = set()
        self._first_document = 0
        self._clear()

    def _clear(self) -> None:
        self._names: list[str] = []
        self._counts: list[int] = []
        self._columns: list[list[Any]] = [[] for _ in self._plan.value_types]
        self._rows = self._characters = 0

    def add(self, names: list[str], taken: Yield) -> None:
        counts: list[Any] = taken.counts
        if None in counts:
            names = [name for name, count in zip(names, counts, strict=True) if count is not None]
            counts = [count for count in counts if count is not None]
        self.errors_read.update(taken.errors_read)
        self._names += names
        self._counts += counts
        self.documents += len(names)
        self.matches += (matches := sum(counts))
        self._rows += len(names) + (0 if self._plan.counts_only else matches)
        for column, values in zip(self._columns, taken.columns, strict=True):
            column += values
        self._characters += taken.size

    @property
    def is_full(self) -> bool:
        return self._rows >= _BATCH_ROWS or self._characters >= _BATCH_CHARACTERS

    def store(self) -> None:
        """Move the rows so far into DuckDB, which can spill them to disk."""
        for name, table in self._take().items():
            create = name not in self._stored
            self._database.append(self._stored.setdefault(name, self._database.scratch_name()), table, create)

    def drop(self) -> None:
        while self._stored:
            self._database.execute(f"DROP TABLE IF EXISTS {self._stored.popitem()[1]}")

    def run(self) -> Relation:
        """The plan's result over everything added since the last run."""
        first, self._first_document = self._first_document, self.documents
        with self._tables() as tables:
            try:
                return self._database.fetch(self._sql(tables))
            except Rejected as rejected:
                raise self._blame(rejected, tables, first) from None

    @contextmanager
    def _tables(self) -> Iterator[dict[str, str]]:
        with ExitStack() as stack:
            stack.callback(self.drop)
            if self._stored:
                self.store()
                yield self._stored
            else:
                yield {name: stack.enter_context(self._database.viewing(table)) for name, table in self._take().items()}

    def _take(self) -> dict[str, Any]:
        from arro3.core import Array, DataType, Table

        text, whole = DataType.large_string(), DataType.int64()
        arrow_types = {"BIGINT": whole, "DOUBLE": DataType.float64(), "BOOLEAN": DataType.bool()}
        numbers = list(range(self.documents - len(self._names), self.documents))
        tables: dict[str, dict[str, Any]] = {
            "documents": {"d": Array(numbers, whole), "doc": Array(self._names, text), "n": Array(self._counts, whole)}
        }
        if not self._plan.counts_only:
            owners: list[int] = []
            names: list[str] = []
            for number, name, count in zip(numbers, self._names, self._counts, strict=True):
                owners += [number] * count
                names += [name] * count
            tables["matches"] = {
                "d": Array(owners, whole),
                "doc": Array(names, text),
                "r": Array(list(range(self.matches - len(owners), self.matches)), whole),
            } | {
                f"c{n}": Array(column, arrow_types.get(type_, text))
                for n, (column, type_) in enumerate(zip(self._columns, self._plan.value_types, strict=True))
            }
        self._clear()
        return {name: Table.from_pydict(columns) for name, columns in tables.items()}

    def _sql(self, tables: dict[str, str], only: str = "") -> str:
        sources = [f"documents AS (FROM {tables['documents']}{only})"]
        if "matches" in tables:
            columns = "".join(
                f", c{n}" if type_ in FLAT_TYPES else f", CAST(CAST(c{n} AS JSON) AS {type_}) AS c{n}"
                for n, type_ in enumerate(self._plan.value_types)
            )
            sources.append(f"matches AS (SELECT d, doc, r{columns} FROM {tables['matches']}{only})")
        return f"WITH {', '.join(sources)} FROM ({self._plan.sql})"

    def _blame(self, rejected: Rejected, tables: dict[str, str], low: int) -> Error:
        """Find the first document on which the SQL fails, by halving."""

        def failure(low: int, high: int) -> Rejected | None:
            try:
                self._database.fetch(self._sql(tables, f" WHERE d >= {low} AND d < {high}"))
            except Rejected as again:
                return again
            return None

        high, doc = self.documents, None
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if failure(low, middle) else (middle, high)
        if not failure(low, low) and (alone := failure(low, high)):
            rejected = alone
            [(doc,)] = self._database.fetch(f"SELECT doc FROM {tables['documents']} WHERE d = {low}").fetchall()
        if known := not_a_number(rejected.text, doc, self._plan.number_sites):
            return known
        error = rejected.as_error(self._plan.span, DataError)
        hints = ["TRY_CAST gives NULL where CAST fails"] if "onvert" in error.message else error.hints
        return DataError(error.message + (f", in {doc}" if doc else ""), error.span, *hints)
