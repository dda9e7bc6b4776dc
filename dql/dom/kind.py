"""Whether a document that does not say how to read it is XML."""

from __future__ import annotations

import re

from dql.sources.document import Document
from dql.sources.signatures import extension_of

_XML_NAME = re.compile(
    r"[^?]*\.(?:xml|rss|atom|rdf|xhtml|xht|opml|svg|xslt?|xsd|wsdl|kml|gpx)(?:\.(?:gz|bz2|xz|zst|br))?"
    r"(?:$|\?[^#]*$|#[^./]*$)",
    re.IGNORECASE,
)
# The first tag, after any mark, declaration, comment and doctype. HTML's own doctype counts as its root.
_ROOT = re.compile(
    rb"(?:[\s\xef\xbb\xbf\xfe\xff]|<\?[^>]*+>|<!--.*?-->|<!DOCTYPE\s++(?!html\b)[^>[]*+(?:\[.*?\]\s*+)?>)*+"
    rb"<(?:!DOCTYPE\s+)?(?:[\w.-]++:)?([\w.-]+)",
    re.DOTALL | re.IGNORECASE,
)
_XHTML_TYPES = ("application/xhtml+xml", "application/vnd.wap.xhtml+xml")
_XML_ROOTS = frozenset([b"rss", b"feed", b"RDF", b"urlset", b"sitemapindex", b"opml"])


def root_name(markup: bytes) -> bytes | None:
    """The root element's name, without its prefix."""
    if 0 in markup[:4]:  # UTF-16 or UTF-32, where ASCII is padded with zeros.
        markup = markup[:65536].replace(b"\0", b"")
    found = _ROOT.match(markup)
    return found[1] if found else None


def is_xml(name: str, markup: bytes) -> bool:
    return root_name(markup) in _XML_ROOTS or (not name.endswith(".html") and bool(_XML_NAME.match(name)))


def kind_of(document: Document, markup: bytes, engine: str) -> str:
    """Either "html" or "xml". Scrapy takes a server's word for HTML, and reads XHTML as HTML too."""
    name = "" if document.status or document.row is not None else document.name
    if engine == "lxml" and (
        document.media_type in ("text/html", *_XHTML_TYPES) or extension_of(name) in ("xhtml", "xht")
    ):
        return "html"
    return "xml" if document.media_type in _XHTML_TYPES or is_xml(name, markup) else "html"
