"""A label with its value, and that value as a node which can be read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dql.dom.hidden import is_hidden
from dql.dom.page import Page
from dql.dom.pruned import JoinedTree
from dql.dom.tree import TEXT, RawNode
from dql.values.cells import without_hidden
from dql.values.pairs.marks import PICTURES, holds


class Words:
    """Stands for a part of a text node, or for the comma between two values."""

    def __init__(self, text: str) -> None:
        self.text = text


class Pair(NamedTuple):
    label: str  # Without its colon.
    node: RawNode  # What holds the label.
    pieces: Sequence[RawNode | Words]  # The value. There are none if it is empty.
    doubt: str = ""  # Why the pieces may not be its value, worded to follow the label.

    def value(self, page: Page) -> tuple[Page, RawNode] | None:
        """A node that holds the value and nothing else, with the page in which it does."""
        if not self.pieces:
            return None
        [node, *others] = self.pieces
        if others or isinstance(node, Words) or not page.tree.is_element(node):
            node = page.tree.parent(self.node)
            trees = (_RunTree(tree, node, self.pieces) for tree in (page.tree, page.shown))
            page = Page(next(trees), page.document, page.whole, next(trees))
        return without_hidden(page, node), node

    def text(self, page: Page) -> str | None:
        found = self.value(page)
        return found and found[0].text(found[1])


def listed(page: Page, elements: Sequence[RawNode]) -> list[RawNode | Words]:
    """Several values of one label, with commas. With only a space between them, two numbers could be read as one."""
    tree = page.tree
    elements = [each for each in elements if not is_hidden(tree, each)] or elements
    filled = [each for each in elements if page.text(each)]
    if len(filled) < 2:
        return filled or [each for each in elements if holds(tree, each, PICTURES | {"a"})][:1]
    pieces: list[RawNode | Words] = []
    for element in filled:
        *children, last = tree.children(element)
        pieces += [*children, Words(tree.raw_text(last).rstrip()) if tree.tag(last) == TEXT else last]
        pieces.append(Words(" " if page.text(element)[-1] in ",;" else ", "))
    return pieces[:-1]


class _RunTree(JoinedTree):
    """An element stands for a run of nodes, as a <div> round them would."""

    def tag(self, node: RawNode) -> str:
        return TEXT if isinstance(node, Words) else "div" if node == self._element else super().tag(node)

    def children(self, node: RawNode) -> Sequence[RawNode]:
        return () if isinstance(node, Words) else super().children(node)

    def raw_text(self, node: RawNode) -> str:
        if node == self._element:
            return "".join(
                self.raw_text(each) for each in self._children if self.tag(each) == TEXT or self.is_element(each)
            )
        return node.text if isinstance(node, Words) else super().raw_text(node)

    def html(self, node: RawNode) -> str:
        from html import escape

        if isinstance(node, Words):
            return escape(node.text, quote=False)
        return self.inner_html(node) if node == self._element else super().html(node)

    def inner_html(self, node: RawNode) -> str:
        return "".join(map(self.html, self._children)) if node == self._element else super().inner_html(node)

    def attribute(self, node: RawNode, name: str) -> str | None:
        return None if isinstance(node, Words) or node == self._element else super().attribute(node, name)

    def attributes(self, node: RawNode) -> dict[str, str]:
        return {} if isinstance(node, Words) or node == self._element else super().attributes(node)
