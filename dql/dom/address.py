"""Resolves the addresses in a page, as a browser does."""

from __future__ import annotations

from dql.dom.page import Page


def resolve(page: Page, reference: str) -> str:
    """The reference against <base> and the document's address; unchanged where there is neither."""
    base = page.remember("base", lambda: _base(page))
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
