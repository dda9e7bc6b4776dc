"""Attributes and addresses."""

from __future__ import annotations

from urllib.parse import urljoin

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.syntax import Accessor
from dql.values.reader import Reader, Setting


def attribute(accessor: Accessor, setting: Setting) -> Reader:
    name, remarks = accessor.arguments[0].text, setting.remarks
    if not accessor.arguments[0].quoted:
        name = name.removeprefix("@")
    found = remarks.found

    def read(page: Page, node: RawNode) -> str | None:
        value = page.tree.attribute(node, name)
        if name not in found:
            if value is None:
                remarks.miss(name, page, node)
            else:
                found.add(name)
        return value

    return Reader(read)


def url(accessor: Accessor, setting: Setting) -> Reader:
    from ada_url import join_url

    read_attribute = attribute(accessor, setting).read

    def join(base: str, reference: str) -> str:
        try:
            joined: str = (
                join_url(base, reference) if ":" in base.partition("/")[0] else urljoin(base, reference.strip())
            )
        except ValueError:  # A browser also gives back an address that it cannot parse.
            return reference
        return joined

    def base_of(page: Page) -> str | None:
        address, declared = page.document.url, page.tree.base_href()
        if address and declared is not None:
            return join(address, declared)
        return address or (declared and declared.strip())

    def read(page: Page, node: RawNode) -> str | None:
        value: str | None = read_attribute(page, node)
        base = page.remember("base", lambda: base_of(page))
        return join(base, value) if base and value is not None else value

    return Reader(read)
