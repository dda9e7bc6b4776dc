"""What a statement's scans have to say beside its result."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from dql.language.errors import DocumentError

Gap = tuple[str, str]  # A document's name, and the cause.


class Gaps(NamedTuple):
    unreadable: tuple[Gap, ...] = ()
    errors: tuple[Gap, ...] = ()  # A crawl's error responses and empty bodies.
    documents: int = 0  # How many did answer.

    def __bool__(self) -> bool:
        return bool(self.unreadable or self.errors)


class Log:
    """It fills up as the scans go."""

    def __init__(self) -> None:
        self.errors: list[DocumentError] = []
        self.notes: list[str] = []
        self.corpus_notes: list[str] = []  # Those among them that any statement on these documents would get.
        self.documents_read: int | None = None  # With those that the index answered for. None where none are counted.
        self.gaps = Gaps()

    def take(self, main: Log, *others: Log) -> None:
        """For work on one set of documents, with a look at others."""
        for log in (main, *others):
            self.add(log)
        self.documents_read = main.documents_read

    def add(self, other: Log) -> None:
        """For a statement that reads several sets of documents."""
        known = {error.doc for error in self.errors}
        self.errors += [error for error in other.errors if error.doc not in known]
        self.notes += [note for note in other.notes if note not in self.notes]
        self.corpus_notes += other.corpus_notes
        self.gaps = merged([self.gaps, other.gaps])
        if not self.read_nothing:  # What is made from a set that could not be read says nothing either.
            self.documents_read = (other.documents_read or 0) + (0 if other.read_nothing else self.documents_read or 0)

    @property
    def read_nothing(self) -> bool:
        """Every document was unreadable, so a result, even a count of 0, says nothing."""
        return self.documents_read == 0 and bool(self.errors)


def merged(several: Iterable[Gaps]) -> Gaps:
    """What a result lacks that is made from results which lack these."""
    lacking = list(filter(None, several))
    return Gaps(
        tuple(dict.fromkeys(gap for each in lacking for gap in each.unreadable)),
        tuple(dict.fromkeys(gap for each in lacking for gap in each.errors)),
        min((each.documents for each in lacking if each.errors), default=0),
    )
