"""From the content of one page or more to a query for that of every page."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from dql.dom.describe import css_path
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.examples.fields import Choice
from dql.learn.examples.induction import Learnt, report
from dql.learn.examples.judge import confidence
from dql.learn.examples.ranking import ranked
from dql.learn.examples.sample import Sample
from dql.learn.reading import Reading, Recipe, Unit

NAME = "essence"
_HEIGHT = 8
_LITTLE_MORE = 1.25  # A wrapper with so little text of its own is as good as what it holds.
_RARE = 0.2  # What holds on such a share of the pages that its wrapper does is this page's own.
_FAR_MORE = 3


class _Wrapper(NamedTuple):
    choice: Choice
    size: int  # Of its text on the examples' pages.
    pages: int  # Of the sample, on which it has text.


def from_subtrees(sample: Sample, subtrees: Mapping[Page, RawNode], use: str) -> Learnt:
    """Pages that share no close wrapper have two layouts, and a selector each."""
    own = [_best(sample, {page: node}) or _by_path(page, node) for page, node in subtrees.items()]
    shared = own[0] if len(own) == 1 else _best(sample, subtrees)
    layouts = Recipe(tuple(dict.fromkeys(each.choice.recipe.readings[0] for each in own)))
    apart = Choice(layouts, min(each.choice.confidence for each in own))
    contradictions = {}
    if shared and shared.size <= _FAR_MORE * sum(each.size for each in own):
        choice = shared.choice
    elif fitting := [each for each in (layouts, Recipe(layouts.readings[::-1])) if _holds_all(each, subtrees)]:
        choice = apart._replace(recipe=fitting[0])
    elif shared:
        choice = shared.choice
    else:
        choice = apart._replace(confidence=0.0)
        names = " and ".join(page.document.name for page in subtrees)
        contradictions[NAME] = f"the strings of {names} contradict each other: only the whole page holds them on each"
    units = [Unit(each) for each in sample.pages.values()]
    learnt = report(sample, "", {NAME: choice}, {}, units, use, list(contradictions.values()))
    return learnt._replace(contradictions=contradictions)


def _by_path(page: Page, node: RawNode) -> _Wrapper:
    return _Wrapper(Choice(Recipe((Reading(css_path(page, node)),))), len(page.text(node)), 1)


def _best(sample: Sample, subtrees: Mapping[Page, RawNode]) -> _Wrapper | None:
    """The closest wrapper, unless one further out holds on more pages and is worth what it adds."""
    best = None
    for each in _wrappers(sample, subtrees):
        best = best or each
        is_rare = best.pages <= max(len(subtrees), _RARE * each.pages)
        if each.pages > best.pages and (is_rare or each.size <= _LITTLE_MORE * best.size):
            best = each
        if best.pages == len(sample.pages):
            break
    return best


def _wrappers(sample: Sample, subtrees: Mapping[Page, RawNode]) -> Iterator[_Wrapper]:
    """The first page's subtree and the elements round it, each by a selector that holds the subtrees of all."""
    page, node = next(iter(subtrees.items()))
    for each in islice((node, *page.tree.ancestors(node)), _HEIGHT):
        if each != node and page.tree.tag(each) in ("body", "html", "#document"):
            return
        if trials := ranked(sample, page, [each], lambda reading: _holds_all(Recipe((reading,)), subtrees)):
            recipe = Recipe((trials[0].proposal.reading,))
            size = sum(len(recipe.value(Unit(other)) or "") for other in subtrees)
            # A position may find something else on a page that lacks the wrapper.
            pages = 1 + sum("filled" in signs for signs in trials[0].rows)
            yield _Wrapper(Choice(recipe, confidence(trials)), size, pages)


def _holds_all(recipe: Recipe, subtrees: Mapping[Page, RawNode]) -> bool:
    def holds(page: Page, node: RawNode) -> bool:
        found = next((each.nodes(Unit(page))[0] for each in recipe.readings if each.value(Unit(page))), None)
        return found is not None and page.order.is_within(node, found)

    return all(holds(page, node) for page, node in subtrees.items())
