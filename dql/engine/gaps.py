"""The documents whose rows a result lacks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

Gap = tuple[str, str]  # A document's name, and the cause.


class Gaps(NamedTuple):
    unreadable: tuple[Gap, ...] = ()
    errors: tuple[Gap, ...] = ()  # A crawl's error responses and empty bodies.
    documents: int = 0  # How many did answer.

    def __bool__(self) -> bool:
        return bool(self.unreadable or self.errors)


def merged(several: Iterable[Gaps]) -> Gaps:
    """What a result lacks that is made from results which lack these."""
    lacking = list(filter(None, several))
    return Gaps(
        tuple(dict.fromkeys(gap for each in lacking for gap in each.unreadable)),
        tuple(dict.fromkeys(gap for each in lacking for gap in each.errors)),
        min((each.documents for each in lacking if each.errors), default=0),
    )
