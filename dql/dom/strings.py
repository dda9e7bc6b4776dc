"""The strings that a spider's selector gives, as nodes, so that any value can be read from a row that is one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from html import escape
from typing import Any

from dql.dom.order import Order
from dql.dom.page import Page
from dql.dom.tree import TEXT, RawNode, Tree
from dql.util.text import ascii_lower


class StringNode:
    """A leaf that knows its parent, but is none of its children."""

    __slots__ = ("attribute", "holder", "place", "text")

    def __init__(self, text: str, holder: RawNode = None, place: RawNode = None, attribute: str = "") -> None:
        self.text = text
        self.holder = holder  # The element that has it. None for what XPath computed.
        self.place = place  # The text node, or for an attribute the element.
        self.attribute = attribute


class StringPage(Page):
    """A page on which string nodes can be read. `strays` are nodes that XPath reaches beside the root element."""

    def __init__(self, plain: Page, strays: Sequence[RawNode] = ()) -> None:
        super().__init__(_StringTree(plain.tree, strays), plain.document)
        self.plain = plain
        self.text = lambda node: node.text if type(node) is StringNode else plain.text(node)

    @cached_property
    def order(self) -> Order:
        order = Order(self.tree)
        order.number = _Numbers(order.number)
        return order


class _Numbers(dict[RawNode, int]):
    def __missing__(self, node: StringNode) -> int:
        return 0 if node.place is None else self[node.place]


def _asking(name: str, answer: Any) -> Any:
    """A method that answers for a string with `answer(string)`, and leaves other nodes to the whole tree."""

    def method(self: _StringTree, node: RawNode) -> Any:
        return answer(node) if type(node) is StringNode else getattr(self.whole, name)(node)

    return method


class _StringTree(Tree):
    def __init__(self, whole: Tree, strays: Sequence[RawNode]) -> None:
        self.whole, self._strays = whole, strays
        self.dialect, self.document, self.root = whole.dialect, whole.document, whole.root
        self.data_tags = whole.data_tags

    tag = _asking("tag", lambda _: TEXT)
    parent = _asking("parent", lambda string: string.holder)
    children = _asking("children", lambda _: ())
    attributes = _asking("attributes", lambda string: {string.attribute: string.text} if string.attribute else {})
    raw_text = _asking("raw_text", lambda string: string.text)
    html = _asking("html", lambda string: escape(string.text, quote=False))
    inner_html = _asking("inner_html", lambda _: "")
    namespace = _asking("namespace", lambda _: None)

    def select(self, query: str, scope: RawNode) -> list[RawNode]:
        return [] if type(scope) is StringNode else self.whole.select(query, scope)

    def descendants(self) -> Iterator[RawNode]:
        yield from self.whole.descendants()
        pending = list(reversed(self._strays))
        while pending:
            yield (node := pending.pop())
            pending += reversed(self.children(node))

    def attribute(self, node: RawNode, name: str) -> str | None:
        if type(node) is not StringNode:
            return self.whole.attribute(node, name)
        return node.text if node.attribute and node.attribute in (name, ascii_lower(name)) else None

    def line(self, node: RawNode) -> int | None:
        place = node.place if type(node) is StringNode else node
        return None if place is None else self.whole.line(place)

    def inner_bases(self, node: RawNode) -> Sequence[str]:
        holder = node.holder if type(node) is StringNode else node
        return () if holder is None else self.whole.inner_bases(holder)

    def is_valueless(self, node: RawNode, name: str) -> bool:
        return type(node) is not StringNode and self.whole.is_valueless(node, name)

    def having(self, attribute: str, tag: str = "*") -> list[RawNode]:
        return self.whole.having(attribute, tag)

    def base_href(self) -> str | None:
        return self.whole.base_href()

    def is_quirks(self) -> bool:
        return self.whole.is_quirks()

    def source(self) -> str:
        return self.whole.source()

    def encoding(self) -> str | None:
        return self.whole.encoding()


def places(page: Page, nodes: Iterable[RawNode]) -> list[RawNode]:
    """The same, with each string's place on the page instead of it."""
    found = (node.place if type(node) is StringNode else node for node in nodes)
    return [page.tree.root if node is None else node for node in found]
