"""A page's tree, made harmless for showing.

It is a list of nodes rather than markup, because a browser that parsed markup might build another tree.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from dql.dom.describe import css_path, label
from dql.dom.page import Page
from dql.dom.tree import TEXT, RawNode
from dql.language.errors import Error
from dql.objects.node import Node
from dql.scan.runner import Runner

# Only what is listed is kept, and none of it loads, runs or leads anywhere.
_HTML = {
    *"""html head body style a abbr address article aside b bdi bdo big blockquote br button caption center cite code
    col colgroup dd del details dfn dialog div dl dt em fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6
    header hgroup hr i img input ins kbd label legend li main mark menu meter nav nobr noscript ol optgroup option
    output p picture pre progress q rp rt ruby s samp search section select small span strike strong sub summary sup
    table tbody td textarea tfoot th thead time tr tt u ul var wbr""".split()
}
_SVG = {*"svg g path rect circle ellipse line polyline polygon text tspan style".split()}
_FRAMES = {*"iframe frame embed object applet video audio canvas".split()}
_UNSEEN = {*"script link meta base title template noembed noframes param source track area datalist".split()}
_ATTRIBUTE = re.compile(
    r"""class|id|style|title|lang|dir|role|hidden|open|alt|width|height|colspan|rowspan|span|start|align|valign|nowrap
    |bgcolor|color|face|size|border|cellpadding|cellspacing|type|value|placeholder|checked|selected|rows|cols|media
    |viewBox|d|points|transform|fill|stroke|stroke-width|[cr]?[xy][12]?|r|(aria|data)-(?!dql)[a-z0-9-]+""",
    re.VERBOSE,
)
_DEEPEST = 400  # Browsers crash on trees much deeper than their own parsers build.


class Shown(NamedTuple):
    """`tag` is "#text", a harmless tag ("svg:path" for SVG), or a stand-in: dql-frame or dql-unseen."""

    number: int
    parent: int  # 0 is the document.
    tag: str
    content: str | dict[str, str]  # The text, or the attributes.


class SanitizedPage:
    """Nodes keep their numbers in DQL's own tree. Style sheets stay, so show it where they can fetch nothing."""

    def __init__(self, page: Page, runner: Runner) -> None:
        self.page = page
        self._runner = runner
        self.is_quirks = page.tree.is_quirks()

    def __iter__(self) -> Iterator[Shown]:
        tree, order = self.page.tree, self.page.order
        holders = {0: (0, 0)}  # For each element, where its children go, and at what depth.
        for number, node in enumerate(order.nodes):
            if not number or order.parent[number] not in holders:
                continue
            parent, depth = holders[order.parent[number]]
            if tree.tag(node) == TEXT:
                yield Shown(number, parent, TEXT, tree.raw_text(node))
            elif tree.is_element(node):
                tag = self._harmless_tag(node)
                yield Shown(number, parent, tag, self._harmless_attributes(node, tag))
                if tag not in ("dql-frame", "dql-unseen"):
                    holders[number] = (number, depth + 1) if depth < _DEEPEST else (parent, depth)

    def node(self, number: int) -> Node:
        if not 0 < number < len(nodes := self.page.order.nodes):
            raise Error(f"{self.page.document.name} has no node {number}")
        return Node(self.page, nodes[number])

    def number(self, path: str) -> int | None:
        """Of the node with this ::path."""
        return self._numbers.get(path)

    def lineage(self, number: int) -> list[tuple[int, str]]:
        """The number and a short name of each element from the root down to this node."""
        tree, node = self.page.tree, self.node(number)._raw
        return [(self.page.order.number[each], label(tree, each)) for each in [node, *tree.ancestors(node)][::-1]]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        page, tree = self.page, self.page.tree
        return {
            css_path(page, node): number
            for number, node in enumerate(page.order.nodes)
            if tree.is_element(node) or (tree.tag(node) == TEXT and page.text(node))
        }

    def _harmless_tag(self, node: RawNode) -> str:
        tree = self.page.tree
        tag = tree.tag(node)
        if tree.dialect == "xml":  # Its names mean nothing to a browser.
            return "div"
        if tag in _UNSEEN:
            return "dql-unseen"
        if tree.namespace(node) == "svg":
            return f"svg:{tag}" if tag in _SVG else "svg:g" if tag == "a" else "svg:defs"
        return tag if tag in _HTML else "dql-frame" if tag in _FRAMES else "span"

    def _harmless_attributes(self, node: RawNode, tag: str) -> dict[str, str]:
        written = self.page.tree.attributes(node)
        kept = {name: value for name, value in written.items() if _ATTRIBUTE.fullmatch(name)}
        if tag == "a" and "href" in written:
            kept["data-dql-link"] = ""
        if tag == "img" and written.get("src", "").startswith("data:image/"):
            kept["src"] = written["src"]
        return kept
