"""What a scan notices on its way, and the notes that it makes of that once it is over."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from dql.dom.page import Page
from dql.language.elements import HTML
from dql.language.syntax import BUILT_IN_NAMES, Accessor
from dql.util.text import clipped, nearest, plural

_MISSES_SAMPLED = 500


class Sought:
    """Names that a query asks for: which were ever found, and what stood there instead."""

    def __init__(self) -> None:
        self.found: set[str] = set()
        self._misses: Counter[str] = Counter()
        self._instead: dict[str, set[str]] = {}

    def is_sampling(self, name: str) -> bool:
        return name not in self.found and self._misses[name] < _MISSES_SAMPLED

    def miss(self, name: str, present: Iterable[str]) -> None:
        self._misses[name] += 1
        self._instead.setdefault(name, set()).update(present)

    def merge(self, other: Sought) -> None:
        self.found |= other.found
        _merge(self._instead, other._instead)

    def never_found(self) -> list[tuple[str, set[str]]]:
        return [(name, present) for name, present in self._instead.items() if name not in self.found]


class Diagnostics:
    def __init__(self) -> None:
        self.attributes = Sought()
        self.headings = Sought()
        self.labels = Sought()
        self.braces = Sought()  # Those that name the row's own node, with what would have matched.
        self.malformed_json: list[str] = []  # A document's name for each.
        self.plugin_types: dict[Accessor, set[str]] = {}
        self.others: list[str] = []
        self._pages: dict[str, list[str]] = {}  # The documents whose trees made each remark.

    def hear(self, page: Page) -> None:
        for remark in page.tree.diagnostics():
            self._pages.setdefault(remark, []).append(page.document.name)

    def merge(self, other: Diagnostics) -> None:
        self.attributes.merge(other.attributes)
        self.headings.merge(other.headings)
        self.labels.merge(other.labels)
        self.braces.merge(other.braces)
        self.malformed_json += other.malformed_json
        _merge(self.plugin_types, other.plugin_types)
        self.others += other.others
        for remark, names in other._pages.items():
            self._pages.setdefault(remark, []).extend(names)

    def notes(self) -> list[str]:
        notes = [
            f"{first}{' and ' + plural(len(rest), 'more page') if rest else ''}: {remark}"
            for remark, (first, *rest) in self._pages.items()
        ]
        notes += [_no_attribute(name, present) for name, present in self.attributes.never_found()]
        for lack, sought in ("no table has the heading", self.headings), ("no matched node has the label", self.labels):
            for name, present in sought.never_found():
                guess = nearest(name, present, 0)
                notes.append(f"{lack} '{name}'" + (f"; the nearest is '{guess}'" if guess else ""))
        notes += [
            f"{written} matches nothing, as braces look inside the row's node and not at it; try {min(meant)}"
            for written, meant in self.braces.never_found()
            if meant
        ]
        if documents := self.malformed_json:
            count = plural(len(documents), "value is", "values are")
            notes.append(f"{count} malformed JSON, and so NULL; the first is in {documents[0]}")
        return notes + self.others


def _merge(ours: dict[Any, set[str]], theirs: dict[Any, set[str]]) -> None:
    for key, members in theirs.items():
        ours.setdefault(key, set()).update(members)


def _no_attribute(name: str, present: set[str]) -> str:
    note = f"no matched node has the attribute {name}"
    if name.lower() in BUILT_IN_NAMES:
        return note
    if (found := re.fullmatch(r"(.+)-([0-9]+)", name)) and found[1] in (*present, *BUILT_IN_NAMES):
        return f"{note}; to subtract, write {found[1]} - {found[2]}"
    longer = sorted((other for other in present if name.lower() in other.split("-")), key=len)
    guess = nearest(name, [*present, *BUILT_IN_NAMES], 0.7) or next(iter(longer), None)
    if name.lower() in HTML:
        return f"{note}; for the element, write {{{name}}}" + (
            f", or did you mean {guess}?" if guess in present else ""
        )
    if guess:
        return f"{note}; did you mean {guess}?"
    if name.lower() in ("depth", "path", "attrs", "own-text", "raw-text", "inner-html"):
        return f"{note}; did you mean ::{name.lower()}?"
    return f"{note}; they have {clipped(', '.join(sorted(present)))}" if present else note
