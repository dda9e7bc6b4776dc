"""Chooses how a query reaches a part on every page of the sample: by its name, else its label, else its place."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from dql.dom.tree import TEXT, RawNode
from dql.learn.candidates import Candidate, candidates, compounds, regions
from dql.learn.features.names import class_marks
from dql.learn.features.places import HEADINGS
from dql.learn.features.wording import DATA, FIELDS, best_mark, has_meaning, words_in
from dql.learn.matching import matches
from dql.learn.templates.pieces import RUN, Piece
from dql.learn.templates.template import Part
from dql.values.pairs.finding import pairs_at, pairs_in
from dql.values.pairs.marks import COLONS, key_of, name_of
from dql.values.pairs.pair import Pair

_CANDIDATES = 24  # From each example.
_PATIENCE = 8  # Tries at a better selector than one that works.
_GOOD = 2.0  # A plain selector that costs less ends the search.
_NARROWED = 4
_TOLERATED = 0.25  # The share of scopes on which a selector may disagree with the alignment.
_DIRECT = 2.2  # A dearer way from a label may skip over other parts.
_DOUBTFUL = 2.0  # This and the next two are added to a cost.
_NOT_UNIQUE = 1.0  # A first match is right less surely than an only one.
_LAYOUT = 1.2
_ENOUGH_PAGES = 4  # To show that words which are no label belong to the template.
_TELLING_TAGS = frozenset("h1 title time".split())
_HIGHEST = 8


class Place(NamedTuple):
    selector: str  # Empty for the scope itself.
    cost: float = 1.0
    label: str = ""  # The text on the page that it relies on, if any.
    reader: str = ""  # ::label or ::cell, which takes the label.
    agreement: float = 1.0  # The share of scopes on which it finds what aligning did.
    is_unique: bool = True


def origin(scope: Piece) -> RawNode:
    """Where a selector starts: at a record, or else at the document."""
    tree = scope.page.tree
    return tree.document if scope.node is tree.root else scope.node


def by_name(part: Part, scopes: list[Piece]) -> Place | None:
    """By a name of its own that nothing else has. This takes few tries, and most parts need no more."""
    marks = sorted(filter(has_meaning, part.marks), key=lambda mark: (DATA | FIELDS).isdisjoint(words_in(mark)))
    tags = [part.tag] * (part.tag in _TELLING_TAGS)
    names = [*tags, *marks[:3]] if part.tag == "h1" else [*marks[:3], *tags]
    places = (_try(Candidate(name, 1.0), part, scopes, 0) for name in filter(None, [*names, part.name]))
    return next((place for place in places if place.agreement == 1 and place.is_unique), None)


def by_label(part: Part, scopes: list[Piece]) -> Place | None:
    """With ::label(), from a named element round it, so that the same words elsewhere do no harm."""
    if part.repeats or not part.label or scopes[0].tag == RUN:
        return None
    scope, [piece, *_] = next(iter(part.found.items()))
    near = filter(piece.page.tree.is_element, [piece.node, *islice(piece.page.tree.ancestors(piece.node), 4)])
    if not any(_is_pair_for(pair, piece, part) for each in near for pair in pairs_at(piece.page, each)):
        return None
    for box in [*islice(_boxes(piece, scope), 2), ""]:
        mistakes = 0
        for each in scopes:
            tops = matches(each.page, box, origin(each))[:1] if box else [each.node]
            pairs = [pair for top in tops for pair in pairs_in(each.page, top).get(key_of(part.label), ())]
            wanted = [piece for piece in part.found.get(each, ()) if piece.texts]
            mistakes += any(not pairs or not _is_pair_for(pairs[0], piece, part) for piece in wanted)
            if len(pairs) > 1 or any(pair.doubt for pair in pairs) or mistakes > len(part.found) / 10:
                break
        else:
            return Place(box, 1.0, part.label, "label", 1 - mistakes / len(part.found))
    return None


def _is_pair_for(pair: Pair, piece: Piece, part: Part) -> bool:
    """Whether its value is the piece's text, less any label that opens that."""
    text = piece.text[len(part.label) :].lstrip(COLONS + " ") if piece.text.startswith(part.label) else piece.text
    return pair.label == part.label and pair.text(piece.page) in (piece.text, text)


