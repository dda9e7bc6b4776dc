"""Finds records that have no element of their own, such as a heading and the paragraphs after it."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from dql.dom.tree import TEXT
from dql.learn.templates.clustering import overlap
from dql.learn.templates.pieces import RUN, Piece

_LONGEST = 8
_FEWEST = 4  # Whole runs, before they count as a pattern.
_REGULAR = 0.8


def fold_runs(parents: list[Piece], recurring: frozenset[str]) -> None:
    """Wrap each run of siblings in a piece of its own, which then repeats as any record does."""
    if parents[0].tag == "tr":
        return
    leaders = Counter(_kind(child) for parent in parents for child in parent.children if child.tag != TEXT)
    for leader in (kind for kind, count in leaders.items() if count >= len(parents) + _FEWEST):
        if pattern := _pattern(parents, leader, recurring):
            for parent in parents:
                parent.children = _folded(parent.children, pattern)
            return


def _kind(piece: Piece) -> str:
    return piece.tag + "".join(piece.marks[:1])


def _pattern(parents: list[Piece], leader: str, recurring: frozenset[str]) -> list[str]:
    """The kinds of a run that opens with `leader`, if such runs are regular and their openings are no labels."""
    starts = {each: [n for n, child in enumerate(each.children) if _kind(child) == leader] for each in parents}
    runs = [parent.children[start:stop] for parent in parents for start, stop in pairwise(starts[parent])]
    usual, count = Counter(tuple(map(_kind, run)) for run in runs).most_common(1)[0]
    if count < max(_FEWEST, _REGULAR * len(runs)) or not 1 < len(usual) <= _LONGEST or TEXT in usual:
        return []
    # Counted from the wrong member, as from each dd to the next dt, the last run falls short.
    lasts = [tuple(map(_kind, parent.children[found[-1] :])) for parent, found in starts.items() if found]
    if sum(last[:2] == usual[:2] for last in lasts) < _REGULAR * len(lasts):
        return []
    runs = [run for run in runs if tuple(map(_kind, run)) == usual]
    first, *others = runs[0]
    leads = [run[0].lead for run in runs if any(map(str.isalpha, run[0].lead))]
    is_labelled = sum(lead in recurring or lead.endswith((":", "：")) for lead in leads) > 0.4 * len(runs)
    is_striped = any(each.tag == first.tag and overlap(each.inside, first.inside) > 0.6 for each in others)
    says_more = len({tuple(text for each in run[1:] for text in each.texts) for run in runs}) > 1
    counts = set(map(len, starts.values()))
    is_list = len(counts) > 1 or min(counts) > _FEWEST
    return list(usual) if first.texts and is_list and says_more and not (is_labelled or is_striped) else []


def _folded(children: list[Piece], pattern: list[str]) -> list[Piece]:
    folded: list[Piece] = []
    for child in children:
        last = folded[-1] if folded and folded[-1].tag == RUN else None
        if _kind(child) == pattern[0]:
            folded.append(
                Piece(child.page, child.node, RUN, child.marks, {}, [child], list(child.texts), child.content)
            )
        elif last and [_kind(child)] == pattern[len(last.children) :][:1]:
            last.children.append(child)
            last.texts += child.texts
            last.content = hash((last.content, child.content))
        else:
            folded.append(child)
    return folded
