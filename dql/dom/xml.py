"""The tree of an XML document, with names as they are written."""

from __future__ import annotations

from functools import cached_property

from lxml import etree

from dql.dom.encoding import for_xml_parser
from dql.dom.lxml import LxmlTree, TextNode, compiled
from dql.dom.tree import RawNode, start_tag
from dql.dom.xml_lines import Place, source_places
from dql.dom.xml_parsing import parse_xml

_XML = "{http://www.w3.org/XML/1998/namespace}"
_WEB_NAMESPACES = {
    "{http://www.w3.org/1999/xhtml": "html",
    "{http://www.w3.org/2000/svg": "svg",
    "{http://www.w3.org/1998/Math/MathML": "math",
}
_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())


class XmlTree(LxmlTree):
    dialect = "xml"
    syntax = "xml"

    def __init__(self, markup: bytes, encoding: str | None = None, remark: str | None = None) -> None:
        self._remark = remark
        self._markup, encoding = for_xml_parser(markup, encoding)
        super().__init__(parse_xml(self._markup, encoding))
        self._encoding = encoding or self.root.getroottree().docinfo.encoding
        self._web_elements: dict[RawNode, str] = {}
        self.data_tags = self._drop_default_namespaces()

    def _drop_default_namespaces(self) -> frozenset[str]:
        """So that XPath finds `entry` by that name. Gives the names of the elements that are not the web's."""
        implied = "html" if self.root.tag == "html" else None
        data_tags = set()
        for element in self.root.iter(etree.Element):
            uri, _, name = element.tag.rpartition("}")
            if uri and not element.prefix:
                element.tag = name
            if web := _WEB_NAMESPACES.get(uri) if uri else implied:
                self._web_elements[element] = web
            if element.prefix or not web:
                data_tags.add(self.tag(element))
        etree.cleanup_namespaces(self.root)
        return frozenset(data_tags)

    def tag(self, node: RawNode) -> str:
        tag = super().tag(node)
        return f"{node.prefix}:{tag.rpartition('}')[2]}" if tag[0] == "{" else tag

    def namespace(self, node: RawNode) -> str | None:
        return self._web_elements.get(node)

    def attributes(self, node: RawNode) -> dict[str, str]:
        return {
            compiled("name(@*[$n])")(node, n=n) if name[0] == "{" else name: value
            for n, (name, value) in enumerate(super().attributes(node).items(), 1)
        }

    def html(self, node: RawNode) -> str:
        """lxml's own would declare namespaces on every piece, and write <div/>, which HTML leaves open."""
        if not self.is_element(node):
            return super().html(node)
        pieces = []
        pending = [node]
        while pending:
            node = pending.pop()
            if type(node) is str:
                pieces.append(node)
            elif not self.is_element(node):
                pieces.append(super().html(node))
            else:
                tag, children, web = self.tag(node), self.children(node), self.namespace(node)
                if children or (web and tag not in _VOID):
                    pending += [f"</{tag}>", *reversed(children), start_tag(self, node)]
                else:
                    pieces.append(start_tag(self, node) if web else start_tag(self, node)[:-1] + "/>")
        return "".join(pieces).replace("&nbsp;", "&#160;") if self.data_tags else "".join(pieces)

    def line(self, node: RawNode) -> int | None:
        return self._places[node][0] if node in self._places else None

    def column(self, node: RawNode) -> int:
        return self._places[node][1] if node in self._places else 0

    @cached_property
    def _places(self) -> dict[RawNode, Place]:
        return source_places(self.root, self.source().replace("\r\n", "\n").replace("\r", "\n"))

    def source(self) -> str:
        try:
            return self._markup.decode(self._encoding, "replace")
        except LookupError:  # libxml2 knows a few encodings that Python does not.
            return etree.tostring(self.root.getroottree(), encoding="unicode")

    def diagnostics(self) -> list[str]:
        return [self._remark] if self._remark else []

    def base_href(self) -> str | None:
        bases = self.select("descendant::base[@href]", self.document)
        return next((self.attribute(base, "href") for base in bases if self.namespace(base) == "html"), None)

    def inner_bases(self, node: RawNode) -> list[str]:
        elements = [*([] if type(node) is TextNode else [node]), *self.ancestors(node)]
        return [base for element in reversed(elements) if (base := element.get(_XML + "base"))]
