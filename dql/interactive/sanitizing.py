"""A page's tree, made harmless for showing.

It is a list of nodes rather than markup, because a browser that parsed markup might build another tree.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from dql.dom.describe import css_path, label
from dql.dom.page import Page
from dql.dom.tree import TEXT, RawNode
from dql.interactive.pictures import is_late, picture_attributes
from dql.language.errors import Error
from dql.objects.node import Node
from dql.scan.runner import Runner

if TYPE_CHECKING:
    from dql.interactive.inlining import Inliner

ADDED = -1  # The number of a node that is not in DQL's tree.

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
_CUSTOM = re.compile(r"(?!dql-)[a-z][a-z0-9]*-[a-z0-9-]*")  # With no script it is a span, but sheets go by its name.
_WITH_BACKGROUND = {*"body table tr td th".split()}
# What the common scripts fade in as it is scrolled to.
_FADED_IN = re.compile(r"(?:^|\s)(?:wow|elementor-invisible)(?:\s|$)")
_VISIBLE = ";opacity:1!important;visibility:visible!important"
_DEEPEST = 400  # Browsers crash on trees much deeper than their own parsers build.


class Shown(NamedTuple):
    """`tag` is "#text", a harmless tag ("svg:path" for SVG), or a stand-in: dql-frame or dql-unseen."""

    number: int
    parent: int  # 0 is the document.
    tag: str
    content: str | dict[str, str]  # The text, or the attributes.


class SanitizedPage:
    """Nodes keep their numbers in DQL's own tree. The sheets, pictures and fonts that the corpus holds are put in.

    CSS is not made harmless, so show it where it can fetch nothing.
    """

    def __init__(self, page: Page, runner: Runner) -> None:
        self.page = page
        self._runner = runner
        self.is_quirks = page.tree.is_quirks()

    def __iter__(self) -> Iterator[Shown]:
        from dql.interactive.inlining import Inliner  # It needs the ui extra, which a confined session does not.
        from dql.sources.page_assets import assets_for

        tree, order = self.page.tree, self.page.order
        inliner = Inliner(assets_for(self.page.document, self._runner.corpus, tree.base_href()), tree.encoding())
        styles = set()
        holders = {0: (0, 0)}  # For each element, where its children go, and at what depth.
        for number, node in enumerate(order.nodes):
            if not number or order.parent[number] not in holders:
                continue
            parent, depth = holders[order.parent[number]]
            if tree.tag(node) == TEXT:
                text = tree.raw_text(node)
                yield Shown(number, parent, TEXT, inliner.own_sheet(text) if parent in styles else text)
            elif tree.is_element(node) and (linked := self._linked_sheet(node, inliner)):
                yield Shown(number, parent, "style", linked[0])
                yield Shown(ADDED, number, TEXT, linked[1])
            elif tree.is_element(node):
                tag = self._harmless_tag(node)
                yield Shown(number, parent, tag, self._harmless_attributes(node, tag, inliner))
                if tag in ("style", "svg:style"):
                    styles.add(number)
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
        return tag if tag in _HTML or _CUSTOM.fullmatch(tag) else "dql-frame" if tag in _FRAMES else "span"

    def _linked_sheet(self, node: RawNode, inliner: Inliner) -> tuple[dict[str, str], str] | None:
        """The attributes and text of the <style> that stands for a <link>."""
        tree = self.page.tree
        if tree.tag(node) != "link" or tree.dialect == "xml":
            return None
        written = tree.attributes(node)
        relations, on_load = written.get("rel", "").lower().split(), written.get("onload", "")
        # So as not to wait for a sheet, pages preload it or give it other media, and put that right once it has come.
        is_sheet = "stylesheet" in relations or ("preload" in relations and "stylesheet" in on_load)
        if not is_sheet or "alternate" in relations or "disabled" in written:
            return None
        names = ("type", "title") if "media" in on_load else ("type", "title", "media")
        kept = {name: written[name].partition(";")[0] for name in names if name in written}
        text = inliner.linked_sheet(written.get("href", ""))
        return (kept | {"data-dql-sheet": ""}, text) if text else None

    def _harmless_attributes(self, node: RawNode, tag: str, inliner: Inliner) -> dict[str, str]:
        from dql.interactive.sheets import LINK, displayed

        written = self.page.tree.attributes(node)
        kept = {name: value for name, value in written.items() if _ATTRIBUTE.fullmatch(name)}
        if "style" in kept:
            kept["style"] = inliner.declarations(kept["style"])
        if tag == "a" and "href" in written:
            kept[LINK] = ""
        if tag == "img" or (tag == "input" and written.get("type", "").lower() == "image"):
            kept |= picture_attributes(written, self._sources(node), inliner.picture)
            if is_late(written):  # It would fade in once loaded.
                kept["style"] = kept.get("style", "") + ";opacity:1!important"
        if tag in _WITH_BACKGROUND and (background := inliner.picture(written.get("background", ""))):
            kept["background"] = background
        if tag in ("html", "body"):
            kept.pop("hidden", None)
            kept["style"] = displayed(kept.get("style", ""))
        if _waits_for_script(tag, written):
            kept["style"] = kept.get("style", "") + _VISIBLE
        return kept

    def _sources(self, picture: RawNode) -> list[dict[str, str]]:
        tree = self.page.tree
        if (parent := tree.parent(picture)) is None or tree.tag(parent) != "picture":
            return []
        return [tree.attributes(each) for each in islice(tree.each_child(parent), 50) if tree.tag(each) == "source"]


def _waits_for_script(tag: str, written: dict[str, str]) -> bool:
    """Whether a sheet that hides it can only mean "not yet". A hidden menu or dialog stays hidden."""
    return tag in ("html", "body") or "data-aos" in written or bool(_FADED_IN.search(written.get("class", "")))
