"""::re(): the part of a text that a regular expression finds."""

from __future__ import annotations

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.syntax import Accessor
from dql.selectors.regex import compile_regex
from dql.values.reader import CompileContext, Read, Reader, text


def first_match(accessor: Accessor, _: CompileContext, source: Read = text) -> Reader:
    pattern = compile_regex(accessor.arguments[0].text, accessor.arguments[0].span)
    group = min(pattern.groups, 1)

    def read(page: Page, node: RawNode) -> str | None:
        found = None if (whole := source(page, node)) is None else pattern.search(whole)
        return found[group] if found else None

    return Reader(read)
