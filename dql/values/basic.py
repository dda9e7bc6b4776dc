"""Attributes, addresses and cutting."""

from __future__ import annotations

from itertools import count

from dql.dom.address import resolve
from dql.dom.page import Page
from dql.dom.pruned import PrunedTree
from dql.dom.tree import RawNode
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.selectors.compile import compile_selectors
from dql.values.reader import CompileContext, Move, Reader


def attribute(accessor: Accessor, context: CompileContext) -> Reader:
    name, sought = accessor.arguments[0].text, context.diagnostics.attributes

    def read(page: Page, node: RawNode) -> str | None:
        value = page.tree.attribute(node, name)
        if name not in sought.found:
            if value is not None:
                sought.found.add(name)
            elif sought.is_sampling(name):
                sought.miss(name, page.tree.attributes(node))
        return value

    return Reader(read)


def url(accessor: Accessor, context: CompileContext) -> Reader:
    read = attribute(accessor, context).read
    return Reader(lambda page, node: None if (value := read(page, node)) is None else resolve(page, node, value))


def without(accessor: Accessor, context: CompileContext) -> Move:
    if accessor.selectors is None:
        raise QueryError("::without needs a selector", accessor.span, "write it as ::without(s)")
    matcher = compile_selectors(accessor.selectors, context.dialect, relative=True)

    def move(page: Page, node: RawNode) -> tuple[Page, RawNode]:
        whole = page.whole  # Selectors see the page as it is, also after an earlier cut.
        cut = matcher.all(whole, node)
        if not cut:
            return page, node
        shown = None if page.shown is page.tree else PrunedTree(page.shown, cut)
        return Page(PrunedTree(page.tree, cut), page.document, whole, shown), node

    return move


def ordinal(_: Accessor, __: CompileContext) -> Reader:
    """A column is read from each row in turn, so the calls on one page count its rows."""

    def read(page: Page, _: RawNode) -> int:
        return next(page.remember(read, count))

    return Reader(read, "BIGINT")
