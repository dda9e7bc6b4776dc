"""::re(): the part of a text that a regular expression finds."""

from __future__ import annotations

from collections.abc import Iterable

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.syntax import Accessor
from dql.selectors.regex import compile_regex
from dql.values.reader import CompileContext, Many, Read, text


def matches(accessor: Accessor, _: CompileContext, source: Read = text) -> Many:
    pattern = compile_regex(accessor.arguments[0].text, accessor.arguments[0].span)
    group = min(pattern.groups, 1)

    def find(page: Page, node: RawNode) -> Iterable[str | None]:
        return () if (whole := source(page, node)) is None else (found[group] for found in pattern.finditer(whole))

    return Many(find)
