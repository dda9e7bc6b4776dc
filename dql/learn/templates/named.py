"""Finds parts by their names alone, wherever they stand.

Aligning loses those in free-form text, such as a recipe's card in a blog post, and cuts a list short at a group's end.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from dql.dom.text import BLOCKS
from dql.dom.tree import TEXT
from dql.learn.features.wording import has_meaning
from dql.learn.templates.pieces import RUN, Piece
from dql.learn.templates.template import Part

_ITEM_TAGS = ("p", "li", "a")
_REACH = 2  # Named elements above an item that may stand for its list.
_MOST_BLOCKS, _MOST_TEXTS = 3, 60  # In one value.
_MOST_PARTS = 600


def named_parts(roots: list[Piece]) -> Iterator[Part]:
    """Those that vary, and that two pages or more have, and half of all."""
    sightings: dict[str, dict[Piece, list[Piece]]] = defaultdict(lambda: defaultdict(list))
    in_prose: set[Piece] = set()
    for root in roots:
        for selector, piece in _names(root, in_prose):
            sightings[selector][root].append(piece)
    seen: set[tuple[Piece, ...]] = set()
    for selector, found in sorted(sightings.items(), key=lambda each: each[0].count(" ")):
        if len(found) < max(2, len(roots) / 2) or len({tuple(p.content for p in run) for run in found.values()}) == 1:
            continue
        # A value may be shown twice, as at the top of a page and again in its details.
        repeats = any(len({piece.text or piece.content for piece in run[:20]}) > 1 for run in found.values())
        found = {root: run if repeats else run[:1] for root, run in found.items()}
        pieces = [piece for run in found.values() for piece in run]
        is_sound = _is_list(found, in_prose) if repeats else not _is_box(pieces[0])
        if is_sound and tuple(pieces) not in seen and len(seen) < _MOST_PARTS and all(map(_is_line, pieces[:20])):
            seen.add(tuple(pieces))
            yield Part(found, None, repeats, len(found) < len(roots), examples=pieces, text_varies=True, name=selector)


def _names(root: Piece, in_prose: set[Piece]) -> Iterator[tuple[str, Piece]]:
    """A piece's own names, and those of the elements round it where it has none or shares them.

    It adds to `in_prose` those that stand among words, or in a listing of code.
    """
    counts = Counter(mark for piece in root.walk() for mark in piece.marks)
    pending: list[tuple[Piece, tuple[str, ...], str]] = [(root, (), "")]
    while pending:
        piece, above, parent = pending.pop()
        if piece.tag != RUN:
            own = [mark for mark in piece.marks if has_meaning(mark)] if piece.tag not in ("body", "html") else []
            own += [piece.tag] * (piece.tag in ("h1", "article", "main"))
            if piece.texts or piece.values:
                yield from ((mark, piece) for mark in own)
            rarest = min(own, key=counts.__getitem__, default="")
            if piece.texts and piece.tag in _ITEM_TAGS:
                yield from ((f"{mark} {piece.tag}", piece) for mark in dict.fromkeys(above))
            if parent and piece.texts and (piece.tag == "p" or (counts[rarest] > 2 >= counts[parent])):
                yield f"{parent} > {'p' if piece.tag == 'p' else rarest}", piece
            above, parent = (rarest, *above)[:_REACH] if rarest else above, rarest
        if elements := [child for child in reversed(piece.children) if child.tag != TEXT]:
            has_words = any(child.tag == TEXT and child.lead.count(" ") > 2 for child in piece.children)
            if has_words or piece.tag == "pre" or piece in in_prose:
                in_prose.update(each for each in elements if each.tag not in BLOCKS)
            pending += [(child, above, parent) for child in elements]


def _is_list(found: dict[Piece, list[Piece]], in_prose: set[Piece]) -> bool:
    """Whether its pieces are of one kind, and no words that happen to be marked up."""
    pieces = [piece for run in found.values() for piece in run]
    [(_, usual)] = Counter((piece.tag, piece.marks[:1]) for piece in pieces).most_common(1)
    is_pair = {len(run) for run in found.values()} == {2}
    return usual >= 0.7 * len(pieces) and not is_pair and 2 * sum(each in in_prose for each in pieces) < len(pieces)


def _is_box(piece: Piece) -> bool:
    """Whether it only holds other named things. The parts of an amount are no such things."""
    worded = [child for child in piece.children if any(map(str.isalpha, child.lead))]
    return len(worded) > 1 and all(any(map(has_meaning, child.marks)) for child in worded)


def _is_line(piece: Piece) -> bool:
    """Whether it is one value, and no box of several."""
    if not 1 < len(piece.texts) < _MOST_TEXTS:
        return len(piece.texts) < 2
    return sum(each.tag in BLOCKS and bool(each.texts) for each in piece.walk()) <= _MOST_BLOCKS
