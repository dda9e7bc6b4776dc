"""A tree with some nodes cut out. It is a view, so the rest keep their lines and ancestors."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from dql.dom.text import BLOCKS, is_read
from dql.dom.tree import TEXT, RawNode, Tree, start_tag


def pruned(tree: Tree, top: RawNode, is_cut: Callable[[RawNode], bool]) -> Tree:
    """The tree without the elements below `top` that pass the test."""
    cut: list[RawNode] = []
    pending = [top]
    while pending:
        for child in filter(tree.is_element, tree.children(pending.pop())):
            (cut if is_cut(child) else pending).append(child)
    return PrunedTree(tree, cut) if cut else tree


class PrunedTree(Tree):
    def __init__(self, whole: Tree, cut: Iterable[RawNode]) -> None:
        self._whole = whole
        self._cut = set(cut)
        self.dialect, self.document, self.root = whole.dialect, whole.document, whole.root
        self.data_tags = whole.data_tags
        self._changed: set[RawNode] = set()  # The elements that have lost a descendant.
        for node in self._cut:
            for ancestor in whole.ancestors(node):
                if ancestor in self._changed:
                    break
                self._changed.add(ancestor)

    @cached_property
    def _edges(self) -> tuple[set[RawNode], set[RawNode]]:
        """The text nodes just after, and just before, a block that was cut: it still parts their words."""
        parents = {self.parent(node) for node in self._cut if self._is_block(node)} - {None}
        after, before = (
            {text for parent in parents for text in self._texts_past_cuts(parent, step)} for step in (1, -1)
        )
        return after, before

    def _is_block(self, node: RawNode) -> bool:
        return (self.tag(node) in BLOCKS or self.tag(node) in self.data_tags) and is_read(self, node)

    def _texts_past_cuts(self, parent: RawNode, step: int) -> Iterator[RawNode]:
        is_due = False
        for child in self._whole.children(parent)[::step]:
            if child in self._cut:
                is_due = is_due or self._is_block(child)
                continue
            pending = [child]
            while is_due and pending:
                if self.tag(node := pending.pop()) == TEXT:
                    is_due = False
                    yield node
                elif self.is_element(node) and is_read(self, node):
                    pending += self.children(node)[::-step]

    def _remaining(self, nodes: Iterable[RawNode]) -> list[RawNode]:
        return [node for node in nodes if self._cut.isdisjoint([node, *self.ancestors(node)])]

    def _pieces(self, top: RawNode) -> Iterator[RawNode | tuple[RawNode, bool]]:
        """What is left below `top`: untouched nodes, and (element, opening) round each changed one."""
        pending = list(reversed(self.children(top)))
        while pending:
            piece = pending.pop()
            if type(piece) is not tuple and piece in self._changed:
                pending += [(piece, False), *reversed(self.children(piece)), (piece, True)]
            else:
                yield piece

    def select(self, query: str, scope: RawNode) -> list[RawNode]:
        return self._remaining(self._whole.select(query, scope))

    def having(self, attribute: str, tag: str = "*") -> list[RawNode]:
        return self._remaining(self._whole.having(attribute, tag))

    def descendants(self) -> Iterable[RawNode]:
        return self._remaining(self._whole.descendants())

    def children(self, node: RawNode) -> Sequence[RawNode]:
        children = self._whole.children(node)
        return [child for child in children if child not in self._cut] if node in self._changed else children

    def raw_text(self, node: RawNode) -> str:
        if node not in self._changed:
            after, before = self._edges
            return " " * (node in after) + self._whole.raw_text(node) + " " * (node in before)
        nodes = (piece for piece in self._pieces(node) if type(piece) is not tuple)
        return "".join(self._whole.raw_text(each) for each in nodes if self.is_element(each) or self.tag(each) == TEXT)

    def html(self, node: RawNode) -> str:
        if node not in self._changed:
            return self._whole.html(node)
        return self._tag_html(node, True) + self.inner_html(node) + self._tag_html(node, False)

    def inner_html(self, node: RawNode) -> str:
        if node not in self._changed:
            return self._whole.inner_html(node)
        pieces = self._pieces(node)
        return "".join(self._tag_html(*piece) if type(piece) is tuple else self._whole.html(piece) for piece in pieces)

    def _tag_html(self, element: RawNode, opening: bool) -> str:
        return start_tag(self, element) if opening else f"</{self.tag(element)}>"

    def tag(self, node: RawNode) -> str:
        return self._whole.tag(node)

    def parent(self, node: RawNode) -> RawNode | None:
        return self._whole.parent(node)

    def attribute(self, node: RawNode, name: str) -> str | None:
        return self._whole.attribute(node, name)

    def attributes(self, node: RawNode) -> dict[str, str]:
        return self._whole.attributes(node)

    def is_valueless(self, node: RawNode, name: str) -> bool:
        return self._whole.is_valueless(node, name)

    def line(self, node: RawNode) -> int | None:
        return self._whole.line(node)

    def inner_bases(self, node: RawNode) -> Sequence[str]:
        return self._whole.inner_bases(node)

    def base_href(self) -> str | None:
        return self._whole.base_href()

    def encoding(self) -> str | None:
        return self._whole.encoding()


class JoinedTree(PrunedTree):
    """A view in which one element holds other nodes in place of its children."""

    def __init__(self, whole: Tree, element: RawNode, children: Sequence[RawNode]) -> None:
        super().__init__(whole, ())
        self._element, self._children = element, children
        self._changed.add(element)

    def children(self, node: RawNode) -> Sequence[RawNode]:
        return self._children if node == self._element else super().children(node)
