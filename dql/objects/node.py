"""A node of a parsed page, for Python code."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from dql.dom import describe
from dql.dom.page import Page
from dql.dom.text import own_text
from dql.dom.tree import RawNode
from dql.language.errors import Error
from dql.objects.sequence import Nodes
from dql.util.text import clipped
from dql.values.markdown import markdown
from dql.values.plain import plain_text


class Node:
    """An element, or a text node or comment, whose `tag` is then "#text" or "#comment"."""

    __slots__ = ("_page", "_raw")

    def __init__(self, page: Page, raw: RawNode) -> None:
        self._page = page
        self._raw = raw

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and other._page.whole is self._page.whole and other._raw == self._raw

    def __hash__(self) -> int:
        return hash(self._raw)

    def __repr__(self) -> str:
        return f"Node({clipped(describe.start_tag(self._page.tree, self._raw))}, line {self.line})"

    # ---- What it holds

    @property
    def tag(self) -> str:
        return self._page.tree.tag(self._raw)

    @property
    def attrs(self) -> dict[str, str]:
        return self._page.tree.attributes(self._raw)

    @property
    def text(self) -> str:
        return self._page.text(self._raw)

    @property
    def own_text(self) -> str:
        return own_text(self._page.tree, self._raw)

    @property
    def raw_text(self) -> str:
        return self._page.tree.raw_text(self._raw)

    @property
    def plain(self) -> str:
        return plain_text(self._page, self._raw)

    @property
    def markdown(self) -> str:
        return markdown(self._page, self._raw)

    @property
    def html(self) -> str:
        return self._page.tree.html(self._raw)

    @property
    def inner_html(self) -> str:
        return self._page.tree.inner_html(self._raw)

    def value(self, expression: str) -> Any:
        """Any page value, as a query writes it: "@href", "{.price}::number", "ALL {li}"."""
        from dql.objects.compiled import reader_for

        return reader_for(expression, self._page.tree.dialect).read(self._page, self._scope)

    # ---- Where it is

    @property
    def doc(self) -> str:
        return self._page.document.name

    @property
    def line(self) -> int | None:
        return self._page.tree.line(self._raw)

    @property
    def depth(self) -> int:
        return describe.depth(self._page, self._raw)

    @property
    def path(self) -> str:
        return describe.css_path(self._page.whole, self._raw)

    def position(self, other: Node) -> str:
        """What this node is to the other: "before", "after", "ancestor", "descendant" or "equal"."""
        if not isinstance(other, Node):
            raise Error(f"a position is relative to a node, not {other!r}", None, "first() gives None for no match")
        if other._page.whole is not self._page.whole:
            raise Error("these nodes are in different pages")
        return self._page.whole.order.position(self._raw, other._raw)

    # ---- Other nodes

    @property
    def parent(self) -> Node | None:
        return next(iter(self.ancestors()), None)

    @property
    def children(self) -> list[Node]:
        """Its child elements."""
        return [child for child in self.child_nodes if child.tag[0] != "#"]

    @property
    def child_nodes(self) -> list[Node]:
        """Text and comments too."""
        return [Node(self._page, child) for child in self._page.tree.children(self._raw)]

    def ancestors(self) -> Nodes:
        """Nearest first."""
        return Nodes(Node(self._page, raw) for raw in self._page.tree.ancestors(self._raw))

    def descendants(self, *, reverse: bool = False, children_first: bool = False, all_kinds: bool = False) -> Nodes:
        """The elements below. `reverse` takes siblings last first; `all_kinds` adds text and comments."""
        tree = self._page.tree

        def walk() -> Iterator[Node]:
            pending = [(self._raw, False)]
            while pending:
                raw, entered = pending.pop()
                if entered == children_first and raw is not self._raw:
                    yield Node(self._page, raw)
                if not entered:
                    children = [child for child in tree.children(raw) if all_kinds or tree.is_element(child)]
                    pending += [(raw, True), *((child, False) for child in (children if reverse else children[::-1]))]

        return Nodes(walk())

    def select(self, selector: str, *, reverse: bool = False) -> Nodes:
        """The matches inside this node, as `ALL {selector}` finds them. `reverse` gives the last first."""
        from dql.objects.compiled import matcher_for

        matcher = matcher_for(selector, self._page.tree.dialect, relative=True)

        def find() -> Iterator[Node]:
            found = matcher.all(self._page, self._scope)
            yield from (Node(self._page, raw) for raw in (reversed(found) if reverse else found))

        return Nodes(find())

    def first(self, selector: str) -> Node | None:
        from dql.objects.compiled import matcher_for

        found = matcher_for(selector, self._page.tree.dialect, relative=True).first(self._page, self._scope)
        return None if found is None else Node(self._page, found)

    def matches(self, selector: str) -> bool:
        """Whether the selector, run on the whole page, finds this node."""
        from dql.objects.compiled import matcher_for

        page = self._page.whole
        return self._raw in matcher_for(selector, page.tree.dialect, relative=False).members(page)

    def closest(self, selector: str) -> Node | None:
        """The nearest ancestor that matches."""
        return self.ancestors().filter(selector).first()

    @property
    def _scope(self) -> RawNode:
        """The root stands for the document, as it does in a query with no WHERE."""
        tree = self._page.tree
        return tree.document if self._raw is tree.root else self._raw
