"""Merges pages of one type into a tree of parts: constant, varying, optional or repeated."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from unicodedata import category

from dql.dom.page import Page
from dql.dom.text import BLOCKS
from dql.dom.tree import TEXT
from dql.learn.features.description import Description, describe
from dql.learn.features.places import text_before
from dql.learn.features.wording import has_meaning
from dql.learn.templates.alignment import Column, align
from dql.learn.templates.pieces import RUN, Piece, cut
from dql.learn.templates.runs import fold_runs
from dql.learn.templates.tables import cells_by_heading, headed_rows
from dql.values.pairs.marks import COLONS

_MOST_RECORDS = 80  # Of one kind, to learn from.
_DEEPEST_RECORDS = 2
_PROSE_TAGS = frozenset([TEXT, *"p ul ol pre blockquote h2 h3 h4 em i b strong code".split()])


@dataclass(eq=False)
class Part:
    found: dict[Piece, list[Piece]]  # By scope: the root of a page, or a record.
    parent: Part | None = None
    repeats: bool = False
    optional: bool = False
    heading: str = ""  # For a cell, that by which ::cell() reads it from its row.
    children: list[Part] = field(default_factory=list)
    examples: list[Piece] = field(default_factory=list)  # The pieces that its children were learnt from.
    text_varies: bool = False  # Its whole text is an argument.
    is_constant: bool = False
    name: str = ""  # The selector that found it, where aligning did not.

    @property
    def tag(self) -> str:
        return self.examples[0].tag

    @cached_property
    def marks(self) -> list[str]:
        """Those that all its pieces have."""
        return _shared_marks(self.examples)

    @cached_property
    def described(self) -> list[Description]:
        """Its first piece in the first scope, and in the last."""
        firsts = [run[0] for run in self.found.values()]
        filled = [piece for piece in firsts if piece.texts] or firsts
        return [describe(piece.page, piece.node) for piece in dict.fromkeys([filled[0], filled[-1]])]

    @cached_property
    def label(self) -> str:
        """Words that differ from page to page are no label."""
        labels = (each.label or _before_colon(each) for each in self.described)
        first = self.heading or next(labels)
        return first if self.heading or (first and next(labels, first) == first) else ""

    def walk(self) -> Iterator[Part]:
        yield self
        for child in self.children:
            yield from child.walk()


def induce(pages: list[Page]) -> Part:
    roots = [cut(page, page.tree.root, page.tree.tag(page.tree.root)) for page in pages]
    counts = Counter(text for root in roots for text in set(root.texts))
    recurring = frozenset(text for text, count in counts.items() if count >= max(2, 0.4 * len(roots)))
    _forget_rare_marks(roots)
    template = Part({root: [root] for root in roots})
    _fill(template, recurring, 0)
    return template


def _before_colon(node: Description) -> str:
    return text_before(node.page, node.node) if node.text.startswith(tuple(COLONS)) else ""


def _shared_marks(pieces: list[Piece]) -> list[str]:
    return [mark for mark in pieces[0].marks if all(mark in piece.marks for piece in pieces)]


def _forget_rare_marks(roots: list[Piece]) -> None:
    """An id that few pages have, such as a section's slug, is an argument and names no part."""
    marked = [[piece for piece in root.walk() if piece.marks] for root in roots]
    counts = Counter(mark for pieces in marked for mark in {mark for piece in pieces for mark in piece.marks})
    fewest = {"#": max(2, len(roots) // 5), ".": 1 + (len(roots) > 3), "[": 2}
    rare = {mark for mark, count in counts.items() if count < fewest[mark[0]]}
    for piece in chain.from_iterable(marked):
        if not rare.isdisjoint(piece.marks):
            piece.marks = tuple(mark for mark in piece.marks if mark not in rare)


def _fill(part: Part, recurring: frozenset[str], nesting: int) -> None:
    scopes = {piece: scope for scope, pieces in part.found.items() for piece in pieces}
    part.examples = pieces = list(scopes)
    if len({tuple(piece.content for piece in run) for run in part.found.values()}) == 1:
        part.is_constant = True
        return
    if part.repeats:
        part.examples = pieces = _spread(pieces)
        scopes = {piece: piece for piece in pieces}
        nesting += 1
    if part.tag == "table" and (rows := headed_rows(pieces)):
        part.children = [_rows({scopes[table]: found for table, found in rows.items()}, part)]
        return
    if part.parent and _is_one_text(pieces, recurring):
        part.text_varies = len({piece.text for piece in pieces if piece.texts}) > 1
        return
    fold_runs(pieces, recurring)
    columns = align(pieces, recurring)
    part.text_varies = part.tag == "h1"  # Whole, as well as in its parts.
    if part.parent and part.tag not in ("body", "head") and _is_free_form(columns, len(pieces)):
        part.text_varies = True
        columns = [column for column in columns if _is_fixture(column, len(pieces))]
    for column in columns:
        # What one page alone has cannot be told from its arguments.
        if len(column.runs) > 1 or len(pieces) < 4:
            found = {scopes[parent]: run.pieces for parent, run in column.runs.items()}
            repeats = any(len(run) > 1 for run in found.values())
            part.children.append(Part(_unwrapped(found) if repeats else found, part, repeats, len(found) < len(pieces)))
    too_deep = nesting >= _DEEPEST_RECORDS and any(child.repeats for child in part.children)
    if part.parent and part.tag not in ("body", "head") and (too_deep or _is_ragged(part, recurring)):
        part.children = []
        part.text_varies = True
    for child in part.children:
        _fill(child, recurring, nesting)


def _spread(records: list[Piece]) -> list[Piece]:
    count = min(len(records), _MOST_RECORDS)
    return [records[n * len(records) // count] for n in range(count)]


def _unwrapped(found: dict[Piece, list[Piece]]) -> dict[Piece, list[Piece]]:
    """The record is the element with a meaningful name, not the cell of a grid that holds it."""
    inner = found
    while True:
        pieces = [piece for run in inner.values() for piece in run]
        if any(map(has_meaning, _shared_marks(pieces))):
            return inner
        if any(len(each.children) != 1 or each.children[0].tag == TEXT for each in pieces):
            return found
        inner = {scope: [piece.children[0] for piece in run] for scope, run in inner.items()}


def _rows(found: dict[Piece, list[Piece]], table: Part) -> Part:
    """A table's columns are told by their headings, so they need no aligning. A cell is one text, and its link."""
    rows = Part(found, table, repeats=True, examples=_spread([row for run in found.values() for row in run]))
    for heading, cells in cells_by_heading(rows.examples).items():
        cell = Part({row: [each] for row, each in cells.items()}, rows, heading=heading, text_varies=True)
        cell.examples = list(cells.values())
        links = {row: [a for a in each.walk() if "href" in a.values][:1] for row, each in cells.items()}
        if links := {row: link for row, link in links.items() if link}:
            cell.children = [Part(links, cell, heading=heading, examples=[link for [link] in links.values()])]
        rows.children.append(cell)
    return rows


def _is_one_text(pieces: list[Piece], recurring: frozenset[str]) -> bool:
    """A single value whose markup varies, as when only some names are links, or running text."""
    if pieces[0].tag in ("head", "body", RUN) or _has_labelled_lines(pieces):
        return False
    layouts = {tuple(child.tag for child in piece.children) for piece in pieces if piece.children}
    if layouts <= {(TEXT,)}:
        return True
    if pieces[0].tag == "a" and any(TEXT in layout for layout in layouts) and BLOCKS.isdisjoint(chain(*layouts)):
        return True
    if all(map(_is_amount, pieces)):
        return True
    if all(len(piece.texts) <= 1 for piece in pieces):
        return (TEXT,) in layouts
    if len(layouts) > 1 and 2 * sum(map(_is_sentences, pieces)) > len(pieces):
        return True
    if len(layouts) == 1 or _has_labels(pieces, recurring):
        return False
    worded = sum(
        any(
            child.tag == TEXT and child.lead not in recurring and any(map(str.isalnum, child.lead))
            for child in children
        )
        for children in (piece.children for piece in pieces)
    )
    has_named_parts = _has_named_parts(pieces)
    is_inline = not any(tag in BLOCKS for layout in layouts for tag in layout)
    return 2 * worded >= len(pieces) and not has_named_parts and (is_inline or len(layouts) > len(pieces) / 2)


def _has_labelled_lines(pieces: list[Piece]) -> bool:
    openings = Counter(child.opening for piece in pieces for child in piece.children if child.opening)
    return sum(count >= max(2, 0.4 * len(pieces)) for count in openings.values()) > 1


def _is_amount(piece: Piece) -> bool:
    """A number, with its currency's sign in an element of its own."""
    signs = [text for text in piece.texts if len(text) == 1 and category(text) == "Sc"]
    return len(piece.texts) == len(piece.children) == 2 and len(signs) == 1


def _is_sentences(piece: Piece) -> bool:
    """Whether most of it is a good many words of its own, with no label among them."""
    own = sum(len(child.lead.split()) for child in piece.children if child.tag == TEXT)
    has_label = any(len(text) < 25 and text.endswith(":") for text in piece.texts)
    return own >= 15 and 2 * own > len(piece.text.split()) and not has_label and piece.tag == "p"


def _has_named_parts(pieces: list[Piece]) -> bool:
    return any(2 * count > len(pieces) for count in _named_children(pieces).values())


def _named_children(pieces: list[Piece]) -> Counter[str]:
    return Counter(
        step
        for piece in pieces
        for step, count in Counter(child.step for child in piece.children if child.marks and child.texts).items()
        if count == 1
    )


def _has_labels(pieces: list[Piece], recurring: frozenset[str]) -> bool:
    counts = Counter(text for piece in pieces for text in recurring.intersection(piece.texts) if len(text) > 1)
    return any(count >= 0.7 * len(pieces) and any(map(str.isalpha, text)) for text, count in counts.items())


def _is_free_form(columns: list[Column], total: int) -> bool:
    """Whether many unlabelled children come and go, as in an article's body."""
    loose = [column for column in columns if len(column.runs) < 0.6 * total]
    labelled = sum(bool(column.examples[0].label or column.examples[0].after) for column in loose)
    worded = sum(column.examples[0].pieces[0].tag in _PROSE_TAGS for column in loose)
    return len(loose) >= max(8, 0.65 * len(columns)) and 3 * labelled < len(loose) and 3 * worded >= len(loose)


def _is_fixture(column: Column, total: int) -> bool:
    """A heading, a named element or a labelled value, which free text round it does not swallow."""
    run = column.examples[0]
    is_telling = run.pieces[0].tag == "h1" or bool(run.pieces[0].marks) or (run.label + run.after).endswith(":")
    return is_telling and len(column.runs) >= 0.6 * total


def _is_ragged(part: Part, recurring: frozenset[str]) -> bool:
    """Whether its children follow no pattern, as in a description that someone formatted freely."""
    pieces = part.examples
    if len(pieces) < 4 or _has_labels(pieces, recurring) or any(child.repeats for child in part.children):
        return False
    if _has_labelled_lines(pieces):
        return False
    steady = [child for child in part.children if len(child.found) >= 0.6 * len(pieces)]
    return not steady and not _has_named_parts(pieces)
