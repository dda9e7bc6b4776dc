"""The labels among a table's cells."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from dql.dom.hidden import is_hidden
from dql.dom.page import Page
from dql.dom.text import BLOCKS
from dql.dom.tree import RawNode
from dql.values.cells import is_amount_part, table_of, without_hidden
from dql.values.pairs.marks import COLONS, Mark, holds, is_link, is_value, is_wordy, mark_of, name_of, opens_with_label
from dql.values.pairs.pair import Pair, Words, listed

_SEVERAL = "has several cells beside it; read the one that you want with ::cell('Heading')"
_HEADING = "may be a column's heading; use ::cell(…) if it is, and a selector such as {td:first + td} if not"
_OF_FACTS = re.compile(r"(?i)spec|detail|attrib|propert|info|fact|feature")


def pairs_by_row(page: Page, table: RawNode) -> dict[RawNode, list[Pair]]:
    tree, layout = page.tree, table_of(page, table)
    rows = {row: [each.node for each in cells] for row, cells in layout.grid.items()}
    headings = [row for row in layout.heading_rows if _is_of_headings(page, row, rows[row])]
    has_columns = any(sum(bool(page.text(each)) for each in rows[row]) > 1 for row in headings)
    is_wide = has_columns and any(len(rows[row]) > 2 for row in headings)
    rows = {row: _spoken(page, cells) for row, cells in rows.items() if row not in headings}
    is_narrow = not is_wide and all(len(cells) <= 2 for cells in rows.values())
    first = next((row for row, cells in rows.items() if len(cells) == 2), None)
    found: dict[RawNode, Pair] = {}  # By the label's cell, which may span rows.
    for row, cells in rows.items():
        pairs = list(_marked(page, cells))
        if is_wide and len(cells) > 2:
            pairs = [each._replace(doubt=_SEVERAL) for each in pairs]
        elif not pairs and is_narrow and _is_plain_pair(page, cells):
            is_sure = row != first or has_columns or _is_no_heading(page, table, list(rows.values()))
            pairs = [Pair(_name(page, cells[0]), cells[0], cells[1:], "" if is_sure else _HEADING)]
        for pair in pairs:
            earlier = found.get(pair.node)
            found[pair.node] = (
                earlier._replace(pieces=[*earlier.pieces, *pair.pieces], doubt=earlier.doubt or pair.doubt)
                if earlier
                else pair
            )
    by_row: dict[RawNode, list[Pair]] = {}
    for pair in found.values():
        cells = list(dict.fromkeys(pair.pieces))
        pieces = _amount(page, cells) or listed(page, cells)
        by_row.setdefault(tree.parent(pair.node), []).append(pair._replace(pieces=pieces))
    return by_row


def _is_of_headings(page: Page, row: RawNode, cells: Sequence[RawNode]) -> bool:
    """::cell() takes any first row for headings. Here the markup has to say so."""
    tree = page.tree
    if len(cells) == 2 and [tree.tag(each) for each in cells] == ["th", "td"]:
        return False
    filled = [each for each in cells if page.text(each)]
    if tree.tag(tree.parent(row)) == "thead":
        return True
    is_marked = len(filled) > 1 and all(mark_of(page, each) for each in filled)
    return is_marked and page.text(filled[0])[-1] not in COLONS and len({tree.tag(each) for each in filled}) == 1


def _spoken(page: Page, cells: list[RawNode]) -> list[RawNode]:
    """Less the hidden cells, and those that hold just a label's colon."""
    cells = [each for each in cells if not is_hidden(page.tree, each)] or cells
    return [each for each in cells if page.text(each) not in tuple(COLONS)]


def _marked(page: Page, cells: list[RawNode]) -> Iterator[Pair]:
    marks = [mark_of(page, each) for each in cells]
    for place, each in enumerate(cells[1:]):
        if not marks[place] and is_value(page.tree, each) and not is_value(page.tree, cells[place]):
            marks[place] = Mark.CLASS if is_wordy(page.text(cells[place])) else Mark.NONE
    if marks == [Mark.TAG, Mark.TAG] and [page.text(each)[-1] in COLONS for each in cells] == [True, False]:
        marks[1] = Mark.NONE
    opening = next((mark for each, mark in zip(cells, marks, strict=True) if page.text(each)), Mark.NONE)
    place = 0
    while place < len(cells):
        label, mark = cells[place], marks[place]
        place += 1
        if mark < Mark.COLON and not (mark and opening):
            continue
        # Straight after a label, a weaker mark is a value's looks. Further on, it is the next label's.
        ends = (n for n in range(place, len(cells)) if marks[n] >= (mark if n == place else min(mark, Mark.CLASS)))
        values = cells[place : next(ends, len(cells))]
        is_stacked = place > 1 and marks[place - 2] == mark and mark < Mark.COLON  # As in a row of headings.
        place += len(values)
        if mark != Mark.TAG:
            values = list(takewhile(lambda each: not _is_own_pair(page, each), values))
        filled = [each for each in values if page.text(each)]
        if values and not is_stacked:
            is_one = len(filled) < 2 or _amount(page, filled)
            yield Pair(_name(page, label), label, values, "" if is_one else _SEVERAL)


def _is_own_pair(page: Page, cell: RawNode) -> bool:
    """In a table for layout, the next cell has a label and a value of its own."""
    return opens_with_label(page, cell) and not holds(page.tree, cell, {"table", "dl", "ul"})


def _amount(page: Page, cells: list[RawNode]) -> list[RawNode | Words]:
    """The pieces of an amount that is split over cells, if these are one."""
    filled = [each for each in cells if page.text(each)]
    if len(filled) < 2 or sum(not is_amount_part(page.text(each)) for each in filled) != 1:
        return []
    return [child for each in filled for child in page.tree.children(each)]


def _is_plain_pair(page: Page, cells: list[RawNode]) -> bool:
    if len(cells) != 2 or not is_wordy(page.text(cells[0])) or holds(page.tree, cells[0], BLOCKS - {"td", "p", "div"}):
        return False
    marks = [mark_of(page, each) for each in cells]
    is_layout = holds(page.tree, cells[1], {"table"}) or opens_with_label(page, cells[1])
    return not marks[0] and marks[1] <= Mark.BOLD and not is_layout and not is_link(page, cells[0])


def _is_no_heading(page: Page, table: RawNode, rows: list[list[RawNode]]) -> bool:
    """Of a first row that nothing marks. A heading is no measure, and what stands under it is all of one kind."""
    first, *below = (page.text(cells[1]) for cells in rows if len(cells) == 2)
    names = " ".join(page.tree.attribute(table, name) or "" for name in ("class", "id"))
    kinds = [bool(re.search(r"\d", text)) for text in below if re.search(r"\w", text) and text.lower() != "n/a"]
    is_measure = re.search(r"\d", re.sub(r"\b(?:19|20)\d\d\b|\b[QH]\d\b|\(.*\)", "", first))
    if not below or is_measure:
        return True
    return not all(kinds) and bool(
        _OF_FACTS.search(names) or re.search(r"\d", first) or 0 < sum(kinds) * 3 <= len(kinds) * 2
    )


def _name(page: Page, cell: RawNode) -> str:
    return name_of(without_hidden(page, cell).text(cell) or page.text(cell))
