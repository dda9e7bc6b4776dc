"""The way from a JSON value to text that a pseudo-element can read, as in ::jsonld('Offer').price::number."""

from __future__ import annotations

from typing import Any

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.syntax import Accessor
from dql.values.reader import CompileContext, Read, Reader


def field(accessor: Accessor, _: CompileContext, source: Read) -> Reader:
    key = accessor.arguments[0].value

    def read(page: Page, node: RawNode) -> Any:
        whole = source(page, node)
        if isinstance(whole, list) and isinstance(key, int):
            return whole[key] if -len(whole) <= key < len(whole) else None
        return whole.get(key) if isinstance(whole, dict) else None

    return Reader(read, "JSON")


def as_text(source: Reader) -> Reader:
    def read(page: Page, node: RawNode) -> str | None:
        value = source.read(page, node)
        return None if value is None or isinstance(value, list | dict | bool) else str(value)

    return Reader(read)
