"""::cell(): a table row's cell under a heading, with spans resolved."""

from __future__ import annotations

import re
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.text import collapse
from dql.dom.tree import RawNode, Tree
from dql.language.syntax import Accessor
from dql.values.reader import Move, Setting

_GROUPS = ("thead", "tbody", "tfoot")


class _Cell(NamedTuple):
    start: int  # The columns that it covers.
    end: int
    last_row: float
    node: RawNode


def cell(accessor: Accessor, setting: Setting) -> Move:
    heading = collapse(accessor.arguments[0].text)

    def move(page: Page, node: RawNode) -> tuple[Page, RawNode] | None:
        tree = page.tree
        enclosing = [node, *tree.ancestors(node)]
        row = next((each for each in enclosing if tree.tag(each) == "tr"), None)
        element = next((each for each in enclosing[1:] if tree.tag(each) == "table"), None)
        if row is None or element is None:
            return None
        table = page.remember(("table", element), lambda: _Table(page, element))
        if (columns := table.columns(heading)) is None:
            if setting.remarks.headings.is_sampling(heading):
                setting.remarks.headings.miss(heading, table.headings)
            return None
        setting.remarks.headings.found.add(heading)
        under = [each.node for each in table.body.get(row, ()) if each.start < columns[1] and each.end > columns[0]]
        # Under a wide heading, the first cell may be just an icon or a blank.
        found = next((each for each in under if page.text(each)), under[0] if under else None)
        return None if found is None else (page, found)

    return move


class _Table:
    def __init__(self, page: Page, table: RawNode) -> None:
        tree = page.tree
        grid = {row: cells for group in _row_groups(tree, table) for row, cells in _place(tree, group).items()}
        heading_rows = _heading_rows(page, grid)
        self.body = _body(page, grid, heading_rows)
        self.headings: dict[str, tuple[int, int]] = {}
        cells = list({each.node: each for row in heading_rows for each in grid[row]}.values())
        for each in sorted(cells, key=lambda each: each.end - each.start):
            self.headings.setdefault(page.text(each.node), (each.start, each.end))
        # Under stacked headings, "2024 Price" tells one Price from another.
        for place, each in enumerate(cells if len(heading_rows) > 1 else ()):
            for above in cells[:place]:
                if above.start <= each.start < above.end:
                    self.headings.setdefault(f"{page.text(above.node)} {page.text(each.node)}", each[:2])

    def columns(self, heading: str) -> tuple[int, int] | None:
        alike = (columns for name, columns in self.headings.items() if name.casefold() == heading.casefold())
        return self.headings.get(heading) or next(alike, None)


def _body(page: Page, grid: dict[RawNode, list[_Cell]], heading_rows: list[RawNode]) -> dict[RawNode, list[_Cell]]:
    """The rows below the headings, but for those that repeat them in <th> cells."""

    def is_repeat(cells: list[_Cell]) -> bool:
        return all(page.tree.tag(each.node) == "th" for each in cells) and any(
            [page.text(each.node) for each in cells] == [page.text(each.node) for each in grid[row]]
            for row in heading_rows
        )

    rows = list(grid)
    below = rows[rows.index(heading_rows[0]) :] if heading_rows else []
    return {row: grid[row] for row in below if row not in heading_rows and not is_repeat(grid[row])}


def _row_groups(tree: Tree, table: RawNode) -> list[list[RawNode]]:
    groups = [table, *(child for child in tree.children(table) if tree.tag(child) in _GROUPS)]
    groups.sort(key=lambda group: tree.tag(group) != "thead")
    return [[row for row in tree.children(group) if tree.tag(row) == "tr"] for group in groups]


def _place(tree: Tree, rows: list[RawNode]) -> dict[RawNode, list[_Cell]]:
    """https://html.spec.whatwg.org/multipage/tables.html#algorithm-for-processing-rows"""
    grid = {}
    cells: list[_Cell] = []
    for number, row in enumerate(rows):
        from_above = [each for each in reversed(cells) if each.last_row >= number]
        cells, column = [], 0
        for node in tree.children(row):
            if tree.tag(node) in ("td", "th"):
                while from_above and from_above[-1].start <= column:
                    cells.append(from_above.pop())
                    column = max(column, cells[-1].end)
                width, height = min(_span(tree, node, "colspan") or 1, 1000), _span(tree, node, "rowspan")
                cells.append(_Cell(column, column + width, number + height - 1 if height else float("inf"), node))
                column += width
        grid[row] = cells = cells + from_above[::-1]
    return grid


def _span(tree: Tree, node: RawNode, name: str) -> int:
    found = re.match(r"\s*\+?([0-9]{1,9})", tree.attribute(node, name) or "")
    return int(found[1]) if found else 1


def _heading_rows(page: Page, grid: dict[RawNode, list[_Cell]]) -> list[RawNode]:
    """Those of <thead>; else the first run of rows of <th>; else the first row, unless it is a label and its value."""
    tree = page.tree
    if rows := [row for row in grid if tree.tag(tree.parent(row)) == "thead"]:
        return rows
    for row, cells in grid.items():
        if {tree.tag(each.node) for each in cells if page.text(each.node)} == {"th"}:
            # After the columns' headings, one heading across the table opens a section.
            if len(cells) == 1 and rows and len(grid[rows[-1]]) > 1:
                break
            rows.append(row)
        elif rows or len(cells) > 1:
            break
    first = [row for row, cells in grid.items() if len(cells) > 1][:1] or list(grid)[:1]
    is_label_and_value = bool(first) and [tree.tag(each.node) for each in grid[first[0]]] == ["th", "td"]
    return rows or ([] if is_label_and_value else first)
