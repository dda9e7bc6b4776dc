"""Merges pages of one type into a tree of parts: constant, varying, optional or repeated."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from unicodedata import category

from dql.dom.text import BLOCKS
from dql.dom.tree import TEXT
from dql.learn.templates.alignment import Column, align
from dql.learn.templates.pieces import RUN, Piece
from dql.learn.templates.runs import fold_runs

_MOST_RECORDS = 80  # Of one kind, to learn from.
_DEEPEST_RECORDS = 2
_CHOICE_TAGS = frozenset("a button li option title".split())  # Their text is no label for what follows.
_PROSE_TAGS = frozenset([TEXT, *"p ul ol pre blockquote h2 h3 h4 em i b strong code".split()])


@dataclass(eq=False)
class Part:
    found: dict[Piece, list[Piece]]  # By scope: the root of a page, or a record.
    parent: Part | None = None
    repeats: bool = False
    optional: bool = False
    label: str = ""  # The constant words just before it.
    children: list[Part] = field(default_factory=list)
    examples: list[Piece] = field(default_factory=list)  # The pieces that its children were learnt from.
    text_varies: bool = False  # Its whole text is an argument.
    varying_attributes: list[str] = field(default_factory=list)
    is_constant: bool = False

    @property
    def tag(self) -> str:
        return self.examples[0].tag

    @property
    def marks(self) -> list[str]:
        """Those that all its pieces have."""
        return [mark for mark in self.examples[0].marks if all(mark in piece.marks for piece in self.examples)]

    def walk(self) -> Iterator[Part]:
        yield self
        for child in self.children:
            yield from child.walk()


def induce(roots: list[Piece]) -> Part:
    counts = Counter(text for root in roots for text in set(root.texts))
    recurring = frozenset(text for text, count in counts.items() if count >= max(2, 0.4 * len(roots)))
    _forget_rare_marks(roots)
    template = Part({root: [root] for root in roots})
    _fill(template, recurring, 0)
    _label(template, "")
    return template


def _forget_rare_marks(roots: list[Piece]) -> None:
    """An id that few pages have, such as a section's slug, is an argument and names no part."""
    counts = Counter(mark for root in roots for mark in {mark for piece in root.walk() for mark in piece.marks})
    fewest = {"#": max(2, len(roots) // 5), ".": 1 + (len(roots) > 3), "[": 2}
    for root in roots:
        for piece in root.walk():
            piece.marks = tuple(mark for mark in piece.marks if counts[mark] >= fewest[mark[0]])


def _fill(part: Part, recurring: frozenset[str], nesting: int) -> None:
    scopes = {piece: scope for scope, pieces in part.found.items() for piece in pieces}
    part.examples = pieces = list(scopes)
    if len({tuple(piece.content for piece in run) for run in part.found.values()}) == 1:
        part.is_constant = True
        return
    if part.repeats:
        if len(pieces) > _MOST_RECORDS:
            part.examples = pieces = [pieces[n * len(pieces) // _MOST_RECORDS] for n in range(_MOST_RECORDS)]
        scopes = {piece: piece for piece in pieces}
        nesting += 1
    names = dict.fromkeys(name for piece in pieces for name in piece.values)
    part.varying_attributes = [name for name in names if len({p.values[name] for p in pieces if name in p.values}) > 1]
    if part.parent and _is_one_text(pieces, recurring):
        part.text_varies = len({piece.text for piece in pieces if piece.texts}) > 1
        return
    fold_runs(pieces, recurring)
    columns = align(pieces, recurring)
    if part.parent and part.tag not in ("body", "head") and _is_free_form(columns, len(pieces)):
        part.text_varies = True
        columns = [column for column in columns if _is_fixture(column, len(pieces))]
    for column in columns:
        # What one page alone has cannot be told from its arguments.
        if len(column.runs) > 1 or len(pieces) < 4:
            found = {scopes[parent]: run.pieces for parent, run in column.runs.items()}
            repeats = any(len(run) > 1 for run in found.values())
            part.children.append(Part(found, part, repeats, len(found) < len(pieces)))
    too_deep = nesting >= _DEEPEST_RECORDS and any(child.repeats for child in part.children)
    if part.parent and part.tag not in ("body", "head") and (too_deep or _is_ragged(part, recurring)):
        part.children = []
        part.text_varies = True
    for child in part.children:
        _fill(child, recurring, nesting)


def _is_one_text(pieces: list[Piece], recurring: frozenset[str]) -> bool:
    """A single value whose markup varies, as when only some names are links, or running text."""
    if pieces[0].tag in ("head", "body", RUN) or _has_labelled_lines(pieces):
        return False
    layouts = {tuple(child.tag for child in piece.children) for piece in pieces if piece.children}
    if layouts <= {(TEXT,)}:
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


def _label(part: Part, label: str) -> str:
    """Give each part the constant words that precede it. Returns those that precede what follows."""
    part.label = label
    texts = next((piece.texts for piece in part.examples if piece.texts), [])
    if part.text_varies and not part.children:
        return ""
    if not part.children and (words := [text for text in texts if any(map(str.isalpha, text))]):
        label = words[0] if len(words) == 1 else ""
    for previous, child in zip([None, *part.children], part.children, strict=False):
        is_stray = previous and previous.optional and previous.is_constant and not child.optional  # A badge.
        label = _label(child, "" if is_stray else label)
    is_choice = part.tag in _CHOICE_TAGS and not label.endswith(":")
    return "" if part.repeats or is_choice or (part.children and len(texts) > 2) else label