def by_place(part: Part, scopes: list[Piece], arguments: set[str]) -> Place | None:
    """By what is round it. `arguments` are texts that vary, which no selector may lean on."""
    return _search(part, scopes, arguments) or _search_inside(part, scopes, arguments)


def _boxes(piece: Piece, scope: Piece) -> Iterator[str]:
    """The names of the elements round it, nearest first."""
    for each in islice(piece.page.tree.ancestors(piece.node), _HIGHEST):
        if each == scope.node or piece.page.tree.tag(each) in ("body", "html"):
            return
        if mark := best_mark(piece.page, each):
            yield mark


def _search(part: Part, scopes: list[Piece], arguments: set[str]) -> Place | None:
    scopes = sorted(scopes, key=lambda scope: scope not in part.found)
    best, tried, patience = None, set(), _PATIENCE
    for number, proposals in enumerate(_proposals(part, scopes, arguments)):
        for candidate in islice(proposals, _CANDIDATES):
            if best and best.agreement == 1 and (candidate.cost >= best.cost or (patience := patience - 1) < 0):
                break
            if candidate.selector in tried or not _is_general(candidate, part, arguments):
                continue
            tried.add(candidate.selector)
            place = _try(candidate, part, scopes, 1 - best.agreement if best else _TOLERATED)
            place = place._replace(cost=place.cost + _surcharge(place, part))
            if (place.agreement, -place.cost) > ((best.agreement, -best.cost) if best else (0.999 - _TOLERATED, 0)):
                best = place
        if best and best.agreement == 1 and (best.cost < _GOOD or number):
            break
    return best


def _search_inside(part: Part, scopes: list[Piece], arguments: set[str]) -> Place | None:
    """A wrapper on some pages, as round a sale price, puts different elements in one part. Their texts are alike."""
    found = {scope: list(map(_innermost, pieces)) for scope, pieces in part.found.items()}
    if part.repeats or not part.text_varies or found == part.found:
        return None
    return _search(replace(part, found=found), scopes, arguments)


def _innermost(piece: Piece) -> Piece:
    while len(piece.children) == 1 and piece.children[0].tag != TEXT:
        piece = piece.children[0]
    return piece


def is_doubtful(place: Candidate | Place, part: Part) -> bool:
    """Whether it leans on words that are not the part's label, such as a link's, which may be a value."""
    return bool(place.label) and place.label[-1] not in COLONS and name_of(place.label) != part.label


def _is_general(candidate: Candidate, part: Part, arguments: set[str]) -> bool:
    """A few pages may share a score, or an author's name, by chance."""
    if not candidate.selector.isprintable() or (candidate.label in arguments and is_doubtful(candidate, part)):
        return False
    if any(map(str.isdigit, candidate.label)) and candidate.label[-1] not in COLONS:
        return False
    return not is_doubtful(candidate, part) or len({scope.page for scope in part.found}) >= _ENOUGH_PAGES


def _surcharge(place: Place, part: Part) -> float:
    """A part's own name reads better than its label, and its label better than another's."""
    is_foreign = is_doubtful(place, part) or (place.label and part.marks and name_of(place.label) != part.label)
    steps = (step.partition(":")[0].partition(".") for step in place.selector.split())
    layout = sum(not has_meaning(mark) for _, _, name in steps for mark in class_marks(name))
    is_loose = place.label[-1] not in COLONS if place.label else "+" in place.selector and bool(part.marks)
    return _DOUBTFUL * bool(is_foreign) + is_loose / 2 + _NOT_UNIQUE * (not place.is_unique) + _LAYOUT * layout


