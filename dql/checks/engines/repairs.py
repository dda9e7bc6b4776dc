"""Markup that the two parsers are known to read differently, and the edits that would take it out of a page."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import turbohtml
from turbohtml import Namespace, TokenType

from dql.dom.lxml_html import LxmlHtmlTree

_NEWER_VOID = frozenset("bgsound embed keygen source track wbr".split())  # libxml2 gives these content.
_VOID = _NEWER_VOID | frozenset("area base basefont br col frame hr img input link meta param".split())
_TABLE_PARTS = frozenset("caption col colgroup tbody td tfoot th thead tr".split())
_FRAME = frozenset(["html", "head", "body"])


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


class Tag(NamedTuple):
    name: str
    start: int
    end: int
    closes: bool
    self_closed: bool


class Markup:
    """A page's source, its tags, and the element that the browser made of each."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.document: Any = turbohtml.parse(text, source_locations=True, allow_declarative_shadow_roots=False)
        written: list[Any] = [element for element in self.document.select("*") if element.source_location]
        self.element_at = {element.source_location.start_tag.start_offset: element for element in written}
        lines = [0, *(found.end() for found in re.finditer("\n", text))]
        self.tags = []
        for token in turbohtml.tokenize(text, capture_source=True):
            if token.type in (TokenType.START_TAG, TokenType.END_TAG):
                start, closes = lines[token.line - 1] + token.col, token.type is TokenType.END_TAG
                self.tags.append(
                    Tag(token.tag or "", start, start + len(token.source or ""), closes, token.self_closing)
                )

    def opened(self) -> Iterator[tuple[Tag, Any]]:
        """The start tags that became HTML elements."""
        for tag in self.tags:
            if (element := self.element_at.get(tag.start)) is not None and element.namespace is Namespace.HTML:
                yield tag, element

    @cached_property
    def crossings(self) -> list[tuple[Tag, Tag, Tag]]:
        """Start tags that another element's end tag cut across: each with that tag, and its own later end tag."""
        found = []
        stack: list[Tag] = []
        cut: dict[str, tuple[Tag, Tag]] = {}
        for tag in self.tags:
            if tag.name in _VOID or tag.name in _FRAME or tag.self_closed:
                continue
            crossing = cut.pop(tag.name, None)
            if not tag.closes:
                stack.append(tag)
            elif crossing and not (stack and stack[-1].name == tag.name):
                found.append((*crossing, tag))
            elif any(each.name == tag.name for each in reversed(stack)):
                while (inner := stack.pop()).name != tag.name:
                    cut[inner.name] = (inner, tag)
        return found

    def edited(self, edits: Iterable[Edit]) -> str:
        pieces, position = [], 0
        for edit in sorted(edits, key=lambda each: each[:2]):
            if edit.start >= position:
                pieces += [self.text[position : edit.start], edit.text]
                position = edit.end
        return "".join(pieces) + self.text[position:]


def _implied_tbody(markup: Markup) -> Iterator[Edit]:
    for body in markup.document.select("tbody"):
        if not body.source_location and (row := body.select_one("tr")) is not None and row.source_location:
            start = row.source_location.start_tag.start_offset
            yield Edit(start, start, "<tbody>")


def _misnested(markup: Markup) -> Iterator[Edit]:
    for opening, cutting, closing in markup.crossings:
        yield from (Edit(cutting.start, cutting.start, f"</{opening.name}>"), Edit(closing.start, closing.end))


def _content_after(name: str) -> Callable[[Markup], Iterator[Edit]]:
    def edits(markup: Markup) -> Iterator[Edit]:
        for tag in markup.tags:
            if tag.closes and tag.name == name and re.sub(r"(?i)</html>", "", markup.text[tag.end :]).strip():
                yield Edit(tag.start, tag.end)

    return edits


def _template_content(markup: Markup) -> Iterator[Edit]:
    opening: list[Tag] = []
    for tag in markup.tags:
        if tag.name == "template" and not tag.closes:
            opening.append(tag)
        elif tag.name == "template" and opening:
            yield Edit(opening.pop().end, tag.start)


def _table_fragment(markup: Markup) -> Iterator[Edit]:
    tables = 0
    for tag in markup.tags:
        if tag.name in ("table", "template"):
            tables = max(0, tables + (-1 if tag.closes else 1))
        elif tag.name in _TABLE_PARTS and not tables:
            yield Edit(tag.start, tag.end)


