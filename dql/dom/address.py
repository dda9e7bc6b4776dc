"""Resolves the addresses in a page, as a browser does."""

from __future__ import annotations

from dql.dom.page import Page
from dql.dom.tree import RawNode


def resolve(page: Page, node: RawNode, reference: str) -> str:
    """The reference against xml:base, <base> and the document's address; unchanged where there is none."""
    base = page.remember("base", lambda: _base(page))
    for inner in page.tree.inner_bases(node):
        base = _join(base, inner) if base else inner
    return _join(base, reference) if base else reference


def _base(page: Page) -> str | None:
    address, declared = page.document.url, page.tree.base_href()
    if address and declared is not None:
        return _join(address, declared)
    return address or (declared and declared.strip())


def _join(base: str, reference: str) -> str:
    from urllib.parse import urljoin

    from ada_url import join_url

    try:
        is_whole = ":" in base.partition("/")[0]
        joined: str = join_url(base, reference) if is_whole else urljoin(base, reference.strip())
    except ValueError:  # A browser also gives back an address that it cannot parse.
        return reference
    return joined
