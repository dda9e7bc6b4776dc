"""Every pseudo-element, once: this table drives checking, reading, help and the reference page."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from dql.dom.text import own_text
from dql.dom.tree import start_tag
from dql.language.errors import Error
from dql.util.late import Late
from dql.values.reader import Move, Read, Reader, text


class PseudoElementRule(NamedTuple):
    name: str
    summary: str
    build: Callable[..., Reader | Move]  # Takes the Accessor and the CompileContext.
    takes: str = ""  # The arguments, as help shows them.
    words: tuple[int, int] = (0, 0)  # The fewest and most arguments.
    reads_text: bool = False  # It can also follow a value. `build` then gets that value's `Read` as well.

    @property
    def usage(self) -> str:
        name = self.name if self.name.isupper() else f"::{self.name}"  # CSS() and XPATH() are written as calls.
        return f"{name}({self.takes})" if self.takes else name


def _fixed(name: str, summary: str, read: Read, type_: str = "VARCHAR") -> PseudoElementRule:
    return PseudoElementRule(name, summary, lambda *_: Reader(read.load() if isinstance(read, Late) else read, type_))


def _in(module: str, name: str) -> Late:
    return Late(f"values.{module}", name)


_RULES = [
    _fixed("text", "All text inside, as read.", text),
    _fixed("own-text", "The same, from direct text children only.", lambda page, node: own_text(page.tree, node)),
    _fixed("raw-text", "The DOM's textContent, untouched.", lambda page, node: page.tree.raw_text(node)),
    _fixed("plain", "Text with layout: lines, paragraphs and the addresses of links.", _in("plain", "plain_text")),
    _fixed("markdown", "The subtree as Markdown.", _in("markdown", "markdown")),
    _fixed("html", "The node as HTML.", lambda page, node: page.tree.html(node)),
    _fixed("inner-html", "Its children as HTML.", lambda page, node: page.tree.inner_html(node)),
    PseudoElementRule("attr", "The attribute, or NULL; the same as @name.", _in("basic", "attribute"), "name", (1, 1)),
    _fixed("attrs", "A map of its attributes.", lambda page, node: page.tree.attributes(node), "MAP(VARCHAR, VARCHAR)"),
    PseudoElementRule(
        "url", "The attribute resolved against <base> and the address.", _in("basic", "url"), "href", (1, 1)
    ),
    PseudoElementRule(
        "number",
        "The one number in the text, with its sign and scale.",
        _in("number", "number"),
        "['.']",
        (0, 1),
        reads_text=True,
    ),
    PseudoElementRule(
        "re",
        "The first match's first group, else all of it.",
        _in("patterns", "first_match"),
        "'re'",
        (1, 1),
        reads_text=True,
    ),
    PseudoElementRule(
        "json", "The text or attribute as JSON.", _in("structured", "read_json"), "[name]", (0, 1), reads_text=True
    ),
    PseudoElementRule(
        "jsonld", "The page's first JSON-LD of that type.", _in("structured", "read_jsonld"), "['Type']", (0, 1)
    ),
    PseudoElementRule(
        "cell", "On a table row, the cell under that heading.", _in("cells", "cell"), "'Heading'", (1, 1)
    ),
    PseudoElementRule("without", "The node with the matches of the selector cut out.", _in("basic", "without"), "s"),
    PseudoElementRule("capture", "A group of the selector's :tree().", _in("captures", "capture"), "n", (1, 1)),
    PseudoElementRule("format", "Its groups in a template.", _in("captures", "format_captures"), "'\\1-\\2'", (1, 1)),
    _fixed("tag", "Its tag name.", lambda page, node: page.tree.tag(node)),
    _fixed("node", "Its start tag.", lambda page, node: start_tag(page.tree, node)),
    _fixed("line", "Its source line; NULL for an implied element.", lambda page, node: page.tree.line(node), "BIGINT"),
    _fixed("depth", "How many elements enclose it.", Late("dom.describe", "depth"), "BIGINT"),
    _fixed("path", "A selector for just this node.", Late("dom.describe", "css_path")),
    PseudoElementRule("CSS", "What parsel's .css(…).get() returns.", _in("spider", "parsel_value"), "'…'", (2, 2)),
    PseudoElementRule("XPATH", "What parsel's .xpath(…).get() returns.", _in("spider", "parsel_value"), "'…'", (2, 2)),
    _fixed("doc-url", "The document's address, or NULL.", lambda page, _: page.document.url),
    _fixed("status", "Its response's HTTP status, or NULL.", lambda page, _: page.document.status, "BIGINT"),
    _fixed("fetched", "When it was fetched, in UTC, or NULL.", lambda page, _: page.document.fetched, "TIMESTAMP"),
    _fixed("doc", "The document's name.", lambda page, _: page.document.name),
]
_BUILT_IN = {rule.name: rule for rule in _RULES}

# For DQL's own plans. No query can spell these names.
INTERNAL = {
    "#ordinal": PseudoElementRule("#ordinal", "The row's place among its document's, from 0.", _in("basic", "ordinal")),
    "#extent": _fixed(
        "#extent", "The numbers of the node and its last descendant.", Late("dom.describe", "extent"), "BIGINT[]"
    ),
}


_ALL = dict(_BUILT_IN)


def pseudo_elements() -> Mapping[str, PseudoElementRule]:
    return _ALL


def add(rule: PseudoElementRule) -> None:
    if rule.name in _BUILT_IN:
        raise Error(f"::{rule.name} is built in", None, "give the plugin another name")
    _ALL[rule.name] = rule
