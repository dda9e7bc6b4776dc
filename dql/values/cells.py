"""::cell() and ::cells: a table row's cells by their headings, with spans resolved."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import chain, combinations, takewhile
from typing import NamedTuple

from dql.dom.hidden import is_hidden
from dql.dom.page import Page
from dql.dom.pruned import JoinedTree, pruned
from dql.dom.text import collapse
from dql.dom.tree import RawNode, Tree
from dql.language.syntax import Accessor
from dql.util.names import distinct
from dql.values.reader import TEXT_MAP, CompileContext, Move, Reader

_GROUPS = ("thead", "tbody", "tfoot")
_DEEPEST = 6  # The levels of headings among which a name may skip some.


class _Cell(NamedTuple):
    start: int  # The columns that it covers.
    end: int
    last_row: float
    node: RawNode


def cell(accessor: Accessor, context: CompileContext) -> Move:
    heading = collapse(accessor.arguments[0].text)

    def move(page: Page, node: RawNode) -> tuple[Page, RawNode] | None:
        if not (place := _row_and_table(page.tree, node)):
            return None
        table = table_of(page, place[1])
        if table.columns(heading) is None:
            if context.diagnostics.headings.is_sampling(heading):
                context.diagnostics.headings.miss(heading, table.headings)
            return None
        context.diagnostics.headings.found.add(heading)
        return _read(page, *place, heading)

    return move


def cells(_: Accessor, __: CompileContext) -> Reader:
    def read(page: Page, node: RawNode) -> dict[str, str | None] | None:
        place = _row_and_table(page.tree, node)
        if not place or place[0] not in (table := table_of(page, place[1])).body:
            return None
        if table.is_regular(place[0]):
            nodes = (each.node for each in table.body[place[0]])
            return {
                key: without_hidden(page, each).text(each) for key, each in zip(table.keys, nodes, strict=True)
            } or None
        found = {key: _read(page, *place, key) for key in table.keys}
        return {key: each and each[0].text(each[1]) for key, each in found.items()} or None

    return Reader(read, TEXT_MAP)


def table_of(page: Page, element: RawNode, with_hidden: bool = True) -> Table:
    return page.remember((Table, element, with_hidden), lambda: Table(page, element, with_hidden))


def heading_over(page: Page, cell: RawNode) -> str:
    """The name by which ::cell() reads this cell from its row, if there is one."""
    if not (place := _row_and_table(page.tree, cell)):
        return ""
    table = table_of(page, place[1])
    start = next((each.start for each in table.body.get(place[0], ()) if each.node == cell), None)
    return next((name for name, columns in table.keys.items() if columns[0] == start and name in table.headings), "")


def _row_and_table(tree: Tree, node: RawNode) -> tuple[RawNode, RawNode] | None:
    enclosing = [node, *tree.ancestors(node)]
    row = next((each for each in enclosing if tree.tag(each) == "tr"), None)
    element = next((each for each in enclosing[1:] if tree.tag(each) == "table"), None)
    return None if row is None or element is None else (row, element)


def _read(page: Page, row: RawNode, element: RawNode, heading: str) -> tuple[Page, RawNode] | None:
    table = table_of(page, element)
    # A hidden cell takes up no column. Yet a style sheet may hide its heading, so the widths decide.
    if not table.fits(row):
        shown = table_of(page, element, with_hidden=False)
        table = shown if shown.fits(row) and shown.columns(heading) else table
    return table.read(page, row, heading)


class Table:
    def __init__(self, page: Page, table: RawNode, with_hidden: bool) -> None:
        tree = page.tree
        groups = _row_groups(tree, table)
        self._page = page
        self.grid = grid = {row: cells for group in groups for row, cells in _place(tree, group, with_hidden).items()}
        self.heading_rows = heading_rows = _heading_rows(page, grid)
        self.body = _body(page, grid, heading_rows)
        cells = list({each.node: each for row in heading_rows for each in grid[row]}.values())
        self._width = max((each.end for each in cells), default=0)
        self._names = names = {each.node: without_hidden(page, each.node).text(each.node) for each in cells}
        self._named = [each for each in cells if names[each.node]]
        self.headings: dict[str, tuple[int, int]] = {}
        narrowest_first = sorted(cells, key=lambda each: each.end - each.start)
        for name, columns in chain(
            ((names[each.node], each[:2]) for each in narrowest_first),
            _stacked(self._named if len(heading_rows) > 1 else [], names),
            ((page.text(each.node), each[:2]) for each in narrowest_first),
        ):
            self.headings.setdefault(name, columns)

    def columns(self, heading: str) -> tuple[int, int] | None:
        alike = (columns for name, columns in self.headings.items() if name.casefold() == heading.casefold())
        return self.headings.get(heading) or self.keys.get(heading) or next(alike, None)

    @cached_property
    def keys(self) -> dict[str, tuple[int, int]]:
        """A name for each column, from left to right. `columns` knows them all."""
        named = self._headed | self._other_columns(self._headed)
        # Of the columns with one name, that which ::cell() reads by it keeps it.
        order = sorted(named, key=lambda columns: (self.headings.get(named[columns]) != columns, columns))
        wanted = [named[columns] for columns in order]
        is_own = {name for name, columns in zip(wanted, order, strict=True) if self.headings.get(name) == columns}
        taken = [name for name in self.headings if name not in is_own]
        names = distinct(taken + wanted)[len(taken) :]
        return {name: columns for columns, name in sorted(zip(order, names, strict=True))}

    @cached_property
    def _headed(self) -> dict[tuple[int, int], str]:
        """The columns of each lowest heading, with the headings above it joined."""
        stacks: dict[int, list[_Cell]] = {}
        for each in self._named:
            for column in range(each.start, each.end):
                stacks.setdefault(column, []).append(each)
        named = {}
        for lowest in self._named:
            if all(stacks[column][-1] is lowest for column in range(lowest.start, lowest.end)):
                # A title across the whole table tells no column from another.
                above = [each for each in stacks[lowest.start][:-1] if each.end - each.start < self._width]
                named[lowest.start, lowest.end] = " ".join(self._names[each.node] for each in (*above, lowest))
        return named

    def is_regular(self, row: RawNode) -> bool:
        """Whether each key has one heading and one cell of the row, so that there is nothing to choose or join."""
        columns = [each[:2] for each in self.body[row]]
        return len(columns) == len(self._headed) and columns == list(self.keys.values()) and self.fits(row)

    def _other_columns(self, named: dict[tuple[int, int], str]) -> dict[tuple[int, int], str]:
        """Those with text that no heading reads: they have none, or share one with a cell before them."""
        owners = {column: columns for columns in named for column in range(*columns)}
        others = {}
        for row, cells in self.body.items():
            if not self.fits(row):  # Its hidden cells may be why, and then the others are read by the shown headings.
                shown = [each for each in cells if not is_hidden(self._page.tree, each.node)]
                if sum(each.end - each.start for each in shown) == self._width:
                    continue
            read: set[tuple[int, int]] = set()
            for each in cells:
                under = {owners[column] for column in range(each.start, each.end) if column in owners}
                if under - read and all(end - start == 1 for start, end in under):
                    continue
                if (text := without_hidden(self._page, each.node).text(each.node)) and not is_amount_part(text):
                    if under <= read:
                        name = named[owners[each.start]] if each.start in owners else f"column {each.start + 1}"
                        others[each.start, each.start + 1] = name
                    read |= under
        return others

    def fits(self, row: RawNode) -> bool:
        return max((each.end for each in self.body.get(row, ())), default=self._width) == self._width

    def read(self, page: Page, row: RawNode, heading: str) -> tuple[Page, RawNode] | None:
        start, end = self.columns(heading) or (0, 0)
        cells = self.body.get(row, [])
        under = [each for each in cells if each.start < end and each.end > start]
        if len(under) > 1:
            under = [each for each in under if not is_hidden(page.tree, each.node)] or under
        if not under:
            return None
        # An amount's parts stand under its own headings, or in a column beside it that has none.
        first, last = cells.index(under[0]), cells.index(under[-1])
        before = [each for each in cells[max(first - 1, 0) : first] if not self._headings_of(each)]
        after = [each for each in cells[last + 1 : last + 2] if not self._headings_of(each)]
        pages = {each.node: without_hidden(page, each.node) for each in (*before, *under, *after)}
        texts = {each: text for each in (*before, *under, *after) if (text := pages[each.node].text(each.node))}
        # Under a wide heading, the first cell may be just an icon or a blank.
        found = next((each for each in under if each in texts), under[0])
        if len(texts) > 1 and found in texts:
            own = self._headings_of(found)
            parts = [each for each in under if each in texts and self._headings_of(each) == own]
            parts = [each for each in before if texts.get(each) in ("(", "−") or _is_currency(texts.get(each))] + parts
            parts += [each for each in after if texts.get(each) in (")", "%", ")%", "%)")]
            if joined := _joined(page, [(each.node, texts[each]) for each in parts]):
                return joined
        return pages[found.node], found.node

    def _headings_of(self, cell: _Cell) -> list[_Cell]:
        return [each for each in self._named if each.start < cell.end and each.end > cell.start]


def without_hidden(page: Page, node: RawNode) -> Page:
    """The page, with what is hidden inside this cell left out of its text."""
    shown = pruned(page.shown, node, partial(is_hidden, page.tree))
    return page if shown is page.shown else Page(page.tree, page.document, page.whole, shown)


def is_amount_part(text: str) -> bool:
    """Whether a cell with this text only opens or closes an amount in the cell beside it."""
    return text in ("(", "−", ")", "%", ")%", "%)") or (len(text) < 8 and _is_currency(text))


def _is_currency(text: str | None) -> bool:
    from dql.values.currencies import CURRENCY

    return bool(text and re.fullmatch(rf"\(?{CURRENCY} ?\(?", text))


def _joined(page: Page, cells: list[tuple[RawNode, str]]) -> tuple[Page, RawNode] | None:
    """The cell with an amount's digits, reading as the whole amount: $ | (1,240 | ). None if it has no other parts."""
    from dql.values.amounts import is_unit

    opening = list(takewhile(lambda each: each[1] in ("(", "+", "−", "-", "–") or _is_currency(each[1]), cells))
    if len(opening) == len(cells):
        return None
    (main, digits), *others = cells[len(opening) :]
    if not re.search(r"\d", digits) and not any(_is_currency(text) for _, text in opening):
        return None
    closing = r"[)%]+|[.,]\d+[ )%]*" + r"|\d+" * digits.endswith((".", ","))
    parts = [*opening, (main, digits)]
    for node, text in others:
        # After a currency, another one opens the next amount.
        if not (re.fullmatch(closing, text) or (is_unit(text) and not (opening and _is_currency(text)))):
            break
        parts.append((node, text))
    if len(parts) == 1:
        return None
    shown = page.shown
    for node, _ in parts:
        shown = pruned(shown, node, partial(is_hidden, page.tree))
    # A whole cell keeps its distance: a word needs it, and a lone hyphen may mean "none".
    children = [
        child
        for node, text in parts
        for child in ([node] if node != main and re.search(r"[^\W\d]|[–-]", text) else shown.children(node))
    ]
    return Page(page.tree, page.document, page.whole, JoinedTree(shown, main, children)), main