def _proposals(part: Part, scopes: list[Piece], arguments: set[str]) -> Iterator[Iterator[Candidate]]:
    holders = list(part.found)
    scope, piece = holders[0], part.found[holders[0]][0]
    if scope.tag == RUN:
        yield _in_run(piece, scope, not part.repeats)
        return
    steps = [each for each in compounds(piece.page, piece.node) if each.cost <= 2][:2]
    plain = [Candidate(part.name, 1.0)] if part.name else steps * (origin(scope) is scope.node)
    for height, box in enumerate(islice(_boxes(piece, scope), 2)):
        plain += [Candidate(f"{box} {step.selector}", 1 + step.cost / 3 + height / 10) for step in steps]
    if (parent := piece.page.tree.parent(piece.node)) != scope.node and piece.page.tree.tag(parent) in HEADINGS:
        plain += [Candidate(f"{piece.page.tree.tag(parent)} {step.selector}", 1.5) for step in steps]
    yield iter(sorted(plain, key=lambda each: each.cost))
    for scope in dict.fromkeys([holders[0], holders[-1]]):
        piece = part.found[scope][0]
        yield candidates(piece.page, piece.node, origin(scope), first=not part.repeats)
    # What finds the part may find more: the row of headings above it, or its like in a box of related items.
    best = list(islice(candidates(piece.page, piece.node, origin(scope), first=not part.repeats), 2 * _NARROWED))
    for test in (":has(> td)", ":not(:first-child)", ":has(> td + td)") if part.repeats and part.tag == "tr" else ():
        yield (each._replace(selector=each.selector + test, cost=each.cost + 1) for each in best)
    for region in islice(regions(piece.page, piece.node, origin(scope)), _NARROWED) if part.optional else ():
        yield (
            Candidate(f"{region.selector} {each.selector}", each.cost + region.cost, each.label)
            for each in best
            if each.selector[0] != ">"
        )
    outer = part.parent if part.repeats and part.parent and not part.parent.repeats else None
    if outer and outer.parent and scope in outer.found and (around := _search(outer, scopes, arguments)):
        ways = [f"> {step.selector}" for step in steps] + [step.selector for step in steps]
        ways += ["tr:has(> td)", "tr:not(:first-child)", "tr:not(:first-child):has(> td + td)"] * (part.tag == "tr")
        yield (Candidate(f"{around.selector} {way}", around.cost + 1, around.label) for way in ways)


def _in_run(piece: Piece, run: Piece, first: bool) -> Iterator[Candidate]:
    """From the first of a record's siblings, across to the one that holds the piece, and down."""
    across = ""
    for sibling in run.children:
        if sibling is not run.children[0]:
            across += f"+ {compounds(piece.page, sibling.node)[0].selector} "
        if sibling is piece:
            yield Candidate(across.strip(), 0.5)
        for each in candidates(piece.page, piece.node, sibling.node, first=first):
            yield each._replace(selector=across + each.selector)


def _try(candidate: Candidate, part: Part, scopes: list[Piece], tolerated: float) -> Place:
    """It stops counting mistakes once there are too many."""
    mistakes, is_unique = 0.0, True
    # A match where the alignment saw nothing may be the alignment's oversight, and surely is under the part's label.
    is_direct = candidate.label and name_of(candidate.label) == part.label and candidate.cost < _DIRECT
    for scope in scopes:
        page = scope.page
        found = list(matches(page, candidate.selector, origin(scope))) if candidate.selector else [scope.node]
        wanted = [piece.node for piece in part.found.get(scope, ())]
        if len(found) > 1 and not part.repeats:
            is_unique = is_unique and bool(page.text(found[0])) and len(set(map(page.text, found[:10]))) == 1
        if (found if part.repeats else found[:1]) != wanted:
            mistakes += 1 if wanted else 0 if is_direct else 0.5
            if mistakes > tolerated * len(part.found) + 0.01:
                break
    return Place(candidate.selector, candidate.cost, candidate.label, "", 1 - mistakes / len(part.found), is_unique)