def _foster_parenting(markup: Markup) -> Iterator[Edit]:
    """Takes out what stands in a table but outside its cells."""
    tables = 0
    for tag, following in pairwise([tag for tag in markup.tags if tag.name in _TABLE_PARTS or tag.name == "table"]):
        if tag.name == "table":
            tables = max(0, tables + (-1 if tag.closes else 1))
        opens_content = tag.closes if tag.name == "table" else tag.name in ("td", "th", "caption") and not tag.closes
        between = re.sub(
            r"(?is)<!--.*?-->|<(script|style|template)\b.*?</\1>", "", markup.text[tag.end : following.start]
        )
        if tables and not opens_content and between.strip():
            yield Edit(tag.end, following.start)


def _self_closed(markup: Markup) -> Iterator[Edit]:
    for tag, _ in markup.opened():
        if tag.self_closed and tag.name not in _VOID:
            yield Edit(tag.end - 2, tag.end, f" ></{tag.name}>")


def _newer_void(markup: Markup) -> Iterator[Edit]:
    for tag, _ in markup.opened():
        if tag.name in _NEWER_VOID and not tag.self_closed:
            yield Edit(tag.end, tag.end, f"</{tag.name}>")


def _stray_end_tags(markup: Markup) -> Iterator[Edit]:
    """A browser makes an element of a </p> or </br> that closes nothing."""
    ends = [element.source_location.end_tag for element in markup.element_at.values()]
    used = {end.start_offset for end in ends if end} | {closing.start for *_, closing in markup.crossings}
    for tag in markup.tags:
        if tag.closes and tag.name in ("p", "br") and tag.start not in used:
            yield Edit(tag.start, tag.end)


def _implied_end_tags(markup: Markup) -> Iterator[Edit]:
    """Writes each end tag where the browser took it to be."""
    starts = sorted(markup.element_at)
    crossed = {opening for opening, *_ in markup.crossings}
    for tag, element in reversed(list(markup.opened())):
        if element.source_location.end_tag or tag.self_closed or tag in crossed or tag.name in _VOID | _FRAME:
            continue
        if element.closest("head") is not None:
            continue  # That is the head ending early.
        inside = [each.source_location.start_tag.start_offset for each in element.select("*") if each.source_location]
        after = bisect_right(starts, max([tag.start, *inside]))
        ends = [getattr(each, "source_location", None) for each in element.ancestors]
        limits = [each.end_tag.start_offset for each in ends if each and each.end_tag] + starts[after : after + 1]
        if limits:
            yield Edit(min(limits), min(limits), f"</{tag.name}>")


def _closed_early(markup: Markup) -> Iterator[Edit]:
    """Ends an element at the first child that makes lxml end it, as <p> does <h2>."""
    ended = set()
    for tag, element in markup.opened():
        parent = element.parent
        if getattr(parent, "source_location", None) and parent not in ended and _lxml_ends(parent.tag, tag.name):
            ended.add(parent)
            yield Edit(tag.start, tag.start, f"</{parent.tag}>")
            if end := parent.source_location.end_tag:
                yield Edit(end.start_offset, end.end_offset)


@lru_cache(maxsize=4096)
def _lxml_ends(parent: str, child: str) -> bool:
    tree = LxmlHtmlTree(f"<body><{parent} id=outer><{child} id=inner>")
    return bool(tree.select("//*[@id='outer']/following-sibling::*[@id='inner']", tree.document))


def _head_ended_early(markup: Markup) -> Iterator[Edit]:
    """Starts the body where the browser does: at the first element that cannot be in a head."""
    end = next((tag for tag in markup.tags if tag.name == "head" and tag.closes), None)
    for tag, element in markup.opened():
        if end is None or tag.start > end.start:
            return
        if element.closest("body") is not None:
            before = markup.tags[markup.tags.index(tag) - 1]
            in_noscript = before.name == "noscript" and not before.closes
            yield from (
                Edit(tag.start, tag.start, "</noscript>" * in_noscript + "</head><body>"),
                Edit(end.start, end.end),
            )
            return


def _nested_forms(markup: Markup) -> Iterator[Edit]:
    for tag in markup.tags:
        if tag.name == "form" and not tag.closes and tag.start not in markup.element_at:
            yield Edit(tag.start, tag.end)


REPAIRS = {
    "implied tbody": _implied_tbody,
    "misnested tags": _misnested,
    "content after </html>": _content_after("html"),
    "content after </body>": _content_after("body"),
    "template content": _template_content,
    "a table fragment": _table_fragment,
    "foster parenting": _foster_parenting,
    "self-closed non-void tags": _self_closed,
    "void tags that lxml leaves open": _newer_void,
    "stray </p> or </br>": _stray_end_tags,
    "implied end tags": _implied_end_tags,
    "tags that lxml closes early": _closed_early,
    "body content in <head>": _head_ended_early,
    "nested forms": _nested_forms,
}
