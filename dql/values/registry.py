"""Every pseudo-element, once: this table drives checking, reading, help and the reference page."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from dql.dom.text import own_text
from dql.dom.tree import start_tag
from dql.language.errors import Error
from dql.util.late import Late
from dql.values.reader import Many, Move, Read, Reader, text


class PseudoElementRule(NamedTuple):
    name: str
    summary: str
    build: Callable[..., Reader | Many | Move]  # Takes the Accessor and the CompileContext.
    takes: str = ""  # The arguments, as help shows them.
    words: tuple[int, int] = (0, 0)  # The fewest and most arguments.
    reads_text: bool = False  # It can also follow a value. `build` then gets that value's `Read` as well.

    @property
    def usage(self) -> str:
        name = self.name if self.name.isupper() else f"::{self.name}"  # CSS() and XPATH() are written as calls.
        return f"{name}({self.takes})" if self.takes else name


def _fixed(name: str, summary: str, read: Read, type_: str = "VARCHAR") -> PseudoElementRule:
    return PseudoElementRule(name, summary, lambda *_: Reader(read.load() if isinstance(read, Late) else read, type_))


def _rule(usage: str, summary: str, builder: str) -> PseudoElementRule:
    """It takes one argument at most, which is optional if `usage` has it in brackets."""
    name, _, takes = usage.removesuffix(")").partition("(")
    words = (int(takes[:1] not in ("", "[")), int(bool(takes)))
    return PseudoElementRule(name, summary, _in(*builder.split(".")), takes, words)


def _of_text(usage: str, summary: str, builder: str) -> PseudoElementRule:
    return _rule(usage, summary, builder)._replace(reads_text=True)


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
    _rule("attr(name)", "The attribute, or NULL; the same as @name.", "basic.attribute"),
    _fixed("attrs", "A map of its attributes.", lambda page, node: page.tree.attributes(node), "MAP(VARCHAR, VARCHAR)"),
    _rule("url(href)", "The attribute resolved against <base> and the address.", "basic.url"),
    _of_text("number(['.'])", "The one number in the text, with its sign and scale.", "number.number"),
    _of_text("date(['DMY'])", "The one date in the text.", "dates.date"),
    _of_text("datetime(['DMY'])", "The one date in the text with its time, in UTC if it has a zone.", "dates.datetime"),
    _of_text("duration(['m:s'])", "The one length of time in the text, as an INTERVAL.", "durations.duration"),
    _of_text("re('re')", "The first match's first group, else all of it. ALL gives each.", "patterns.matches"),
    _of_text("json([name])", "The text or attribute as JSON.", "structured.read_json"),
    _of_text("js('name')", "The literal that a script assigns or passes to that name.", "scripts.read_js"),
    _rule("jsonld(['Type'])", "The page's first JSON-LD of that type. ALL gives each.", "structured.read_jsonld"),
    _rule("schema(['Type'])", "The same, from JSON-LD, else microdata, else RDFa.", "schema.read_schema"),
    _of_text("texts", "A list of the texts in a part of JSON, whatever its shape.", "json_texts.read_texts"),
    _rule("meta('name')", "The content of the page's <meta> with that property or name.", "meta.read_meta"),
    _rule("label('Label')", "The value beside that label inside the node.", "labels.label"),
    _rule("pairs", "A map of all the labels inside the node to their text.", "labels.pairs"),
    _rule("cell('Heading')", "On a table row, the cell under that heading.", "cells.cell"),
    _rule("cells", "On a table row, a map of the headings to its cells.", "cells.cells"),
    PseudoElementRule("without", "The node with the matches of the selector cut out.", _in("basic", "without"), "s"),
    _rule("capture(n)", "A group of the selector's :tree().", "captures.capture"),
    _rule("format('\\1-\\2')", "Its groups in a template.", "captures.format_captures"),
    _fixed("tag", "Its tag name.", lambda page, node: page.tree.tag(node)),
    _fixed("node", "Its start tag.", lambda page, node: start_tag(page.tree, node)),
    _fixed("line", "Its source line; NULL for an implied element.", lambda page, node: page.tree.line(node), "BIGINT"),
    _fixed("depth", "How many elements enclose it.", Late("dom.describe", "depth"), "BIGINT"),
    _fixed("path", "A selector for just this node.", Late("dom.describe", "path")),
    _rule("CSS('…')", "What parsel's .css(…).get() returns.", "spider.parsel_value"),
    _rule("XPATH('…')", "What parsel's .xpath(…).get() returns.", "spider.parsel_value"),
    _fixed("doc-url", "The document's address, or NULL.", lambda page, _: page.document.url),
    _fixed("status", "Its response's HTTP status, or NULL.", lambda page, _: page.document.status, "BIGINT"),
    _fixed("fetched", "When it was fetched, in UTC, or NULL.", lambda page, _: page.document.fetched, "TIMESTAMP"),
    _rule("column(name)", "Another column of the row that PAGES(…) read the document from.", "columns.column"),
    _fixed("doc", "The document's name.", lambda page, _: page.document.name),
]
_BUILT_IN = {rule.name: rule for rule in _RULES}

# For DQL's own plans. No query can spell these names.
INTERNAL = {
    "#field": PseudoElementRule("#field", "A part of a JSON value.", _in("json_fields", "field"), "key", (3, 3), True),
    "#ordinal": PseudoElementRule("#ordinal", "The row's place among its document's, from 0.", _in("basic", "ordinal")),
    "#read": PseudoElementRule(
        "#read", "The #extent of each node that a spider's selector reads.", _in("spider", "extents_read"), "", (2, 2)
    ),
    "#extent": _fixed(
        "#extent", "The numbers of the node and its last descendant.", Late("dom.describe", "whole_extent"), "BIGINT[]"
    ),
}


_ALL = dict(_BUILT_IN)


def pseudo_elements() -> Mapping[str, PseudoElementRule]:
    return _ALL


def add(rule: PseudoElementRule) -> None:
    if rule.name in _BUILT_IN:
        raise Error(f"::{rule.name} is built in", None, "give the plugin another name")
    _ALL[rule.name] = rule