def _stacked(cells: list[_Cell], names: dict[RawNode, str]) -> Iterator[tuple[str, tuple[int, int]]]:
    """Under stacked headings, "2024 Price" tells one Price from another. Names that skip no level come first."""
    stacks = [
        [*(above for above in cells[:place] if above.start <= each.start < above.end), each]
        for place, each in enumerate(cells)
    ]
    shorter = (
        (*some, stack[-1])
        for stack in stacks
        for count in range(1, min(len(stack), _DEEPEST) - 1)
        for some in combinations(stack[-_DEEPEST:-1], count)
    )
    for stack in chain(stacks, shorter):
        yield " ".join(names[each.node] for each in stack), (stack[-1].start, min(each.end for each in stack))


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


def _place(tree: Tree, rows: list[RawNode], with_hidden: bool) -> dict[RawNode, list[_Cell]]:
    """https://html.spec.whatwg.org/multipage/tables.html#algorithm-for-processing-rows"""
    grid = {}
    cells: list[_Cell] = []
    for number, row in enumerate(rows):
        from_above = [each for each in reversed(cells) if each.last_row >= number]
        cells, column = [], 0
        for node in tree.children(row):
            if tree.tag(node) in ("td", "th") and (with_hidden or not is_hidden(tree, node)):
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
