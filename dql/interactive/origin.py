"""Where a result came from: its query, and the node behind each row."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from dql.dom.page import Page
from dql.dom.source import column_of, source_lines
from dql.dom.strings import StringNode
from dql.dom.tree import start_tag
from dql.execution.results import Provenance, Rows
from dql.interactive.explorer import Explorer
from dql.language.css import Selectors
from dql.language.errors import Error
from dql.language.syntax import Select
from dql.selectors.compile import compile_selectors
from dql.util.text import clipped, plural

_LINES_BEFORE, _LINES_AFTER = 3, 6
_LINE_LENGTH = 2000

Place = tuple[str, int | None]  # A document, and which of its matches, from 0.


class NodeSource(NamedTuple):
    """A node in its page's source."""

    doc: str
    node: str  # Its start tag.
    text: str
    line: int | None  # None if the parser implied it. The source is then that of the nearest written node.
    source: list[tuple[int, str]]  # Numbered lines. Very long ones are cut down to the part round the node.
    marked: tuple[int, int]  # The line's number, and the node's offset in that line as given.


class Origin:
    """Of the result that the session has just given."""

    def __init__(self, provenance: Provenance, explorer: Explorer) -> None:
        self.select, self.folder, self.scope = provenance.select, provenance.folder, explorer.scope
        self._explorer = explorer
        self._runner = provenance.runner.aside()
        self._began = provenance.began
        self._places = provenance.places

    def ask(self, select: Select) -> Rows:
        """Another query on the same documents."""
        return self._explorer.select(select, self._runner.aside())

    def excerpts(self, rows: Iterable[int]) -> list[NodeSource]:
        """Rows count from 1. One that sums up several matches stands for the first of them."""
        places = [self.place(row) for row in rows]
        names = {doc for doc, _ in places}
        self._refuse_changed(names)
        look = partial(_sight, self.select.selectors, places)
        found = {place: each for _, seen in self._runner.map(look, names, [self.select]) for place, each in seen}
        if lost := [place for place in places if place not in found]:
            raise Error(f"there is no match to show in {lost[0][0]}")
        return [found[place] for place in places]

    def place(self, row: int) -> Place:
        if not self._places:
            hint = "a tree, and a query with DISTINCT or a GROUP BY across documents, keep no nodes"
            raise Error("these rows stand for no single node", None, hint)
        index = row - 1
        for table in self._places:
            if 0 <= index < table.num_rows:
                return table.column(0)[index].as_py(), table.column(1)[index].as_py()
            index -= table.num_rows
        size = plural(sum(table.num_rows for table in self._places), "row")
        raise Error(f"there is no row {row}", None, f"the result has {size}")

    def _refuse_changed(self, names: set[str]) -> None:
        for document in self._runner.corpus.only(names):
            path = document.path
            if path and (not os.path.exists(path) or os.stat(path).st_ctime > self._began):
                raise Error(f"{document.name} has changed since that query", None, "run it again")


def _sight(selectors: Selectors | None, places: list[Place], page: Page) -> list[tuple[Place, NodeSource]]:
    tree, name = page.tree, page.document.name
    nodes = compile_selectors(selectors, tree.dialect).all(page, tree.document) if selectors else [tree.root]
    ordinals = [n for doc, n in places if doc == name and n is not None and n < len(nodes)]
    return [((name, n), _sighting(page, nodes[n])) for n in ordinals]


def _sighting(page: Page, node: Any) -> NodeSource:
    tree = page.tree
    if type(node) is StringNode:  # It shows as the element that has it, marked where it stands.
        seen = _sighting(page, tree.root if node.place is None else node.place)
        holder = "" if node.holder is None else start_tag(tree, node.holder)
        return seen._replace(node=holder, text=clipped(node.text, _LINE_LENGTH))
    nearby = [node, *tree.children(node), *tree.ancestors(node)]
    written = next((each for each in nearby if tree.line(each)), node)
    lines = source_lines(page)
    centre = min(tree.line(written) or 1, len(lines))
    column = column_of(page, written, lines[centre - 1])
    cut = max(0, column - _LINE_LENGTH // 2)
    source = [
        (number, lines[number - 1][cut if number == centre else 0 :][:_LINE_LENGTH])
        for number in range(max(1, centre - _LINES_BEFORE), min(len(lines), centre + _LINES_AFTER) + 1)
    ]
    text = clipped(page.text(node), _LINE_LENGTH)
    return NodeSource(page.document.name, start_tag(tree, node), text, tree.line(node), source, (centre, column - cut))
