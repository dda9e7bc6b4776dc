"""Every pseudo-element, once: this table drives checking, reading, help and the reference page."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from dql.dom import describe
from dql.dom.text import own_text
from dql.language.syntax import Accessor
from dql.values import basic, spider
from dql.values.reader import Read, Reader, Setting


class PseudoElementRule(NamedTuple):
    name: str
    summary: str
    build: Callable[[Accessor, Setting], Reader]
    takes: str = ""  # The arguments, as help shows them.
    words: tuple[int, int] = (0, 0)  # The fewest and most arguments.

    @property
    def usage(self) -> str:
        name = self.name if self.name.isupper() else f"::{self.name}"  # CSS() and XPATH() are written as calls.
        return f"{name}({self.takes})" if self.takes else name


def _fixed(name: str, summary: str, read: Read, type_: str = "VARCHAR") -> PseudoElementRule:
    return PseudoElementRule(name, summary, lambda _accessor, _setting: Reader(read, type_))


_RULES = [
    _fixed("text", "All text inside, as read.", lambda page, node: page.text(node)),
    _fixed("own-text", "The same, from direct text children only.", lambda page, node: own_text(page.tree, node)),
    _fixed("raw-text", "The DOM's textContent, untouched.", lambda page, node: page.tree.raw_text(node)),
    _fixed("html", "The node as HTML.", lambda page, node: page.tree.html(node)),
    _fixed("inner-html", "Its children as HTML.", lambda page, node: page.tree.inner_html(node)),
    PseudoElementRule("attr", "The attribute, or NULL; the same as @name.", basic.attribute, "name", (1, 1)),
    _fixed("attrs", "A map of its attributes.", lambda page, node: page.tree.attributes(node), "MAP(VARCHAR, VARCHAR)"),
    PseudoElementRule("url", "The attribute resolved against <base> and the address.", basic.url, "href", (1, 1)),
    _fixed("tag", "Its tag name.", lambda page, node: page.tree.tag(node)),
    _fixed("node", "Its start tag.", lambda page, node: describe.start_tag(page.tree, node)),
    _fixed("line", "Its source line; NULL for an implied element.", lambda page, node: page.tree.line(node), "BIGINT"),
    _fixed("depth", "How many elements enclose it.", describe.depth, "BIGINT"),
    _fixed("path", "A selector for just this node.", describe.css_path),
    PseudoElementRule("CSS", "What parsel's .css(…).get() returns.", spider.parsel_value, "'…'", (2, 2)),
    PseudoElementRule("XPATH", "What parsel's .xpath(…).get() returns.", spider.parsel_value, "'…'", (2, 2)),
    _fixed("doc", "The document's name.", lambda page, _: page.document.name),
]
_BUILT_IN = {rule.name: rule for rule in _RULES}

# For DQL's own plans. No query can spell these names.
INTERNAL = {
    "#extent": _fixed("#extent", "The numbers of the node and its last descendant.", describe.extent, "BIGINT[]")
}


def pseudo_elements() -> Mapping[str, PseudoElementRule]:
    return _BUILT_IN
