"""`dql.parse`: one page, outside any query."""

from __future__ import annotations

from dql.dom.page import ReadOptions, check_read_options, load
from dql.language.errors import DocumentError, Error
from dql.objects.node import Node
from dql.sources.document import Document, Unreadable


def parse(html: str | bytes, *, url: str | None = None, engine: str = "browser", encoding: str | None = None) -> Node:
    """The page's root element. `url` is its address, for ::url(). Bytes are decoded as files are."""
    if not isinstance(html, str | bytes):
        raise Error(f"a page is text or bytes, not {type(html).__name__}", None, "for a file, pass path.read_bytes()")
    if isinstance(html, str):
        html, encoding = html.encode(errors="replace"), "utf-8"
    document = Document(url or "the page", len(html), data=html, url=url)
    try:
        page = load(document, check_read_options(ReadOptions(engine, encoding)))
    except Unreadable as problem:
        raise DocumentError(document.name, str(problem)) from None
    return Node(page, page.tree.root)
