"""One way to read a value: its spelling in DQL, and what that gives on a page."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.css import Argument
from dql.language.errors import DataError
from dql.language.lowering import lower
from dql.language.parser import parse_selector
from dql.language.syntax import (
    NOWHERE,
    Accessor,
    Converted,
    Expression,
    Lambda,
    Operation,
    PageValue,
    Reference,
    attribute_accessor,
    braces,
    call,
    literal,
    operation,
)
from dql.learn.features.statements import JsonPath, part_at
from dql.learn.matching import matches
from dql.values.compile import compile_value
from dql.values.diagnostics import Diagnostics
from dql.values.reader import CompileContext, Read

Value = str | list[str] | None


def strings_of(value: Value) -> list[str]:
    return [value] if isinstance(value, str) else value or []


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


class Via(NamedTuple):
    """A pseudo-element that leads to the value, as ::label('UPC') does, and the way on from there into JSON."""

    name: str = ""
    argument: str = ""
    path: JsonPath = ()

    @property
    def is_json(self) -> bool:
        return self.name in ("schema", "json", "js")


class Reading(NamedTuple):
    selector: str  # Empty for the row's own node.
    attribute: str = ""
    pattern: str = ""  # Its first group is the value.
    many: bool = False
    separators: tuple[str, ...] = ()  # They split one text into a list; with `many`, one joins the list into a text.
    via: Via = Via()
    convert: str = ""  # number, date (perhaps with its order), url, or duration, which is given in minutes.

    @property
    def has_place(self) -> bool:
        """Whether the value is that of the nodes which the selector finds."""
        return self.via.name in ("", "without")

    @property
    def is_by_position(self) -> bool:
        return ":nth" in self.selector or self.selector.endswith(":last")

    @property
    def type(self) -> str:
        return {"": "text", "url": "text", "duration": "number"}.get(self.convert, self.convert.partition(" ")[0])

    def nodes(self, unit: Unit) -> Sequence[RawNode]:
        if not self.selector:
            return [unit.page.tree.root if unit.scope is None else unit.scope]
        return unit.page.remember((self.selector, unit.scope), lambda: matches(unit.page, self.selector, unit.scope))

    def texts(self, page: Page, node: RawNode) -> list[str]:
        """What it reads from one node. A number or a date is spelt out."""
        return self._texts_of(page, [node])[0]

    def _texts_of(self, page: Page, nodes: Sequence[RawNode]) -> list[list[str]]:
        """Readings that differ only in their selectors share what they have read."""
        ending = self._replace(selector="", separators=(), many=self.many and self.via.name == "meta")
        known: dict[RawNode, list[str]] = page.remember((_texts, ending), dict)
        known |= {node: _texts(_reader(ending), page, node) for node in nodes if node not in known}
        return [known[node] for node in nodes]

    def text(self, page: Page, node: RawNode) -> str | None:
        return next(iter(self.texts(page, node)), None)

    def value(self, unit: Unit) -> Value:
        nodes = self.nodes(unit)
        if self.many:
            read = self._texts_of(unit.page, nodes if self.has_place else nodes[:1])
            texts = [text for each in read for text in each if text]
            return (self.separators[0].join(texts) if self.separators else texts) or None
        text = self.text(unit.page, nodes[0]) if nodes else None
        return re.split(self._splitter, text) if text and self.separators else text or None

    @property
    def _splitter(self) -> str:
        return "|".join(each if each[-1] == " " else f" *{re.escape(each)} *" for each in self.separators)

    def rival(self, unit: Unit) -> RawNode | None:
        """The second match, where one value is wanted and it says something else."""
        nodes = self.nodes(unit)
        if self.many or len(nodes) < 2 or self.text(unit.page, nodes[0]) == self.text(unit.page, nodes[1]):
            return None
        return nodes[1]

    def has_blanks(self, unit: Unit) -> bool:
        nodes = self.nodes(unit)
        return any(self.text(unit.page, node) == "" for node in (nodes if self.many else list(nodes)[:1]))

    def scanned(self) -> Expression:
        """The part of the expression that is read from the page."""
        name, argument, path = self.via
        before = [attribute_accessor(NOWHERE, self.attribute)] if self.attribute else []
        if self.convert == "url":
            return _starting_at(self.selector, "all" if self.many else "first", [_accessor("url", self.attribute)])
        if name == "without":
            before.append(Accessor(NOWHERE, name, selectors=parse_selector(argument)))
        elif name:
            quantifier = "all" if self.many and name == "meta" else "first"
            before.append(_accessor(name, argument).replace(quantifier=quantifier))
        after = [_accessor("re", self.pattern)] * bool(self.pattern)
        after += [_accessor(*self.convert.split())] if self.convert else []
        if not self.via.is_json:
            return _starting_at(self.selector, "all" if self.many else "first", before + after)
        part = part_at(_starting_at(self.selector, "first", before), path)
        return Converted(NOWHERE, part, after[0] if after else _accessor("texts"))

    def expression(self, blanks: bool = False) -> Expression:
        """With `blanks`, empty text becomes NULL. So does a text that can be read in two ways."""
        value = self.scanned()
        if self.type != "text" or self.via.name == "label" or (self.via.is_json and self.pattern):
            value = call("try", value)
        if self.convert == "duration":
            return operation("/", call("epoch", value), literal(60))
        if self.many:
            value = _without_blanks(value) if blanks or self.pattern or self.attribute else value
            return call("array_to_string", value, literal(self.separators[0])) if self.separators else value
        if self.via.is_json and not (self.pattern or self.convert):
            value = operation("[]", value, literal(1))
        value = call("nullif", value, literal("")) if blanks else value
        return call("string_split_regex", value, literal(self._splitter)) if self.separators else value


class Recipe(NamedTuple):
    """The first of its readings that gives a value; with `joined`, the list of all their values."""

    readings: tuple[Reading, ...] = ()
    joined: bool = False

    def value(self, unit: Unit) -> Value:
        values = filter(None, (reading.value(unit) for reading in self.readings))
        return [str(value) for value in values] or None if self.joined else next(values, None)

    def converted(self, kind: str) -> Recipe:
        """An address must be a whole attribute."""
        fitting = (each for each in self.readings if kind != "url" or (each.attribute and not each.pattern))
        return self._replace(readings=tuple(each._replace(convert=kind) for each in fitting))

    def expression(self, units: Sequence[Unit]) -> Expression:
        parts = [reading.expression(any(map(reading.has_blanks, units))) for reading in self.readings]
        if self.joined:
            if len({each.type for each in self.readings}) > 1:
                parts = [Operation(NOWHERE, "CAST", (each,), word="VARCHAR") for each in parts]
            elif self.readings[0].type != "text":
                return operation("LIST", *parts)
            return _without_blanks(operation("LIST", *parts))
        if len(parts) < 2:
            return parts[0] if parts else literal(None)
        if self.readings[0].many and not self.readings[0].separators:  # An empty list is not NULL.
            parts[0] = call("nullif", parts[0], operation("LIST"))
        return call("coalesce", *parts)


def page_value(selector: str, attribute: str = "", pattern: str = "", quantifier: str = "first") -> PageValue:
    accessors = [attribute_accessor(NOWHERE, attribute)] if attribute else []
    return _starting_at(selector, quantifier, accessors + [_accessor("re", pattern)] * bool(pattern))


def _accessor(name: str, argument: str = "") -> Accessor:
    return Accessor(NOWHERE, name, (Argument(NOWHERE, argument, True),) if argument else ())


def _starting_at(selector: str, quantifier: str, accessors: list[Accessor]) -> PageValue:
    if selector:
        return braces(parse_selector(selector), quantifier, *accessors)
    return PageValue(NOWHERE, (), tuple(accessors) or (_accessor("text"),))


@lru_cache(maxsize=4096)
def _reader(reading: Reading) -> Read:
    """The evaluator that a query would use, so that what is judged is what the script gives."""
    value = lower(reading.scanned(), {})
    assert isinstance(value, PageValue)
    return compile_value(value, CompileContext("browser", Diagnostics())).read


def _texts(read: Read, page: Page, node: RawNode) -> list[str]:
    try:
        value = read(page, node)
    except DataError:
        return []
    if isinstance(value, timedelta):
        value = value.total_seconds() / 60
    if isinstance(value, float):
        return [f"{value:.0f}" if value.is_integer() else f"{value:.4f}"]  # 1.299 might be thousands.
    return value if isinstance(value, list) else [] if value is None else [str(value)]


def _without_blanks(items: Expression) -> Expression:
    is_text = operation("<>", Reference(NOWHERE, "x"), literal(""))
    return call("list_filter", items, Lambda(NOWHERE, ("x",), is_text))
