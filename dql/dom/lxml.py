"""A tree of lxml's elements, whichever of its parsers built it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape
from typing import Literal, NamedTuple

from lxml import etree

from dql.dom.tree import COMMENT, DOCUMENT, OTHER, TEXT, RawNode, Tree
from dql.sources.document import Unreadable


class TextNode(NamedTuple):
    """lxml has no text nodes: text is a property of the element that it opens, or of the node before it."""

    owner: RawNode
    is_tail: bool

    @property
    def data(self) -> str:
        return (self.owner.tail if self.is_tail else self.owner.text) or ""


class _Document:
    tag = DOCUMENT


class LxmlTree(Tree):
    """Its queries are XPath. lxml keeps one object for an element as long as anything refers to it."""

    syntax: Literal["html", "xml"]
    text_type = TextNode

    def __init__(self, root: RawNode) -> None:
        self.document = _Document()
        self.root = root

    def select(self, query: str, scope: RawNode) -> list[RawNode]:
        if scope is not self.document and not self.is_element(scope):
            return []
        try:
            found: list[RawNode] = compiled(query)(self.root if scope is self.document else scope)
        except etree.XPathError as error:
            raise Unreadable(f"lxml cannot run the selector on it: {error}") from None
        return found

    def select_first(self, query: str, scope: RawNode) -> RawNode | None:
        return super().select_first(f"({query})[1]", scope)

    def tag(self, node: RawNode) -> str:
        if type(node) is TextNode:
            return TEXT
        tag = node.tag
        return tag if type(tag) is str else COMMENT if tag is etree.Comment else OTHER

    def parent(self, node: RawNode) -> RawNode | None:
        if node is self.document:
            return None
        if type(node) is TextNode:
            return node.owner.getparent() if node.is_tail else node.owner
        parent = node.getparent()
        return self.document if parent is None else parent

    def children(self, node: RawNode) -> Sequence[RawNode]:
        if node is self.document:
            before = list(self.root.itersiblings(etree.Comment, preceding=True))
            return [*reversed(before), self.root, *self.root.itersiblings(etree.Comment)]
        if not self.is_element(node):
            return ()
        children: list[RawNode] = [TextNode(node, False)] if node.text else []
        for child in node:
            children.append(child)
            if child.tail:
                children.append(TextNode(child, True))
        return children

    def descendants(self) -> Iterator[RawNode]:
        return self._with_all_below(self.children(self.document))

    def strays(self) -> Iterator[RawNode]:
        return self._with_all_below(list(self.root.itersiblings(etree.Element)))

    def _with_all_below(self, nodes: Sequence[RawNode]) -> Iterator[RawNode]:
        pending = list(reversed(nodes))
        while pending:
            yield (node := pending.pop())
            pending += reversed(self.children(node))

    def having(self, attribute: str, tag: str = "*") -> list[RawNode]:
        found = self.select(f"descendant-or-self::*[@{attribute}]", self.document)
        return found if tag == "*" else [node for node in found if self.tag(node) == tag]

    def attribute(self, node: RawNode, name: str) -> str | None:
        # Not `get`, which reads braces as a namespace and raises on names that a page can hold.
        return self.attributes(node).get(name)

    def attributes(self, node: RawNode) -> dict[str, str]:
        return dict(node.items()) if self.is_element(node) else {}

    def raw_text(self, node: RawNode) -> str:
        if type(node) is TextNode:
            return node.data
        if node is self.document:
            node = self.root
        text: str = compiled("string()")(node) if self.is_element(node) else node.text or ""
        return text

    def html(self, node: RawNode) -> str:
        if type(node) is TextNode:
            return escape(node.data, quote=False)
        if node is self.document:
            return self.inner_html(node)
        return etree.tostring(node, method=self.syntax, encoding="unicode", with_tail=False)

    def inner_html(self, node: RawNode) -> str:
        return "".join(map(self.html, self.children(node)))


@lru_cache(maxsize=1024)
def compiled(query: str) -> RawNode:
    return etree.XPath(query, smart_strings=False)
