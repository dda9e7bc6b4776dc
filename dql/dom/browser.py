"""The tree that a browser builds, from turbohtml."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat
from operator import attrgetter

from turbohtml import Comment, Document, Element, Namespace, SourceLocation, Text

from dql.dom.browser_parsing import parse_page
from dql.dom.encoding import Labels, decode, is_declared
from dql.dom.tree import COMMENT, DOCUMENT, OTHER, TEXT, Label, RawNode, Tree

_KINDS = {Text: TEXT, Comment: COMMENT, Document: DOCUMENT}
_NAMESPACES = {Namespace.HTML: "html", Namespace.SVG: "svg", Namespace.MATHML: "math"}


class BrowserTree(Tree):
    dialect = "browser"
    has_own_xpath = True
    text_type, element_type = Text, Element
    each_child = staticmethod(iter)  # type: ignore[assignment]

    def __init__(self, markup: bytes | str, labels: Labels = Labels(), remark: str | None = None) -> None:  # noqa: B008
        self._markup, self._labels = markup, labels
        self._text, self._encoding, doubt = decode(markup, labels)
        self._remark = remark or doubt
        self.document = self._parse(spans=False)
        self.root = self.document.root
        # In a browser a template's content is outside the tree; turbohtml would match and read it.
        self._has_templates = False
        for template in self.document.select("template"):
            if template.namespace is Namespace.HTML:
                template.clear()
                self._has_templates = True

    def _parse(self, spans: bool) -> Document:
        return parse_page(self._text, spans)

    @cached_property
    def _as_written(self) -> dict[RawNode, RawNode]:
        """Each node's twin in a second parse, which has source spans and keeps template content."""
        twins: dict[RawNode, RawNode] = {self.document: self._parse(spans=True)}
        for node in (self.document, *self.document.descendants):
            if len(node):
                twins.update(zip(node.children, twins[node].children, strict=True))
        return twins

    def select(self, query: str, scope: RawNode) -> list[RawNode]:
        found: list[RawNode] = scope.select(query)
        return found

    def select_first(self, query: str, scope: RawNode) -> RawNode | None:
        return scope.select_one(query)

    def tag(self, node: RawNode) -> str:
        return node.tag if type(node) is Element else _KINDS.get(type(node), OTHER)

    def is_element(self, node: RawNode) -> bool:
        return type(node) is Element

    def namespace(self, node: RawNode) -> str | None:
        return _NAMESPACES[node.namespace] if type(node) is Element else None

    def parent(self, node: RawNode) -> RawNode | None:
        return node.parent

    def children(self, node: RawNode) -> Sequence[RawNode]:
        children: Sequence[RawNode] = node.children
        return children

    def descendants(self) -> Iterable[RawNode]:
        nodes: Iterable[RawNode] = self.document.descendants
        return nodes

    def having(self, attribute: str, tag: str = "*") -> list[RawNode]:
        return self.select(f"{tag}[{attribute}]", self.document)

    def attribute(self, node: RawNode, name: str) -> str | None:
        return node.attr(name) if type(node) is Element else None

    def attributes(self, node: RawNode) -> dict[str, str]:
        return {name: node.attr(name) or "" for name in node.attrs} if type(node) is Element else {}

    def raw_text(self, node: RawNode) -> str:
        text: str = node.data if type(node) is Comment else node.text
        return text

    def html(self, node: RawNode) -> str:
        html: str = self._with_templates(node).html
        return html

    def inner_html(self, node: RawNode) -> str:
        html: str = self._with_templates(node).inner_html
        return html

    def start_tag(self, element: RawNode) -> str:
        """turbohtml writes it faster, and stops after its first chunk. It escapes any > in a value, and also CR."""
        tag, end, _ = next(element.serialize_iter()).partition(">")
        return f"{tag}>" if end and "&#" not in tag else super().start_tag(element)

    def _with_templates(self, node: RawNode) -> RawNode:
        if self._has_templates and type(node) is Element and next(node.iter_elements("template", True), None):
            return self._as_written[node]
        return node

    def line(self, node: RawNode) -> int | None:
        if type(node) is Element:
            return node.source_line
        return self._loose_lines.get(node) if type(node) in (Text, Comment) else None

    @cached_property
    def _loose_lines(self) -> dict[RawNode, int]:
        """The parser gives lines to tags only, so count on from the tag before each text or comment."""
        lines: dict[RawNode, int] = {}
        line = 1
        pending: list[RawNode] = list(reversed(self.document.children))
        while pending:
            node = pending.pop()
            if isinstance(node, int):
                line = node
            elif type(node) is Element:
                if spans := self._as_written[node].source_location:
                    line = spans.start_tag.end_line
                    pending += [spans.end_tag.end_line] if spans.end_tag else []
                pending += reversed(node.children)
            elif type(node) in (Text, Comment):
                data = node.data
                indent = len(data) - len(data.lstrip()) if type(node) is Text else 0
                lines[node] = line + data.count("\n", 0, indent)
                line += data.count("\n")
        return lines

    def base_href(self) -> str | None:
        bases = self.document.select("base[href]")
        return next((base.attr("href") for base in bases if base.namespace is Namespace.HTML), None)

    def elements(self) -> Sequence[RawNode]:
        return self.select("*", self.document)

    def parents(self, nodes: Sequence[RawNode]) -> Iterable[RawNode]:
        return map(attrgetter("parent"), nodes)

    def labels(self, elements: Sequence[RawNode]) -> Iterable[Label]:
        tags, attributes = map(attrgetter("tag"), elements), map(attrgetter("attrs"), elements)
        return zip(tags, map(Element.attr, elements, repeat("class")), map(tuple, attributes), strict=True)

    def is_quirks(self) -> bool:
        """The parser tells only by how it matches."""
        self.root.append(probe := Element("i", {"class": "Q"}))
        try:
            return probe.matches(".q")
        finally:
            probe.extract()

    def column(self, node: RawNode) -> int:
        return node.source_col or 0

    def source(self) -> str:
        return self._text

    def encoding(self) -> str | None:
        return "cp1252" if self._is_undeclared_ascii else self._encoding

    @cached_property
    def _is_undeclared_ascii(self) -> bool:
        """Its text reads alike in any encoding, but its links' queries take the browser's default."""
        return isinstance(self._markup, bytes) and self._text.isascii() and not is_declared(self._markup, self._labels)

    def diagnostics(self) -> Iterable[str]:
        return [self._remark] if self._remark else ()

    def _spans(self, node: RawNode) -> SourceLocation | None:
        spans: SourceLocation | None = self._as_written[node].source_location
        return spans

    def is_valueless(self, node: RawNode, name: str) -> bool:
        spans = self._spans(node) if self.attribute(node, name) == "" else None
        span = spans and spans.attrs.get(name.lower())
        return bool(span and span.end_offset - span.start_offset == len(name))
