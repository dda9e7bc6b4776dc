"""One way to read a value: its spelling in DQL, and what that gives on a page."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.css import quoted, sql_string
from dql.learn.matching import matches

Value = str | list[str] | None


class Unit(NamedTuple):
    """What one row stands on: a page, or a record in it."""

    page: Page
    scope: RawNode | None = None


def reach(unit: Unit) -> list[RawNode | None]:
    """The row's node, and for a record the siblings that may continue it, as a `dd` does a `dt`."""
    tree = unit.page.tree
    if unit.scope is None:
        return [None]
    siblings = list(filter(tree.is_element, tree.children(tree.parent(unit.scope))))
    return [*siblings[siblings.index(unit.scope) :][:3]]


class Reading(NamedTuple):
    selector: str  # Empty for the row's own node.
    attribute: str = ""
    pattern: str = ""  # Its first group is the value.
    many: bool = False
    separator: str = ""  # Splits one text into a list.

    def nodes(self, unit: Unit) -> Sequence[RawNode]:
        if not self.selector:
            return [unit.scope]
        return unit.page.remember((self.selector, unit.scope), lambda: matches(unit.page, self.selector, unit.scope))

    def text(self, page: Page, node: RawNode) -> str | None:
        text = page.tree.attribute(node, self.attribute) if self.attribute else page.text(node)
        if text and self.pattern:
            found = re.search(self.pattern, text)
            return found[1] if found else ""
        return text

    def value(self, unit: Unit) -> Value:
        nodes = self.nodes(unit)
        if self.many:
            return [text for node in nodes if (text := self.text(unit.page, node))] or None
        text = self.text(unit.page, nodes[0]) if nodes else None
        return text.split(self.separator) if text and self.separator else text or None

    def rival(self, unit: Unit) -> RawNode | None:
        """The second match, where one value is wanted and it says something else."""
        nodes = self.nodes(unit)
        if self.many or len(nodes) < 2 or self.text(unit.page, nodes[0]) == self.text(unit.page, nodes[1]):
            return None
        return nodes[1]

    def has_blanks(self, unit: Unit) -> bool:
        nodes = self.nodes(unit)
        return any(self.text(unit.page, node) == "" for node in (nodes if self.many else list(nodes)[:1]))

    def spelt(self, blanks: bool = False) -> str:
        """With `blanks`, empty text becomes NULL."""
        written = f"{{{self.selector}}}" if self.selector else "" if self.attribute else "::text"
        if self.attribute:
            is_plain = re.fullmatch(r"[a-z_][a-z0-9_]*(?:-[a-z0-9_]+)*", self.attribute)
            written += "@" + (self.attribute if is_plain else quoted(self.attribute))
        if self.many:
            written = "ALL " + written
            if self.pattern:
                written = f"list_transform({written}, lambda x: regexp_extract(x, {sql_string(self.pattern)}, 1))"
            if blanks or self.pattern or self.attribute:
                written = f"list_filter({written}, lambda x: x <> '')"
            return written
        if self.pattern:
            written = f"regexp_extract({written}, {sql_string(self.pattern)}, 1)"
        if blanks or self.pattern:
            written = f"NULLIF({written}, '')"
        return f"string_split({written}, {sql_string(self.separator)})" if self.separator else written


class Recipe(NamedTuple):
    """The first of its readings that gives a value; with `joined`, the list of all their values."""

    readings: tuple[Reading, ...] = ()
    joined: bool = False

    def value(self, unit: Unit) -> Value:
        values = filter(None, (reading.value(unit) for reading in self.readings))
        return [str(value) for value in values] or None if self.joined else next(values, None)

    def spelt(self, units: Sequence[Unit]) -> str:
        parts = [reading.spelt(any(map(reading.has_blanks, units))) for reading in self.readings]
        if self.joined:
            return f"list_filter([{', '.join(parts)}], lambda x: x <> '')"
        if len(parts) < 2:
            return parts[0] if parts else "NULL"
        if self.readings[0].many:  # An empty list is not NULL.
            parts[0] = f"NULLIF({parts[0]}, [])"
        return f"COALESCE({', '.join(parts)})"
