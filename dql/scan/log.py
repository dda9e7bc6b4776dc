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
