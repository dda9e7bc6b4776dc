"""A statement's result while it is still being computed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from dql.engine.gaps import Gaps
from dql.language.errors import DocumentError, Error

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation


class Branch(NamedTuple):
    """A document, or a match within one, with the matches that it encloses."""

    label: str
    line: int | None
    values: list[tuple[str, Any]]
    children: list[Branch]


class Stream:
    """Rows that can be read once, a batch at a time. `errors` and `notes` fill up as they are read.

    A statement with no result, such as CREATE TABLE, has no columns.
    """

    def __init__(self, columns: Sequence[str] = (), types: Sequence[str] = ()) -> None:
        self.columns = list(columns)
        self.types = list(types)
        self.batches: Iterable[Relation] = ()  # At least one, if there are columns.
        self.errors: list[DocumentError] = []
        self.notes: list[str] = []
        self.gaps = Gaps()
        self.implied_doc = False  # The first column is a doc that the query did not ask for.
        self.count_column: int | None = None  # The column that counts matches, given one row a document.
        self.branches: list[Branch] | None = None  # Only where a tree was asked for, and the query has one.
        self.outcome: Any = None  # The Outcome of an ASSERT, which has no columns.
        self.is_prose = False  # One column of lines for people, as EXPLAIN gives.
        self._read: list[int | None] = [None]  # Shared with any copy of the stream, as `errors` and `notes` are.

    @property
    def documents_read(self) -> int | None:
        """How many have been read so far, or answered for by the index. None where nothing counts them."""
        return self._read[0]

    @documents_read.setter
    def documents_read(self, count: int | None) -> None:
        self._read[0] = count

    @property
    def read_nothing(self) -> bool:
        """Every document was unreadable, so its rows, even a count of 0, say nothing. Ask once they have been read."""
        return self.documents_read == 0 and bool(self.errors)

    def close(self) -> None:
        """Ends its scan. Reading it afterwards is an error, where it would seem to have no rows."""
        getattr(self.batches, "close", lambda: None)()
        if self.columns:
            self.batches = _Passed()

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        from dql.engine.database import reported_at

        with reported_at(None):
            for batch in self.batches:
                yield from batch.fetchall()


class _Passed:
    def __iter__(self) -> Iterator[Relation]:
        hint = "read each stream inside the loop over session.stream(…), or use session.query(…)"
        raise Error("this stream's rows have been passed", None, hint)
