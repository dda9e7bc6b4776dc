"""Chooses the selector that finds a part on every page of the sample."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from dql.dom.tree import TEXT, RawNode
from dql.learn.candidates import Candidate, candidates, compounds, regions, selectors_in
from dql.learn.matching import matches
from dql.learn.reading import Unit
from dql.learn.templates.pieces import RUN, Piece
from dql.learn.templates.template import Part

ITSELF = ":scope"
_CANDIDATES = 30  # From each example.
_NARROWED = 6
_TOLERATED = 0.25  # The share of scopes on which a selector may disagree with the alignment.
_DIRECT = 2.2  # A dearer way from a label may skip over other parts.
_STRANGE_LABEL = 2.0
_NOT_UNIQUE = 1.0  # Added to the cost: a first match is right less surely than an only one.


def origin(scope: Piece) -> RawNode:
    """Where a selector starts: at a record, or else at the document."""
    tree = scope.page.tree
    return tree.document if scope.node is tree.root else scope.node


def locate(part: Part, scopes: list[Piece], arguments: set[str]) -> Candidate | None:
    """`arguments` are texts that vary, which are no labels however many pages have them."""
    scopes = sorted(scopes, key=lambda scope: scope not in part.found)
    best, fewest = None, _TOLERATED * len(part.found) + 0.01
    tried = set()
    for proposals in _proposals(part, scopes, arguments):
        for candidate in islice(proposals, _CANDIDATES):
            if best and fewest == 0 and candidate.cost >= best.cost:
                break
            if candidate.selector in tried or not candidate.selector.isprintable():
                continue
            if candidate.label in arguments and is_doubtful(candidate, part):
                continue
            tried.add(candidate.selector)
            mistakes, is_unique = _try(candidate, part, scopes, fewest)
            cost = candidate.cost + (0 if is_unique or part.repeats else _NOT_UNIQUE)
            cost += _label_cost(candidate, part)
            if mistakes < fewest or (best and mistakes == fewest and cost < best.cost):
                best, fewest = candidate._replace(cost=cost), mistakes
        if fewest == 0:
            break
    return best


def locate_text(part: Part, scopes: list[Piece], arguments: set[str]) -> Candidate | None:
    """A wrapper on some pages, as round a sale price, puts different elements in one part. Their texts are alike."""
    found = {scope: list(map(_innermost, pieces)) for scope, pieces in part.found.items()}
    if part.repeats or not part.text_varies or found == part.found:
        return None
    return locate(replace(part, found=found), scopes, arguments)


def _innermost(piece: Piece) -> Piece:
    while len(piece.children) == 1 and piece.children[0].tag != TEXT:
        piece = piece.children[0]
    return piece


def is_doubtful(candidate: Candidate, part: Part) -> bool:
    """Whether it leans on words that are not the part's label, such as a link's, which may be a value."""
    return candidate.label not in ("", part.label) and not candidate.label.endswith(":")


def _label_cost(candidate: Candidate, part: Part) -> float:
    """A part's own name reads better than its label, and its label better than another's."""
    if is_doubtful(candidate, part):
        return _STRANGE_LABEL
    if not candidate.label or not part.marks:
        return 0
    return 0.3 if candidate.label == part.label else _STRANGE_LABEL


def _proposals(part: Part, scopes: list[Piece], arguments: set[str]) -> Iterator[Iterator[Candidate]]:
    holders = list(part.found)
    for scope in dict.fromkeys([holders[0], holders[-1]]):
        piece = part.found[scope][0]
        if scope.tag == RUN:
            found = selectors_in(Unit(piece.page, scope.node), piece.node, not part.repeats)
            yield (each._replace(selector=each.selector or ITSELF) for each in found)
        else:
            yield candidates(piece.page, piece.node, origin(scope), first=not part.repeats)
    if scope.tag == RUN:
        return
    # What finds the part may find more: the row of headings above it, or its like in a box of related items.
    best = list(islice(candidates(piece.page, piece.node, origin(scope), first=not part.repeats), _CANDIDATES))
    if part.repeats and part.tag == "tr":
        yield (each._replace(selector=each.selector + ":not(:first-child)", cost=each.cost + 1) for each in best)
    for region in islice(regions(piece.page, piece.node, origin(scope)), _NARROWED) if part.optional else ():
        yield (
            Candidate(f"{region.selector} {each.selector}", each.cost + region.cost, each.label)
            for each in best[: 2 * _NARROWED]
            if each.selector[0] != ">"
        )
    if part.repeats and part.parent and not part.parent.repeats and (outer := locate(part.parent, scopes, arguments)):
        steps = compounds(piece.page, piece.node)
        yield (Candidate(f"{outer.selector} > {step.selector}", outer.cost + step.cost) for step in steps)


def _try(candidate: Candidate, part: Part, scopes: list[Piece], enough: float) -> tuple[float, bool]:
    """How many scopes it is wrong on, counted only until past `enough`, and whether it never matches twice."""
    mistakes, is_unique = 0.0, True
    # A match where the alignment saw nothing may be the alignment's oversight, and surely is under the part's label.
    surplus = 0 if part.label and candidate.label == part.label and candidate.cost < _DIRECT else 0.5
    for scope in scopes:
        found = list(matches(scope.page, candidate.selector, origin(scope)))
        wanted = [piece.node for piece in part.found.get(scope, ())]
        is_unique = is_unique and len(found) < 2
        if (found if part.repeats else found[:1]) != wanted:
            mistakes += 1 if wanted else surplus
            if mistakes > enough:
                break
    return mistakes, is_unique
