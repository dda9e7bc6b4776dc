"""What the judge says of one selector, over all the pages."""

from __future__ import annotations

from typing import NamedTuple

BROKEN = ("moved", "lost", "emptied", "changed")
LOW = 0.8  # Below this confidence, the reason says so.
# Where no search is needed, the confidence is the share of such repairs that benchmarks/audit.py finds right.
UNSEARCHED = 0.9


class PageFinding(NamedTuple):
    """On one new page where something is amiss, or where an optional element is absent."""

    doc: str
    verdict: str
    repair: str | None
    reason: str
    records: int = 1  # How many are affected.
    line: int | None = None  # Of the first of them.
    is_mended: bool = False  # The finding's repair is for this page, among others.
    confidence: float | None = None  # That the value has been found again, from 0 to 1.
    is_of_page: bool = False  # The fault is the whole page's, as with a block page.
    is_of_scope: bool = False  # The fault is its scope's.


class Finding(NamedTuple):
    verdict: str  # "ok", "dead", or one of BROKEN.
    filled: int  # The records that give a value that is not blank.
    total: int  # The records that it runs on: pages, or the matches of its scope.
    repair: str | None = None  # For its last step, in its scope, verified on all the new pages. With no CSS( ).
    reason: str = ""
    several: int = 0  # The records in which it has several matches with different values.
    pages: tuple[PageFinding, ...] = ()
    judged: tuple[str, ...] = ()  # The new pages that count for it.
    is_new: bool = False  # There are old pages, and it gave nothing on them, so it has no past to be judged by.
    confidence: float | None = None  # That the repair is right.


def with_caution(reason: str, confidence: float | None) -> str:
    is_low = confidence is not None and round(confidence, 2) < LOW
    return f"{reason}; the confidence is low, so check the repair" if is_low else reason
