"""What a compiled value is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import nearest, printable
from dql.language.syntax import BUILT_IN_NAMES

Read = Callable[[Page, RawNode], Any]

_MISSES_SAMPLED = 500


class Reader(NamedTuple):
    read: Read
    type: str = "VARCHAR"  # In DuckDB.


class Remarks:
    """What readers noticed on the way, for notes once the scan is over."""

    def __init__(self) -> None:
        self.found: set[str] = set()  # Attributes that some node had.
        self.missed: Counter[str] = Counter()
        self.instead: dict[str, set[str]] = {}  # What the nodes that lacked an attribute did have.
        self.pages: Counter[str] = Counter()  # How many pages' trees made each remark.
        self.first_page: dict[str, str] = {}

    def hear(self, page: Page) -> None:
        for remark in page.tree.remarks():
            self.pages[remark] += 1
            self.first_page.setdefault(remark, page.document.name)

    def miss(self, name: str, page: Page, node: RawNode) -> None:
        self.missed[name] += 1
        if self.missed[name] <= _MISSES_SAMPLED:
            self.instead.setdefault(name, set()).update(page.tree.attributes(node))

    def merge(self, other: Remarks) -> None:
        self.found |= other.found
        self.pages += other.pages
        for remark, name in other.first_page.items():
            self.first_page.setdefault(remark, name)
        for name, names in other.instead.items():
            self.instead.setdefault(name, set()).update(names)

    def notes(self) -> list[str]:
        notes = [_about_pages(remark, name, self.pages[remark] - 1) for remark, name in self.first_page.items()]
        return notes + [_never_found(name, names) for name, names in self.instead.items() if name not in self.found]


class Setting(NamedTuple):
    """What values are compiled for."""

    dialect: str
    remarks: Remarks


def _about_pages(remark: str, first: str, others: int) -> str:
    more = f" and {others:,} more page{'s' if others > 1 else ''}" if others else ""
    return f"{printable(first)}{more}: {remark}"


def _never_found(name: str, present: set[str]) -> str:
    note = f"no matched node has the attribute {name}"
    if name.lower() in BUILT_IN_NAMES:
        return note
    if (found := re.fullmatch(r"(.+)-([0-9]+)", name)) and found[1] in (*present, *BUILT_IN_NAMES):
        return f"{note}; to subtract, write {found[1]} - {found[2]}"
    longer = sorted((other for other in present if name.lower() in other.split("-")), key=len)
    if guess := nearest(name, [*present, *BUILT_IN_NAMES], 0.7) or next(iter(longer), None):
        return f"{note}; did you mean {guess}?"
    if name.lower() in ("depth", "path", "attrs", "own-text", "raw-text", "inner-html"):
        return f"{note}; did you mean ::{name.lower()}?"
    guess = nearest(name, present, 0)
    return f"{note}; the nearest is {guess}" if guess else note
