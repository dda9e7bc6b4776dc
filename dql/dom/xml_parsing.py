"""Parses XML strictly, and reads nothing but the document."""

from __future__ import annotations

import re
from html.entities import html5

from lxml import etree

from dql.dom.kind import root_name
from dql.dom.tree import RawNode
from dql.sources.document import Unreadable

ENTITY_BOMB = "its entities expand to far more than its own size"
_ENTITY = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(?!(?:amp|lt|gt|quot|apos);)(\w+);", re.DOTALL)


def with_declaration_first(markup: bytes) -> bytes:
    """White space before the declaration moves behind it, so that lines keep their numbers."""
    found = re.match(rb"(\s+)(<\?xml\s[^>]*>)", markup)
    return found[2] + found[1] + markup[found.end() :] if found else markup


def parse_xml(markup: bytes, encoding: str | None) -> RawNode:
    # XHTML and RSS 0.91 take HTML's entities from a public DTD, which is never fetched.
    if root_name(markup) == b"html" or b"//DTD RSS 0.91//" in markup[:1024]:
        markup = _with_html_entities(markup)
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities="internal", load_dtd=False, no_network=True, huge_tree=True
    )
    try:
        root = etree.fromstring(with_declaration_first(markup), parser)
    except etree.XMLSyntaxError as error:
        raise _refusal(error.lineno or 1, re.sub(r", line \d+, column \d+$", "", error.msg)) from None
    # Where there is a DTD that was not read, an unknown entity is only logged, and its text left out.
    for entry in parser.error_log.filter_types([etree.ErrorTypes.WAR_UNDECLARED_ENTITY]):
        raise _refusal(entry.line, entry.message)
    return root


def _refusal(line: int, cause: str) -> Unreadable:
    if "amplification" in cause:
        return Unreadable(ENTITY_BOMB)
    return Unreadable(f"ill-formed XML at line {line}: {' '.join(cause.split())}")


def _with_html_entities(markup: bytes) -> bytes:
    declared = set(re.findall(rb"<!ENTITY\s+(\w+)", markup))

    def by_number(found: re.Match[bytes]) -> bytes:
        characters = html5.get(found[1].decode() + ";") if found[1] and found[1] not in declared else None
        return b"".join(b"&#%d;" % ord(each) for each in characters) if characters else found[0]

    return _ENTITY.sub(by_number, markup)
