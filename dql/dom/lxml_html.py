"""The tree that a Scrapy spider sees. parsel itself builds it, so that the two cannot differ."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from lxml import etree
from parsel import Selector

from dql.dom import lxml_lines
from dql.dom.encoding import Labels, decode
from dql.dom.lxml import LxmlTree, TextNode
from dql.dom.tree import RawNode
from dql.util.text import ascii_lower


class LxmlHtmlTree(LxmlTree):
    dialect = "lxml"
    syntax = "html"

    def __init__(self, markup: bytes | str, labels: Labels = Labels()) -> None:  # noqa: B008
        self._markup, self._encoding, self._doubt = decode(markup, labels)
        super().__init__(Selector(text=self._markup, type="html").root)

    def attribute(self, node: RawNode, name: str) -> str | None:
        return super().attribute(node, ascii_lower(name))

    def html(self, node: RawNode) -> str:
        if type(node) is TextNode and self.tag(self.parent(node)) in ("script", "style"):
            return node.data
        return super().html(node)

    def line(self, node: RawNode) -> int | None:
        return self._lines.get(node)

    @cached_property
    def _lines(self) -> dict[RawNode, int]:
        return lxml_lines.source_lines(self, LxmlHtmlTree(lxml_lines.marked(self._markup)))

    def source(self) -> str:
        return self._markup

    def encoding(self) -> str | None:
        return self._encoding

    def base_href(self) -> str | None:
        base = self.select_first("descendant::base[@href]", self.document)
        return None if base is None else self.attribute(base, "href")

    def diagnostics(self) -> Iterator[str]:
        if self._doubt:
            yield self._doubt
        if self.root.getroottree().parser.error_log.filter_types([etree.ErrorTypes.ERR_RESOURCE_LIMIT]):
            yield "lxml stopped reading where the page is nested too deep or too large, as it does for a spider"
        # libxml2 puts what follows </html> in further root elements, which parsel's css() never searches.
        if any(len(extra) or self.raw_text(extra).strip() for extra in self.root.itersiblings(etree.Element)):
            yield "lxml leaves out what follows </html>, as it does for a spider"
