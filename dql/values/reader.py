"""What a compiled value is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.css import Selectors
from dql.language.errors import nearest, plural
from dql.language.syntax import BUILT_IN_NAMES, Accessor

Read = Callable[[Page, RawNode], Any]
Move = Callable[[Page, RawNode], tuple[Page, RawNode] | None]

# A number as text, or "!" and why it is none. DuckDB raises that, so a row that the query drops does no harm.
FALLIBLE_NUMBER = "TEXT"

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
        self.found_headings: set[str] = set()
        self.headings: dict[str, set[str]] = {}  # Likewise for the tables that lacked a heading.
        self.malformed_json: list[str] = []  # A document's name for each.
        self.others: list[str] = []
        self.plugin_types: dict[Accessor, set[str]] = {}

    def miss(self, name: str, page: Page, node: RawNode) -> None:
        self.missed[name] += 1
        if self.missed[name] <= _MISSES_SAMPLED:
            self.instead.setdefault(name, set()).update(page.tree.attributes(node))

    def merge(self, other: Remarks) -> None:
        self.found |= other.found
        self.found_headings |= other.found_headings
        self.others += other.others
        self.malformed_json += other.malformed_json
        _merge(self.instead, other.instead)
        _merge(self.headings, other.headings)
        _merge(self.plugin_types, other.plugin_types)

    def notes(self) -> list[str]:
        notes = [_never_found(name, names) for name, names in self.instead.items() if name not in self.found]
        for heading, others in self.headings.items():
            if heading not in self.found_headings:
                guess = nearest(heading, others, 0)
                notes.append(f"no table has the heading '{heading}'" + (f"; the nearest is '{guess}'" if guess else ""))
        if documents := self.malformed_json:
            count = plural(len(documents), "value is", "values are")
            notes.append(f"{count} malformed JSON, and so NULL; the first is in {documents[0]}")
        return notes + self.others


class Setting(NamedTuple):
    """What values are compiled for."""

    dialect: str
    remarks: Remarks
    in_scan: bool = False  # The values are bound for DuckDB, not for Python code.
    selectors: Selectors | None = None  # What matched the node that is read.
    plugin_types: Mapping[Accessor, str] = {}


def _merge(ours: dict[Any, set[str]], theirs: dict[Any, set[str]]) -> None:
    for key, members in theirs.items():
        ours.setdefault(key, set()).update(members)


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
