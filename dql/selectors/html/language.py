"""An element's language and the direction of its writing."""

from __future__ import annotations

import re
import unicodedata

from dql.dom.page import Page
from dql.dom.tree import TEXT, RawNode
from dql.selectors.html.controls import input_type
from dql.selectors.html.elements import html_elements, html_tag, inherited, keyword, namespace, once_a_page
from dql.util.text import ascii_lower

_DIRECTIONS = {"L": "ltr", "R": "rtl", "AL": "rtl"}
_READ_BY_VALUE = frozenset("hidden text search tel url email password submit reset button".split())


def is_in_language(page: Page, node: RawNode, wanted: str) -> bool:
    language = inherited(page, node, _own_language)
    language = ascii_lower(_page_language(page) if language is None else language)
    well_formed = re.fullmatch(r"[a-z]{1,8}(-[a-z0-9]{1,8})*", language)
    return bool(well_formed) and f"{language}-".startswith(f"{wanted}-")


def _own_language(page: Page, node: RawNode) -> str | None:
    space = namespace(page, node)
    # On an HTML element the parser leaves xml:lang outside the XML namespace, where it means nothing.
    is_xml = space != "html" or page.tree.dialect == "xml"
    if is_xml and (language := page.tree.attribute(node, "xml:lang")) is not None:
        return language
    return None if space == "math" else page.tree.attribute(node, "lang")


@once_a_page
def _page_language(page: Page) -> str:
    declarations = [
        node
        for node in html_elements(page, "meta")
        if keyword(page, node, "http-equiv") == "content-language" and page.tree.attribute(node, "content") is not None
    ]
    return (page.tree.attribute(declarations[-1], "content") or "") if declarations else ""


def direction(page: Page, node: RawNode) -> str:
    return inherited(page, node, _own_direction) or "ltr"


def _declared_direction(page: Page, node: RawNode) -> str | None:
    tag = html_tag(page, node)
    if tag and (declared := keyword(page, node, "dir")) in ("ltr", "rtl", "auto"):
        return declared
    return "auto" if tag == "bdi" else None


def _own_direction(page: Page, node: RawNode) -> str | None:
    declared, kind = _declared_direction(page, node), input_type(page, node)
    if declared != "auto":
        return declared or ("ltr" if kind == "tel" else None)
    if kind in _READ_BY_VALUE:
        return _first_strong(page.tree.attribute(node, "value") or "") or "ltr"
    pending = list(reversed(page.tree.children(node)))
    while pending:
        inner = pending.pop()
        if page.tree.tag(inner) == TEXT:
            if found := _first_strong(page.tree.raw_text(inner)):
                return found
        elif html_tag(page, inner) not in ("script", "style", "textarea") and not _declared_direction(page, inner):
            pending += reversed(page.tree.children(inner))
    return "ltr"


def _first_strong(text: str) -> str | None:
    return next(filter(None, map(_DIRECTIONS.get, map(unicodedata.bidirectional, text))), None)
