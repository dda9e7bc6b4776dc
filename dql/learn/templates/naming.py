"""Words for what a part holds, from the labels and names round it."""

from __future__ import annotations

import re
from collections import Counter

from dql.dom.tree import TEXT
from dql.learn.features.names import is_utility
from dql.learn.matching import matches
from dql.learn.templates.pieces import Piece
from dql.learn.templates.template import Part

_TAG_NAMES = {"title": "page title", "a": "link", "img": "image", "li": "item", "tr": "row", "p": "paragraph"}
_TAG_NAMES |= {f"h{level}": "heading" for level in range(1, 7)} | {"td": "cell", "time": "time", "option": "option"}


def called(part: Part) -> str:
    """By the label in it or before it, else by its own name or that of what closely encloses it."""
    openings = Counter(re.split("[:：]", piece.lead)[0] for piece in part.examples if re.search("[:：]", piece.lead))
    for opening, count in openings.most_common(1):
        if part.text_varies and count == len(part.examples) and _is_wording(opening) and part.tag != "title":
            return opening
    label = part.label if _is_wording(part.label) else ""
    if label.endswith((":", "：")):
        return label
    if told := _column_heading(part) or _icon_words(part):
        return told
    if own := mark_words(part) or ("heading" if part.tag == "h1" else ""):
        return own
    outer, height = part.parent, 0
    while outer and not outer.repeats and not mark_words(outer) and outer.tag != "h1":
        outer, height = outer.parent, height + 1
    enclosing = "" if not outer or outer.repeats or outer.tag in ("html", "body") else mark_words(outer) or "heading"
    by_tag = _TAG_NAMES.get(part.parent.tag if part.tag == TEXT and part.parent else part.tag, "")
    if part.tag == "title":
        return by_tag
    is_alone = height < 2 and outer is not None and sum(each.text_varies for each in outer.walk()) < 2
    return label or (enclosing if is_alone or enclosing == "heading" else by_tag or enclosing) or by_tag


def _column_heading(part: Part) -> str:
    """The text that always tops its cell's column, if it is all that the cell holds."""
    cell = part
    while cell.tag != "td" and cell.parent and not cell.repeats and len(cell.parent.children) == 1:
        cell = cell.parent
    headings = {_heading_of(piece) for piece in cell.examples[:20]} if cell.tag == "td" else set()
    return heading if len(headings) == 1 and _is_wording(heading := headings.pop()) else ""


def _heading_of(cell: Piece) -> str:
    page, tree = cell.page, cell.page.tree
    row = tree.parent(cell.node)
    table = next((each for each in tree.ancestors(row) if tree.tag(each) == "table"), None)
    if table is None or (top := matches(page, "tr", table)[0]) == row:
        return ""
    cells, headings = (list(filter(tree.is_element, tree.children(each))) for each in (row, top))
    is_headed = len(cells) == len(headings) and (len(cells) > 2 or {tree.tag(each) for each in headings} == {"th"})
    return page.text(headings[cells.index(cell.node)]) if is_headed else ""


def _icon_words(part: Part) -> str:
    icons = {piece.icon for piece in part.parent.examples} if part.parent else set()
    return icons.pop().partition("-")[2] if len(icons) == 1 else ""


def _is_wording(text: str) -> bool:
    return 0 < len(text.split()) <= 5 and sum(map(str.isalpha, text)) > 1 and "/" not in text[:1]


def mark_words(part: Part) -> str:
    """A naming attribute says most, then an id, then a class."""
    marks = sorted((mark for mark in part.marks if not is_utility(mark)), key=lambda mark: "[#.".index(mark[0]))
    return marks[0].rpartition("=")[2] if marks else ""
