"""Carries what the scan read into DuckDB as Arrow batches, and runs a plan's SQL on it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, Self

from dql.database import ConversionRejected, Database, Rejected, rejections
from dql.language.errors import DataError, Error
from dql.planner.numbers import not_a_number
from dql.planner.plan import Plan, Scan, Shape
from dql.scan.extraction import FLAT_TYPES, Extracted

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation

_NAMES_KEPT = 5
_BATCH_ROWS = 100_000
_DOCUMENTS_AT_ONCE = 20_000
_BATCH_CHARACTERS = 32 << 20


class Staging:
    """The tables of one plan's scans."""

    def __init__(self, plan: Plan, database: Database) -> None:
        self._plan = plan
        self._database = database
        self.scans = [StagedScan(scan, database) for scan in plan.scans]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.drop()

    @property
    def is_full(self) -> bool:
        return any(scan.is_full for scan in self.scans)

    def spill(self) -> None:
        for scan in self.scans:
            if scan.is_full:
                scan.store()

    def drop(self) -> None:
        for scan in self.scans:
            scan.drop()

    def run(self) -> Relation:
        """The plan's result over everything added since the last run."""
        [whole] = self.results(by_documents=False)
        return whole

    def results(self, by_documents: bool) -> Iterator[Relation]:
        """SQL that stays within each document can run on some at a time. Groups take far more memory than rows."""
        starts = range(0, self.scans[0].documents, _DOCUMENTS_AT_ONCE) if by_documents else ()
        conditions = [f" WHERE d >= {start} AND d < {start + _DOCUMENTS_AT_ONCE}" for start in starts] or [""]
        with ExitStack() as stack:
            tables = [stack.enter_context(scan.tables()) for scan in self.scans]
            for only in conditions:
                try:
                    yield self._database.fetch(self._sql(tables, self.scans[0] if only else None, only))
                except Rejected as rejected:
                    raise self._blame(rejected, tables) from None

    def shape(self) -> Shape:
        """Binds the SQL without running it."""
        with ExitStack() as stack, rejections():
            bound = self._database.connection.sql(
                self._sql([stack.enter_context(scan.tables()) for scan in self.scans])
            )
            return Shape(tuple(bound.columns), tuple(map(str, bound.types)))

    def _sql(self, tables: list[dict[str, str]], narrowed: StagedScan | None = None, only: str = "") -> str:
        sources = [scan.sources(each, only * (scan is narrowed)) for scan, each in zip(self.scans, tables, strict=True)]
        sql = narrowed.sql if narrowed and len(self.scans) > 1 else self._plan.sql
        return f"WITH {', '.join(sources)} " * bool(sources) + f"FROM ({sql})"

    def _blame(self, rejected: Rejected, tables: list[dict[str, str]]) -> Error:
        """Find the first document on which the SQL fails, by halving. Of several selects, each is tried alone."""

        def failure(scan: StagedScan, low: int, high: int) -> Rejected | None:
            try:
                self._database.fetch(self._sql(tables, scan, f" WHERE d >= {low} AND d < {high}"))
            except Rejected as again:
                return again
            return None

        doc = None
        suspects = (each for each in self.scans if not failure(each, 0, 0))
        if scan := next((each for each in suspects if _are_alike(failure(each, 0, each.documents), rejected)), None):
            low, high = 0, scan.documents
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (low, middle) if failure(scan, low, middle) else (middle, high)
            if alone := failure(scan, low, high):
                rejected, documents = alone, tables[self.scans.index(scan)]["documents"]
                [(doc,)] = self._database.fetch(f"SELECT doc FROM {documents} WHERE d = {low}").fetchall()
        if known := not_a_number(rejected.text, doc, self._plan.number_sites):
            return known
        error = rejected.as_error(self._plan.span, DataError)
        hints = ["TRY_CAST gives NULL where CAST fails"] if isinstance(rejected, ConversionRejected) else error.hints
        if re.match(r"(invalid )?(date|timestamp) field", error.message):
            hints = [
                "after a function or a table's column, ::date is SQL's cast, which reads only 2024-03-05",
                "for any other date, put ::date or ::datetime straight after the node or its text: {time}::date",
                *hints,
            ]
        if error.message.startswith("Malformed JSON"):
            hints = ["in SQL, JSON is compared with JSON; for a part's text, take it with ->>", *hints]
        if "More than one row returned by a subquery" in error.message:
            hint = "use IN; or, for one total over all documents, end the subselect with GROUP BY ()"
            return DataError("a subselect that stands for one value has several rows", error.span, hint)
        return DataError(error.message + (f", in {doc}" if doc else ""), error.span, *hints)


def _are_alike(again: Rejected | None, first: Rejected) -> bool:
    """DuckDB's threads may meet another bad value first."""
    return again is not None and again.text.split()[:4] == first.text.split()[:4]


class StagedScan:
    def __init__(self, scan: Scan, database: Database) -> None:
        self._scan = scan
        self._database = database
        self._stored: dict[str, str] = {}  # The temporary table that each has outgrown Python's memory into.
        self.extraction, self.sql = scan.extraction, scan.sql
        self.documents = self.matches = 0  # So far.
        self.first_names: list[str] = []
        self.errors_read: set[str] = set()
        self._clear()

    def _clear(self) -> None:
        self._names: list[str] = []
        self._counts: list[int] = []
        self._columns: list[list[Any]] = [[] for _ in self._scan.value_types]
        self._rows = self._characters = 0

    def add(self, names: list[str], taken: Extracted) -> None:
        counts: list[Any] = taken.counts
        if None in counts:
            names = [name for name, count in zip(names, counts, strict=True) if count is not None]
            counts = [count for count in counts if count is not None]
        self.errors_read.update(taken.errors_read)
        self.first_names += names[: _NAMES_KEPT - len(self.first_names)]
        self._names += names
        self._counts += counts
        self.documents += len(names)
        self.matches += (matches := sum(counts))
        self._rows += len(names) + (0 if self._scan.counts_only else matches)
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

    @contextmanager
    def tables(self) -> Iterator[dict[str, str]]:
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
        if not self._scan.counts_only:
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
                for n, (column, type_) in enumerate(zip(self._columns, self._scan.value_types, strict=True))
            }
        self._clear()
        return {name: Table.from_pydict(columns) for name, columns in tables.items()}

    def sources(self, tables: dict[str, str], only: str = "") -> str:
        sources = [f"{self._scan.name}_documents AS (FROM {tables['documents']}{only})"]
        if "matches" in tables:
            columns = "".join(
                f", c{n}" if type_ in FLAT_TYPES else f", CAST(CAST(c{n} AS JSON) AS {type_}) AS c{n}"
                for n, type_ in enumerate(self._scan.value_types)
            )
            sources.append(f"{self._scan.name}_matches AS (SELECT d, doc, r{columns} FROM {tables['matches']}{only})")
        return ", ".join(sources)
