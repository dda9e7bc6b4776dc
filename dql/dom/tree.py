"""What DQL needs from a parser's tree. Nodes are the parser's own objects, hashable and opaque."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

RawNode = Any
Label = tuple[str, str | None, tuple[str, ...]]  # An element's tag, class attribute and attribute names.

# What `tag` gives for nodes that are no elements. No element's name can start with #.
TEXT = "#text"
COMMENT = "#comment"
DOCUMENT = "#document"
OTHER = "#other"

_ESCAPES = str.maketrans({"&": "&amp;", '"': "&quot;", "<": "&lt;", ">": "&gt;", "\xa0": "&nbsp;"})


class Tree(ABC):
    dialect: str  # Which rules its selectors follow.
    document: RawNode
    root: RawNode
    has_own_xpath = False  # Whether turbohtml can run XPath on it: the parser built it, and no view hides a node.
    # Walks save a call on nodes of these types: they read the one's `data` and the other's `tag` themselves.
    text_type: Any = None
    element_type: Any = None
    data_tags: frozenset[str] = frozenset()  # Names that HTML has no rules for here. Their text stands apart.

    @abstractmethod
    def select(self, query: str, scope: RawNode) -> list[RawNode]:
        """Run a query that this tree's dialect wrote."""

    def select_first(self, query: str, scope: RawNode) -> RawNode | None:
        return next(iter(self.select(query, scope)), None)

    @abstractmethod
    def tag(self, node: RawNode) -> str: ...

    @abstractmethod
    def parent(self, node: RawNode) -> RawNode | None:
        """The root's parent is the document."""

    @abstractmethod
    def children(self, node: RawNode) -> Sequence[RawNode]:
        """Of every kind: text and comments too."""

    @abstractmethod
    def descendants(self) -> Iterable[RawNode]:
        """Every node below the document, in tree order."""

    @abstractmethod
    def having(self, attribute: str, tag: str = "*") -> list[RawNode]:
        """The elements that have an attribute with this plain, lower-case name. A tag makes it quicker."""

    @abstractmethod
    def attribute(self, node: RawNode, name: str) -> str | None: ...

    @abstractmethod
    def attributes(self, node: RawNode) -> dict[str, str]: ...

    @abstractmethod
    def raw_text(self, node: RawNode) -> str:
        """The DOM's textContent."""

    @abstractmethod
    def html(self, node: RawNode) -> str: ...

    @abstractmethod
    def inner_html(self, node: RawNode) -> str: ...

    @abstractmethod
    def line(self, node: RawNode) -> int | None:
        """None for an element that the parser implied."""

    @abstractmethod
    def base_href(self) -> str | None: ...

    def each_child(self, node: RawNode) -> Iterator[RawNode]:
        return iter(self.children(node))

    def elements(self) -> Sequence[RawNode]:
        return list(filter(self.is_element, self.descendants()))

    def parents(self, nodes: Sequence[RawNode]) -> Iterable[RawNode]:
        return map(self.parent, nodes)

    def labels(self, elements: Sequence[RawNode]) -> Iterable[Label]:
        attributes = map(self.attributes, elements)
        return [
            (self.tag(each), found.get("class"), tuple(found)) for each, found in zip(elements, attributes, strict=True)
        ]

    def is_quirks(self) -> bool:
        """Whether ids and classes match in any case."""
        return False

    def inner_bases(self, node: RawNode) -> Sequence[str]:
        """The base addresses that hold for this node alone, such as xml:base, outermost first."""
        return ()

    def namespace(self, node: RawNode) -> str | None:
        """html, svg or math; None for any other node, and where the parser cannot tell."""
        return None

    def column(self, node: RawNode) -> int:
        """Where on its line the node starts, from 0, if the parser can tell."""
        return 0

    def source(self) -> str:
        """The page's text, as it was decoded."""
        return self.html(self.root)

    def encoding(self) -> str | None:
        """The encoding that an HTML page was decoded from, as its parser names it."""
        return None

    def is_valueless(self, node: RawNode, name: str) -> bool:
        """Whether the attribute is written bare, as in `<input required>`. Not every parser can tell."""
        return False

    def diagnostics(self) -> Iterable[str]:
        """What the user should know about how this page was read. Pages that say the same share a note."""
        return ()

    def strays(self) -> Iterable[RawNode]:
        """Nodes beside the root that no search of the document finds, though XPath or a step sideways can."""
        return ()

    @cached_property
    def facts(self) -> dict[object, bool]:
        """Answers that no query can change, which last as long as a session keeps the tree."""
        return {}

    def is_element(self, node: RawNode) -> bool:
        return self.tag(node)[0] != "#"

    def start_tag(self, element: RawNode) -> str:
        written = (f' {name}="{value.translate(_ESCAPES)}"' for name, value in self.attributes(element).items())
        return f"<{self.tag(element)}{''.join(written)}>"

    def ancestors(self, node: RawNode) -> Iterable[RawNode]:
        """The elements above a node, nearest first."""
        while (node := self.parent(node)) is not None and node is not self.document:
            yield node


def start_tag(tree: Tree, node: RawNode) -> str:
    return tree.start_tag(node) if tree.is_element(node) else tree.tag(node)
