"""A page cut down to what aligning needs: its content, and the names that look meant."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from dql.dom.page import Page
from dql.dom.text import UNREAD, collapse
from dql.dom.tree import TEXT, RawNode
from dql.learn.features.labels import OPENING_LABEL
from dql.learn.features.names import marks_of

RUN = "#run"  # The tag of a piece that stands for some siblings. Its node is the first of them.
_DEEPEST = 80  # Below this an element is read as one text, which bounds the recursion.
_VALUE_ATTRIBUTES = frozenset(["href", "src", "content", "datetime", "value"])
_LABEL_TAGS = frozenset("th dt b strong label legend caption h2 h3 h4 h5 h6".split())
_LONGEST_LABEL = 40


@dataclass(eq=False)
class Piece:
    """An element or a text node."""

    page: Page
    node: RawNode
    tag: str
    marks: tuple[str, ...] = ()  # Such as #main, .price and [itemprop="name"].
    values: dict[str, str] = field(default_factory=dict)  # The attributes that can hold an argument.
    children: list[Piece] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # Every text node's, in order.
    is_heading_row: bool = False

    @property
    def text(self) -> str:
        return self.page.text(self.node)

    @property
    def lead(self) -> str:
        return self.texts[0] if self.texts else ""

    @cached_property
    def step(self) -> str:
        return self.tag + "".join(self.marks)

    @cached_property
    def shape(self) -> frozenset[str]:
        return frozenset([self.step]).union(*(child.shape for child in self.children))

    @property
    def inside(self) -> frozenset[str]:
        return self.shape - {self.step}

    @property
    def icon(self) -> str:
        """The last class of the picture that it opens with, which may stand for a label."""
        first = self.children[0] if len(self.children) == 2 and self.texts else None
        return first.marks[-1] if first and first.tag in ("svg", "i") and first.marks and not first.texts else ""

    @property
    def opening(self) -> str:
        """The label in a text node that holds its value too, as `Writer: Ann Lee` does."""
        found = OPENING_LABEL.match(self.lead) if self.tag == TEXT else None
        return found[0] if found and found[0] != self.lead else ""

    @cached_property
    def content(self) -> int:
        """Equal for pieces that say the same."""
        return hash((self.lead, *self.values.items(), *(child.content for child in self.children)))

    @property
    def could_be_label(self) -> bool:
        """Whether its first text is short and stands where a label does."""
        stands_out = len(self.texts) > 1 or self.tag in _LABEL_TAGS or self.lead.endswith((":", "："))
        return stands_out and len(self.lead) <= _LONGEST_LABEL and any(map(str.isalpha, self.lead))

    def walk(self) -> Iterator[Piece]:
        yield self
        for child in self.children:
            yield from child.walk()


def cut(page: Page, node: RawNode, depth: int = 0) -> Piece:
    tree = page.tree
    attributes = tree.attributes(node)
    piece = Piece(page, node, tree.tag(node), marks_of(attributes))
    if piece.tag != "link" and attributes.get("type", "").lower() != "hidden":
        piece.values = {
            name: value for name, value in attributes.items() if name in _VALUE_ATTRIBUTES or name.startswith("data-")
        }
    if depth == _DEEPEST:
        piece.texts = [piece.text] if piece.text else []
        return piece
    for child in tree.children(node):
        tag = tree.tag(child)
        if tag == TEXT and (text := collapse(tree.raw_text(child))):
            piece.children.append(Piece(page, child, TEXT, texts=[text]))
        elif tag[0] != "#" and tag not in UNREAD:
            inner = cut(page, child, depth + 1)
            # An empty element with a name may be a hole that this page leaves blank.
            if inner.children or inner.texts or inner.values or inner.marks or tag in ("td", "dd"):
                piece.children.append(inner)
    piece.texts += [text for child in piece.children for text in child.texts]
    return piece
