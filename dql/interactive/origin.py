"""Where a result came from: its query, and the node behind each row."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

from dql.dom.page import Page
from dql.dom.source import column_of, source_lines
from dql.dom.strings import StringNode
from dql.dom.tree import start_tag
from dql.execution.results import Provenance, Rows
from dql.interactive.explorer import Explorer
from dql.language.css import Selectors
from dql.language.errors import Error
from dql.language.syntax import PageValue, Select
from dql.planner.places import unnested_nodes
from dql.selectors.compile import compile_selectors
from dql.util.text import clipped, plural
from dql.values.hops import compile_hop

_LINES_BEFORE, _LINES_AFTER = 3, 6
_LINE_LENGTH = 2000


class Place(NamedTuple):
    """As much of where a row comes from as is one place. Numbers count from 0."""

    doc: str | None = None
    ordinal: int | None = None  # Which of the document's matches.
    item: int | None = None  # Which node of the ALL {…} that UNNEST expands.
    earliest: int | None = None  # For a count, the first of the matches. Else the same as `ordinal`.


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
        """Rows count from 1. One that counts matches stands for the first of them."""
        places = [self.place(row) for row in rows]
        for place in places:
            if place.doc is None:
                hint = "a tree keeps no nodes, nor does a row that sums up several documents"
                raise Error("this row stands for no single node", None, hint)
        names = {place.doc for place in places if place.doc}
        self._refuse_changed(names)
        look = partial(_sight, self.select.selectors, unnested_nodes(self.select), places)
        found = {place: each for _, seen in self._runner.map(look, names, [self.select]) for place, each in seen}
        if lost := next((place for place in places if place not in found), None):
            hints = ["the row sums up several matches, or none"] * (lost.earliest is None)
            raise Error(f"there is no {'single ' * bool(hints)}match to show in {lost.doc}", None, *hints)
        return [found[place] for place in places]

    def place(self, row: int) -> Place:
        if not self._places:
            return Place()
        index = row - 1
        for table in self._places:
            if 0 <= index < table.num_rows:
                return Place(table.column(0)[index].as_py(), *table.column(1)[index].as_py())
            index -= table.num_rows
        size = plural(sum(table.num_rows for table in self._places), "row")
        raise Error(f"there is no row {row}", None, f"the result has {size}")

    def documents(self) -> Iterator[str | None]:
        """Each row's, or None if it has no single one. Ask for a row's only once that has been read."""
        for table in self._places:
            yield from table.column(0).to_pylist()
        yield from repeat(None)

    def _refuse_changed(self, names: set[str]) -> None:
        for document in self._runner.corpus.only(names):
            path = document.path
            if path and (not os.path.exists(path) or os.stat(path).st_ctime > self._began):
                raise Error(f"{document.name} has changed since that query", None, "run it again")


def _sight(
    selectors: Selectors | None, unnested: PageValue | None, places: list[Place], page: Page
) -> list[tuple[Place, NodeSource]]:
    tree = page.tree
    matcher = selectors and compile_selectors(selectors, tree.dialect)
    nodes = matcher.all(page, tree.document) if matcher else [tree.document]
    seen = []
    for place in places:
        if place.doc == page.document.name and place.earliest is not None and place.earliest < len(nodes):
            node = nodes[place.earliest]
            if unnested and place.item is not None:
                node = _item(matcher.reading(page) if matcher else page, node, unnested, place.item)
            seen.append((place, _sighting(page, tree.root if node is tree.document else node)))
    return seen


def _item(page: Page, node: Any, value: PageValue, index: int) -> Any:
    """The node that an entry of the list was read from, or else the last on the way to it."""
    for hop in value.hops:
        finder = compile_hop(hop, page.tree.dialect)
        found = finder.all(page, node)[index] if hop.quantifier == "all" else finder.first(page, node)
        if found is None:
            break
        node = found
    return node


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
