"""What statements give, a type for each kind."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from dql.database import reported_at
from dql.language.errors import DocumentError, Error
from dql.language.syntax import Select
from dql.planner.plan import Shape
from dql.scan.log import Log
from dql.scan.runner import Runner

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation

T = TypeVar("T")


class Provenance:
    """Where a SELECT's result came from."""

    def __init__(self, select: Select, runner: Runner) -> None:
        self.select = select
        self.runner = runner
        self.folder = ""  # Where the relative paths of its own FROM start.
        self.began = time.time()
        self.places: list[Any] = []  # An Arrow table a batch: each row's document, and its place among the matches.


class Stream:
    """A statement's result, with `errors` and `notes` that fill up as it is read. By itself it has no rows."""

    def __init__(self, log: Log | None = None, shape: Shape | None = None) -> None:
        self.log = log or Log()
        self.shape = shape or Shape((), ())
        self.columns, self.types = list(self.shape.columns), list(self.shape.types)
        self.errors: list[DocumentError] = self.log.errors
        self.notes: list[str] = self.log.notes
        self.provenance: Provenance | None = None

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(())

    def close(self) -> None:
        """Ends its scan."""


class Rows(Stream):
    """They can be read once, in at least one batch."""

    def __init__(self, shape: Shape, batches: Iterable[Relation] = (), log: Log | None = None) -> None:
        super().__init__(log, shape)
        self.batches = batches
        self.unmatched: list[str] = []  # Once they are read: if the selector matched nowhere, the first documents.

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        with reported_at(None):
            for batch in self.batches:
                yield from batch.fetchall()

    def close(self) -> None:
        """Reading afterwards is an error, where there would seem to be no rows."""
        getattr(self.batches, "close", lambda: None)()
        self.batches = _Passed()


class Prose(Rows):
    """One column of lines for people, as EXPLAIN gives."""


class Branch(NamedTuple):
    """A document, or a match within one, with the matches that it encloses."""

    label: str
    line: int | None
    values: list[tuple[str, Any]]
    children: list[Branch]


class Tree(Stream):
    def __init__(self, shape: Shape, branches: list[Branch], log: Log) -> None:
        super().__init__(log, shape)
        self.branches = branches


class Judgement(Stream, Generic[T]):
    """What an ASSERT gives. `outcome` is the checks' own record."""

    def __init__(self, outcome: T, log: Log | None = None) -> None:
        super().__init__(log)
        self.outcome = outcome


class _Passed:
    def __iter__(self) -> Iterator[Relation]:
        hint = "read each stream inside the loop over session.stream(…), or use session.query(…)"
        raise Error("this stream's rows have been passed", None, hint)
