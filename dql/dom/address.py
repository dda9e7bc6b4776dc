"""Resolves the addresses in a page, as a browser does."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache

from dql.dom.page import Page
from dql.dom.tree import RawNode

_PRINTABLE = bytes(range(0x21, 0x7F)).replace(b"#", b"")


def resolve(page: Page, node: RawNode, reference: str) -> str:
    """The reference against xml:base, <base> and the document's address; unchanged where there is none."""
    base = page.whole.remember(_base, lambda: _base(page))
    for inner in page.tree.inner_bases(node):
        base = _join(base, inner) if base else inner
    if not base:
        return reference
    joined = _join(base, reference)
    if reference.isascii() or not joined.startswith(("http:", "https:", "ftp:", "file:")):
        return joined
    is_parsed = joined.isascii()
    return _join(base, _with_encoded_query(reference, page.tree.encoding())) if is_parsed else joined


def _with_encoded_query(reference: str, encoding: str | None) -> str:
    """A query is in the page's own encoding, though the rest is UTF-8. https://url.spec.whatwg.org/#query-state"""
    from urllib.parse import quote_from_bytes

    parts = re.fullmatch(r"(?s)([^?#]*\?)([^#]*)(.*)", reference)
    if not parts or not encoding or not (codec := _codec(encoding)):
        return reference

    def encoded(run: re.Match[str]) -> str:
        written = "".join(each if each.encode(codec, "ignore") else f"%26%23{ord(each)}%3B" for each in run[0])
        return quote_from_bytes(written.encode(codec), safe=_PRINTABLE)

    return parts[1] + re.sub(r"[^\0-\x7f]+", encoded, parts[2]) + parts[3]


@lru_cache(maxsize=64)
def _codec(encoding: str) -> str | None:
    """Python's name for a legacy encoding."""
    from w3lib.encoding import resolve_encoding

    codec = "gbk" if encoding == "GBK" else resolve_encoding(encoding)  # w3lib would widen it to GB 18030.
    return None if not codec or codec.startswith("utf") else codec


def _base(page: Page) -> str | None:
    address, declared = page.document.url, page.tree.base_href()
    if address and declared is not None:
        return _join(address, declared)
    return address or (declared and declared.strip())


def _join(base: str, reference: str) -> str:
    try:
        if ":" in base.partition("/")[0]:
            return _join_url()(base, reference)
        from urllib.parse import urljoin

        return urljoin(base, reference.strip())
    except ValueError:  # A browser also gives back an address that it cannot parse.
        return reference


@cache
def _join_url() -> Callable[[str, str], str]:
    """Late for start-up's sake, and kept, as an import for each link would take as long as joining it."""
    from ada_url import join_url

    joiner: Callable[[str, str], str] = join_url
    return joiner
