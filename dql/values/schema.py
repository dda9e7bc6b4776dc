"""::schema(): a page's JSON-LD, else its microdata or RDFa in the same shape.

turbohtml reads these too, but only from its own tree, and with words run together where blocks meet.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from dql.dom.address import resolve
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.syntax import Accessor
from dql.values.diagnostics import Diagnostics
from dql.values.json_texts import lines
from dql.values.linked_data import Item, LinkedData
from dql.values.reader import CompileContext, Many
from dql.values.structured import json_ld, typed_objects

_VOCABULARY = re.compile(r"^(?:(?:https?:)?//(?:www\.)?schema\.org/|schema:)", re.IGNORECASE)
_ADDRESSES = {
    **dict.fromkeys(["a", "area", "link"], "href"),
    **dict.fromkeys(["audio", "embed", "iframe", "img", "source", "track", "video"], "src"),
    "object": "data",
}
_VALUES = {"data": "value", "meter": "value", "time": "datetime"}
# On a link, the standards give these its address, but the page means its text.
_WORDS = frozenset(
    """
    name alternateName headline author creator publisher brand manufacturer articleSection category genre keywords
    telephone email recipeCategory recipeCuisine recipeIngredient ingredients
    """.split()
)
_DEEPEST = 40
# Items that share parts, by itemref or under several names, can multiply without end.
_MOST_VISITS = 1_000_000


class _Syntax(NamedTuple):
    """The names of its attributes."""

    name: str
    scope: str
    type: str
    property: str
    ids: tuple[str, ...]


_MICRODATA = _Syntax("microdata", "itemscope", "itemtype", "itemprop", ("itemid",))
_RDFA = _Syntax("RDFa", "typeof", "typeof", "property", ("resource", "about"))


def read_schema(accessor: Accessor, context: CompileContext) -> Many:
    return typed_objects(accessor, context, SYNTAXES)


def _microdata(page: Page, diagnostics: Diagnostics) -> LinkedData:
    return _Items(page, _MICRODATA).read(diagnostics)


def _rdfa(page: Page, diagnostics: Diagnostics) -> LinkedData:
    return _Items(page, _RDFA).read(diagnostics)


SYNTAXES = (json_ld, _microdata, _rdfa)


class _Items:
    def __init__(self, page: Page, syntax: _Syntax) -> None:
        self._page, self._tree, self._syntax = page, page.tree, syntax
        self._scopes = dict.fromkeys(self._tree.having(syntax.scope))
        self._done: set[RawNode] = set()
        self._visits = 0

    def read(self, diagnostics: Diagnostics) -> LinkedData:
        """An item that claims to be a property, but of nothing, stands by itself."""
        items = []
        try:
            for node in sorted(self._scopes, key=lambda node: bool(self._words(node, self._syntax.property))):
                if node not in self._done:
                    items.append(self._item(node, ()))
        except ValueError:
            name = self._page.document.name
            diagnostics.others.append(f"{name}: its {self._syntax.name} is too deep or too large to read to the end")
        data = LinkedData()
        data.add(items, has_entities=False)
        return data

    def _words(self, node: RawNode, attribute: str) -> list[str]:
        return (self._tree.attribute(node, attribute) or "").split()

    def _terms(self, node: RawNode, attribute: str) -> list[str]:
        return list(dict.fromkeys(_VOCABULARY.sub("", word).rstrip("/") for word in self._words(node, attribute)))

    def _item(self, node: RawNode, above: tuple[RawNode, ...]) -> Item:
        if len(above) > _DEEPEST:
            raise ValueError("too deep")
        self._done.add(node)
        above = (*above, node)
        values: dict[str, list[Any]] = {"@type": [*self._terms(node, self._syntax.type)]}
        values["@id"] = [name for attribute in self._syntax.ids for name in self._words(node, attribute)][:1]
        for each in self._properties(node):
            if each not in above:
                for name in self._terms(each, self._syntax.property):
                    value = self._item(each, above) if each in self._scopes else self._value(each, name)
                    values.setdefault(name, []).append(value)
        return {name: found[0] if len(found) == 1 else found for name, found in values.items() if found}

    @cached_property
    def _by_id(self) -> dict[str | None, RawNode]:
        return {self._tree.attribute(node, "id"): node for node in reversed(self._tree.having("id"))}

    @cached_property
    def _towards_properties(self) -> set[RawNode]:
        """The properties and all above them. The rest of a page need not be walked."""
        found: set[RawNode] = set()
        for node in self._tree.having(self._syntax.property):
            while node is not None and node not in found:
                found.add(node)
                node = self._tree.parent(node)
        return found

    def _properties(self, item: RawNode) -> Iterator[RawNode]:
        """https://html.spec.whatwg.org/multipage/microdata.html#the-properties-of-an-item"""
        tree, seen, worth_a_look = self._tree, {item}, self._towards_properties
        referred = [self._by_id[name] for name in self._words(item, "itemref") if name in self._by_id]
        pending = [*tree.children(item), *referred][::-1]
        while pending:
            if (node := pending.pop()) not in worth_a_look or node in seen:
                continue
            seen.add(node)
            self._visits += 1
            if self._visits > _MOST_VISITS:
                raise ValueError("too large")
            if tree.attribute(node, self._syntax.property):
                yield node
            if node not in self._scopes and tree.tag(node) != "template":
                pending += reversed(tree.children(node))

    def _value(self, node: RawNode, name: str) -> Any:
        tree = self._tree
        tag, attributes = tree.tag(node), tree.attributes(node)
        for attribute in ("content", _VALUES.get(tag)):
            if attribute in attributes:
                return attributes[attribute].strip()
        if self._syntax is _RDFA and "resource" in attributes:
            return {"@id": attributes["resource"]}
        if (address := attributes.get(_ADDRESSES.get(tag, ""))) is not None and not (tag == "a" and name in _WORDS):
            return resolve(self._page, node, address)
        return "\n".join(lines(tree, node))
