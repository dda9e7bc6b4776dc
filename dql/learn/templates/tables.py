"""Finds the tables whose rows are records, by the code of ::cell()."""

from __future__ import annotations

from collections import Counter

from dql.learn.templates.pieces import Piece
from dql.values.cells import Table, table_of

_WIDEST = 40


def headed_rows(tables: list[Piece]) -> dict[Piece, list[Piece]]:
    """Each table's rows of data, if the tables have headings over their columns."""
    if any(piece.tag == "table" for piece in list(tables[0].walk())[1:]):
        return {}  # It lays a page out.
    grids = {piece: table_of(piece.page, piece.node) for piece in tables}
    grids = {piece: grid for piece, grid in grids.items() if len(_headings(grid)) > 1}
    if 2 * len(grids) <= len(tables):
        return {}
    # A first row of plain cells is one of headings if it hardly changes. Two cells may be a label and its value.
    counts = Counter(name for grid in grids.values() for name in _headings(grid))
    steady = [count for count in counts.values() if count > max(1, len(tables) / 2)]
    is_steady = len(steady) > 2 and sum(steady) >= 0.75 * counts.total()
    if not (is_steady or all(map(_is_marked_up, grids.items()))):
        return {}
    rows = {
        piece: [each for each in piece.walk() if each.texts and len(grid.body.get(each.node, ())) > 1]
        for piece, grid in grids.items()
    }
    return {piece: found for piece, found in rows.items() if found}


def cells_by_heading(rows: list[Piece]) -> dict[str, dict[Piece, Piece]]:
    """For each heading, the rows' cells under it. There are none if most headings are a single page's own."""
    columns: dict[str, dict[Piece, Piece]] = {}
    for row in rows:
        tree, cells = row.page.tree, {cell.node: cell for cell in row.children}
        grid = table_of(row.page, next(each for each in tree.ancestors(row.node) if tree.tag(each) == "table"))
        under = {each.start: cells.get(each.node) for each in grid.body[row.node]}
        for heading, (start, _) in list(grid.keys.items())[:_WIDEST]:
            if cell := under.get(start):
                columns.setdefault(heading, {})[row] = cell
    shared = {heading: cells for heading, cells in columns.items() if len({row.page for row in cells}) > 1}
    return shared if 2 * len(shared) > len(columns) else {}


def _headings(grid: Table) -> list[str]:
    return [name for name in grid.keys if grid.headings.get(name) and len(name) <= 80]


def _is_marked_up(table: tuple[Piece, Table]) -> bool:
    tree, grid = table[0].page.tree, table[1]
    row = grid.heading_rows[0]
    return tree.tag(tree.parent(row)) == "thead" or tree.tag(grid.grid[row][-1].node) == "th"
