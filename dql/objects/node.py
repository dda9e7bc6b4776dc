"""The nodes of a parsed page, for Python code."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, overload

from dql.dom import describe
from dql.dom.page import Page
from dql.dom.text import own_text
from dql.dom.tree import RawNode, start_tag
from dql.language.errors import Error
from dql.objects.compiled import matcher_for, reader_for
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
        return f"Node({clipped(start_tag(self._page.tree, self._raw))}, line {self.line})"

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
        matcher = matcher_for(selector, self._page.tree.dialect, relative=True)

        def find() -> Iterator[Node]:
            found = matcher.all(self._page, self._scope)
            yield from (Node(self._page, raw) for raw in (reversed(found) if reverse else found))

        return Nodes(find())

    def first(self, selector: str) -> Node | None:
        found = matcher_for(selector, self._page.tree.dialect, relative=True).first(self._page, self._scope)
        return None if found is None else Node(self._page, found)

    def matches(self, selector: str) -> bool:
        """Whether the selector, run on the whole page, finds this node."""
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


class Nodes:
    """Nodes are found only as they are asked for, and kept, so the series can be read again."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self._unread = iter(nodes)
        self._read: list[Node] = []

    def __iter__(self) -> Iterator[Node]:
        place = 0
        while self._reaches(place):
            yield self._read[place]
            place += 1

    def __len__(self) -> int:
        self._read += self._unread
        return len(self._read)

    def __bool__(self) -> bool:
        return self._reaches(0)

    @overload
    def __getitem__(self, index: int) -> Node: ...
    @overload
    def __getitem__(self, index: slice) -> list[Node]: ...
    def __getitem__(self, index: int | slice) -> Node | list[Node]:
        if isinstance(index, slice) or index < 0 or not self._reaches(index):
            len(self)
        return self._read[index]

    def __repr__(self) -> str:
        return f"Nodes({', '.join(map(repr, islice(self, 5)))}{', …' * self._reaches(5)})"

    def first(self) -> Node | None:
        return self[0] if self else None

    def last(self) -> Node | None:
        return self[-1] if self else None

    def filter(self, test: Callable[[Node], object] | str) -> Nodes:
        """Those for which a function is true, or that match a selector."""
        return Nodes(node for node in self if (node.matches(test) if isinstance(test, str) else test(node)))

    def after(self, landmark: Node) -> Nodes:
        """Those wholly after it: neither its ancestors nor its descendants."""
        return self.filter(lambda node: node.position(landmark) == "after")

    def before(self, landmark: Node) -> Nodes:
        return self.filter(lambda node: node.position(landmark) == "before")

    def inside(self, landmark: Node) -> Nodes:
        return self.filter(lambda node: node.position(landmark) == "descendant")

    def _reaches(self, place: int) -> bool:
        self._read += islice(self._unread, max(0, place + 1 - len(self._read)))
        return place < len(self._read)
