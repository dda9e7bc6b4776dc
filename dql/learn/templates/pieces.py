"""A page cut down to what aligning needs: its content, and the names that look meant."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from dql.dom.page import Page
from dql.dom.text import UNREAD, collapse
from dql.dom.tree import TEXT, RawNode
from dql.learn.features.labels import OPENING_LABEL, icon_of, is_label
from dql.learn.features.names import marks_of
from dql.learn.features.wording import GRADES, words_in
from dql.values.pairs.marks import COLONS

RUN = "#run"  # The tag of a piece that stands for some siblings. Its node is the first of them.
_DEEPEST = 80  # Below this an element is read as one text, which bounds the recursion.
_VALUE_ATTRIBUTES = frozenset(["href", "src", "content", "datetime", "value", "title"])
_LABEL_TAGS = frozenset("th dt b strong label legend caption h2 h3 h4 h5 h6".split())


@dataclass(eq=False, slots=True)
class Piece:
    """An element or a text node."""

    page: Page
    node: RawNode
    tag: str
    marks: tuple[str, ...] = ()  # Such as #main, .price and [itemprop="name"].
    values: dict[str, str] = field(default_factory=dict)  # The attributes that can hold an argument.
    children: list[Piece] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # Every text node's, in order.
    content: int = 0  # Equal for pieces that say the same.
    _shape: frozenset[str] | None = None

    @property
    def text(self) -> str:
        return self.page.text(self.node)

    @property
    def lead(self) -> str:
        return self.texts[0] if self.texts else ""

    @property
    def step(self) -> str:
        return self.tag + "".join(self.marks)

    @property
    def shape(self) -> frozenset[str]:
        if self._shape is None:
            self._shape = frozenset([self.step]).union(*[child.shape for child in self.children])
        return self._shape

    @property
    def inside(self) -> frozenset[str]:
        return self.shape - {self.step}

    @property
    def icon(self) -> str:
        opens_blank = len(self.children) == 2 and len(self.texts) == 1 and not self.children[0].texts
        return icon_of(self.page, self.node) if opens_blank else ""

    @property
    def opening(self) -> str:
        """The label in a text node that holds its value too, as `Writer: Ann Lee` does."""
        found = OPENING_LABEL.match(self.lead) if self.tag == TEXT else None
        return found[0] if found and found[0] != self.lead else ""

    @property
    def could_be_label(self) -> bool:
        """Whether its first text is short and stands where a label does."""
        stands_out = len(self.texts) > 1 or self.tag in _LABEL_TAGS or self.lead.endswith(tuple(COLONS))
        return stands_out and is_label(self.lead) and any(map(str.isalpha, self.lead))

    def walk(self) -> Iterator[Piece]:
        pending = [self]
        while pending:
            yield (piece := pending.pop())
            pending += reversed(piece.children)


def cut(page: Page, node: RawNode, tag: str, depth: int = 0) -> Piece:
    tree = page.tree
    attributes = tree.attributes(node)
    marks, values = marks_of(attributes), {}
    if attributes and tag != "link" and attributes.get("type", "").lower() != "hidden":
        values = {name: value for name, value in attributes.items() if name in _VALUE_ATTRIBUTES or name[:5] == "data-"}
    children: list[Piece] = []
    texts = [page.text(node)] if depth == _DEEPEST and page.text(node) else []
    for child in tree.children(node) if depth < _DEEPEST and tag != "svg" else ():
        if (inner_tag := tree.tag(child)) == TEXT:
            if not (raw := tree.raw_text(child)).isspace() and (text := collapse(raw)):
                children.append(Piece(page, child, TEXT, (), {}, [], [text], hash(text)))
                texts.append(text)
        elif inner_tag[0] != "#" and inner_tag not in UNREAD:
            inner = cut(page, child, inner_tag, depth + 1)
            # An empty element with a name may be a hole that this page leaves blank.
            if inner.children or inner.texts or inner.values or inner.marks or inner_tag in ("td", "dd"):
                children.append(inner)
                texts += inner.texts
    if marks and not texts and any(not GRADES.isdisjoint(words_in(mark)) for mark in marks):
        # Stars that a style sheet draws.
        values |= {name: attributes[name] for name in ("class", "aria-label") if name in attributes}
    content = hash((*texts[:1], *values.items(), *[child.content for child in children]))
    return Piece(page, node, tag, marks, values, children, texts, content)
