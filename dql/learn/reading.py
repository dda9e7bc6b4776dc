"""One way to read a value: its spelling in DQL, and what that gives on a page."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.css import Argument
from dql.language.parser import parse_selector
from dql.language.syntax import (
    NOWHERE,
    Accessor,
    Expression,
    Lambda,
    PageValue,
    Reference,
    attribute_accessor,
    braces,
    call,
    literal,
    operation,
)
from dql.learn.matching import matches
from dql.values.compile import compile_value
from dql.values.diagnostics import Diagnostics
from dql.values.reader import CompileContext, Read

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
        text: str | None = node_reader(self.attribute, self.pattern)(page, node)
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

    def expression(self, blanks: bool = False) -> Expression:
        """With `blanks`, empty text becomes NULL."""
        value: Expression = page_value(self.selector, self.attribute, self.pattern, "all" if self.many else "first")
        if self.many:
            return _without_blanks(value) if blanks or self.pattern or self.attribute else value
        value = call("nullif", value, literal("")) if blanks else value
        return call("string_split", value, literal(self.separator)) if self.separator else value


class Recipe(NamedTuple):
    """The first of its readings that gives a value; with `joined`, the list of all their values."""

    readings: tuple[Reading, ...] = ()
    joined: bool = False

    def value(self, unit: Unit) -> Value:
        values = filter(None, (reading.value(unit) for reading in self.readings))
        return [str(value) for value in values] or None if self.joined else next(values, None)

    def expression(self, units: Sequence[Unit]) -> Expression:
        parts = [reading.expression(any(map(reading.has_blanks, units))) for reading in self.readings]
        if self.joined:
            return _without_blanks(operation("LIST", *parts))
        if len(parts) < 2:
            return parts[0] if parts else literal(None)
        if self.readings[0].many:  # An empty list is not NULL.
            parts[0] = call("nullif", parts[0], operation("LIST"))
        return call("coalesce", *parts)


def page_value(selector: str, attribute: str = "", pattern: str = "", quantifier: str = "first") -> PageValue:
    accessors = [attribute_accessor(NOWHERE, attribute)] if attribute else []
    accessors += [Accessor(NOWHERE, "re", (Argument(NOWHERE, pattern, True),))] if pattern else []
    if selector:
        return braces(parse_selector(selector), quantifier, *accessors)
    return PageValue(NOWHERE, (), tuple(accessors) or (Accessor(NOWHERE, "text"),))


@lru_cache(maxsize=4096)
def node_reader(attribute: str = "", pattern: str = "") -> Read:
    """The evaluator that a query would use, so that what is judged is what the script gives."""
    return compile_value(page_value("", attribute, pattern), CompileContext("browser", Diagnostics())).read


def _without_blanks(items: Expression) -> Expression:
    is_text = operation("<>", Reference(NOWHERE, "x"), literal(""))
    return call("list_filter", items, Lambda(NOWHERE, ("x",), is_text))
