"""Any page as lxml's nodes, so that one XPath implementation serves every engine."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from lxml import etree

from dql.dom.lxml import LxmlTree, TextNode
from dql.dom.page import Page
from dql.dom.strings import StringPage
from dql.dom.tree import COMMENT, TEXT, RawNode, Tree
from dql.util.text import ascii_lower

# lxml refuses to be given these, though a page can hold them. Private-use characters stand in.
_NOT_IN_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_IN_NAMES = re.compile("[\x00-\x20&<>/\"'{\ufffe\uffff]")
_STAND_INS = 0x100000
_HTML = etree.HTMLParser()


class Mirror:
    """The mirror of a tree that is lxml's already."""

    def __init__(self, syntax: str) -> None:
        self.syntax = syntax

    def twin(self, node: RawNode) -> RawNode:
        return node

    def original(self, twin: RawNode) -> RawNode:
        return twin

    def strays(self, tree: Tree) -> list[RawNode]:
        """What XPath reaches beside the root and the tree leaves out, such as the elements that follow </html>."""
        root = self.twin(tree.root)
        beside = (*root.itersiblings(preceding=True), *root.itersiblings())
        return [node for node in beside if node.tag is not etree.Comment]

    def restore(self, text: str) -> str:
        """Text read from the mirror, as the page has it."""
        return text


class _Copy(Mirror):
    """Names are in lower case, as a spider's selectors expect of SVG's too."""

    def __init__(self, tree: Tree, top: RawNode) -> None:
        super().__init__("html")
        self._tree = tree
        self._originals: dict[int, str] = {}
        root = _HTML.makeelement(self._name(tree.tag(top)), self._attributes(top))
        self._twins: dict[RawNode, RawNode] = {top: root}
        outside = list(tree.children(tree.document)) if top == tree.root else [top]
        place = outside.index(top)
        for nodes, attach in ((outside[:place], root.addprevious), (outside[:place:-1], root.addnext)):
            for node in nodes:
                if tree.tag(node) == COMMENT:
                    attach(self._comment(node))
        pending = [top]
        while pending:
            pending += self._copy_children(pending.pop())

    def twin(self, node: RawNode) -> RawNode:
        return self._twins.get(node)

    def original(self, twin: RawNode) -> RawNode:
        return self._nodes[twin]

    @cached_property
    def _nodes(self) -> dict[RawNode, RawNode]:
        """Texts that touch share a twin, which stands for the first."""
        return {twin: node for node, twin in reversed(self._twins.items())}

    def restore(self, text: str) -> str:
        return text.translate(self._originals) if self._originals else text

    def _copy_children(self, node: RawNode) -> Iterator[RawNode]:
        """Yields the elements among them."""
        tree, parent = self._tree, self._twins[node]
        gap = TextNode(parent, False)
        for child in tree.children(node):
            tag = tree.tag(child)
            if tag == TEXT:
                setattr(gap.owner, "tail" if gap.is_tail else "text", gap.data + self._text(tree.raw_text(child)))
                self._twins[child] = gap
            elif tag == COMMENT:
                parent.append(self._comment(child))
                gap = TextNode(self._twins[child], True)
            elif tree.is_element(child):
                self._twins[child] = etree.SubElement(parent, self._name(tag), self._attributes(child))
                gap = TextNode(self._twins[child], True)
                yield child

    def _comment(self, node: RawNode) -> RawNode:
        comment = self._twins[node] = etree.Comment("")
        comment.text = self._text(self._tree.raw_text(node))  # The constructor refuses `--`.
        return comment

    def _attributes(self, node: RawNode) -> dict[str, str]:
        return {self._name(name): self._text(value) for name, value in self._tree.attributes(node).items()}

    def _name(self, name: str) -> str:
        return _NOT_IN_NAMES.sub(self._stand_in, ascii_lower(name))

    def _text(self, text: str) -> str:
        return _NOT_IN_TEXT.sub(self._stand_in, text)

    def _stand_in(self, refused: re.Match[str]) -> str:
        code = _STAND_INS + ord(refused[0]) % 0x1000
        self._originals[code] = refused[0]
        return chr(code)


def mirror_of(page: Page) -> Mirror:
    page = page.plain if isinstance(page, StringPage) else page
    tree = page.tree
    return page.remember(Mirror, lambda: Mirror(tree.syntax) if isinstance(tree, LxmlTree) else _Copy(tree, tree.root))


def partial_mirror(page: Page, element: RawNode) -> Mirror:
    """A copy that has at least this element and what it holds. The last is kept, as matches often nest."""
    last: list[Mirror] = page.remember(partial_mirror, list)
    if not last or last[0].twin(element) is None:
        last[:] = [_Copy(page.tree, element)]
    return last[0]
