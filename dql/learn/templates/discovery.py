"""From a mixed set of pages to its types, each with a template, and the strays."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from dql.dom.page import Page
from dql.learn.matching import matches
from dql.learn.templates.clustering import FEWEST_PAGES, Traits, held_by, some, sort_pages, tally
from dql.learn.templates.guards import Guard, find_guard
from dql.learn.templates.holes import Hole, find_holes
from dql.learn.templates.pieces import cut
from dql.learn.templates.template import Part, induce
from dql.learn.templates.traits import traits_of
from dql.scan.runner import Runner

_SAMPLE = 24
_SMALLEST_SAMPLE = 4
_SAMPLE_ELEMENTS = 40_000  # Large pages make for a smaller sample.
_MINOR_SHARE = 0.2
_FEWEST_TO_SPLIT, _MOST_TO_SPLIT = 3, 8  # Pages in each part, and parts.


@dataclass
class PageType:
    pages: list[str]
    template: Part
    holes: list[Hole]
    guard: Guard = field(default_factory=Guard)


@dataclass
class Discovery:
    types: list[PageType]
    strays: list[str]


def discover(pages: Runner) -> Discovery:
    traits: dict[str, Traits] = {}
    sizes: dict[str, int] = {}
    for name, (found, size) in pages.map(_survey):
        traits[name], sizes[name] = frozenset(map(sys.intern, found)), size
    types = [part for each in _types(pages, traits, sizes) for part in _split(pages, each, traits, sizes)]
    # Pages that one type turned away may make up another.
    placed = {name for each in types for name in each.pages}
    if placed:
        types += _types(pages, {name: found for name, found in traits.items() if name not in placed}, sizes)
    types = [each for each in types if not _is_notice(each, len(traits))]
    types.sort(key=lambda each: -len(each.pages))
    everywhere = tally(traits, traits)
    for each in types:
        each.guard = find_guard(each.pages, traits, everywhere)
    placed = {name for each in types for name in each.pages}
    return Discovery(types, [name for name in traits if name not in placed])


def _survey(page: Page) -> tuple[Traits, int]:
    is_error = (page.document.status or 0) >= 400
    return frozenset() if is_error else traits_of(page), len(page.tree.elements())


def _types(pages: Runner, traits: dict[str, Traits], sizes: dict[str, int]) -> Iterator[PageType]:
    for names in sort_pages(traits):
        sample = _sample(names, sizes)
        if not (learnt := _learn(pages, names, sample)):
            continue
        usual = [h.place.selector for h in learnt.holes if h.place and h.share > 0.5 and _is_content(h)]
        # An error page in the site's own frame has the markup of its neighbours, but not their content.
        # Selectors that read text are slow, and last, so most pages never need them.
        check = partial(_has_content, sorted(some(usual, 12), key=lambda selector: ":" in selector))
        learnt.pages = [name for name, has_content in pages.map(check, names) if has_content]
        if not set(sample) <= set(learnt.pages):
            learnt = _learn(pages, learnt.pages, _sample(learnt.pages, sizes))
        if learnt:
            yield learnt


def _split(pages: Runner, whole: PageType, traits: dict[str, Traits], sizes: dict[str, int]) -> list[PageType]:
    """A large frame makes a site's types look alike. They then share few arguments, and each has more of its own."""
    shared = _size(_steady(whole))
    if 2 * shared >= _size(filter(_is_content, whole.holes)):
        return [whole]
    frame = held_by(0.9, whole.pages, traits)
    inner = {name: traits[name] - frame for name in whole.pages}
    groups = [group for group in sort_pages(inner) if len(group) >= _FEWEST_TO_SPLIT]
    if not 1 < len(groups) <= _MOST_TO_SPLIT or sum(map(len, groups)) < 0.9 * len(whole.pages):
        return [whole]
    parts = list(filter(None, (_learn(pages, group, _sample(group, sizes)) for group in groups)))
    is_better = len(parts) == len(groups) and all(_size(_own(part, parts)) >= max(shared, 2) for part in parts)
    return parts if is_better else [whole]


def _steady(page_type: PageType) -> list[Hole]:
    return [hole for hole in page_type.holes if _is_content(hole) and hole.share >= 0.9]


def _own(page_type: PageType, types: list[PageType]) -> Iterator[Hole]:
    others = [root.page for each in types if each is not page_type for root in each.template.examples]
    for hole in _steady(page_type):
        if hole.place and not any(matches(page, hole.place.selector) for page in others):
            yield hole


def _size(holes: Iterable[Hole]) -> int:
    return sum(_size(hole.fields) or 1 for hole in holes)


def _sample(names: list[str], sizes: dict[str, int]) -> list[str]:
    sample = sorted(some(names, _SAMPLE), key=sizes.__getitem__)
    while len(sample) > _SMALLEST_SAMPLE and sum(map(sizes.__getitem__, sample)) > _SAMPLE_ELEMENTS:
        sample.pop()
    return sample


def _learn(pages: Runner, names: list[str], sample: list[str]) -> PageType | None:
    roots = [cut(page, page.tree.root) for page in pages.load(sample)]
    if len(roots) < FEWEST_PAGES:
        return None
    template = induce(roots)
    holes = find_holes(template)
    return PageType(names, template, holes) if holes else None


def _is_content(hole: Hole) -> bool:
    return not (hole.attribute or hole.is_flag or hole.part.tag in ("title", "h1"))


def _has_content(selectors: list[str], page: Page) -> bool:
    """Whether a third of them match."""
    needed = math.ceil(len(selectors) / 3)
    return len(list(islice((selector for selector in selectors if matches(page, selector)), needed))) == needed


def _is_notice(page_type: PageType, total: int) -> bool:
    """A few pages that differ in one phrase at most, as errors and logins do in the address that was asked for."""
    content = [hole for hole in page_type.holes if not (hole.attribute or hole.is_flag or hole.part.tag == "title")]
    is_slight = len(content) < 2 and all(hole.is_text and len(str(hole.values[0])) < 200 for hole in content)
    return is_slight and len(page_type.pages) < _MINOR_SHARE * total
