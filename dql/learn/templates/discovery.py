"""From a mixed set of pages to its types, and the strays."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from dql.dom.page import Page
from dql.learn.features.statements import statements, subject_types
from dql.learn.templates.clustering import FEWEST_PAGES, Traits, held_by, some, sort_pages, tally
from dql.learn.templates.guards import Guard, find_guard
from dql.learn.templates.traits import contents_of, traits_of
from dql.scan.runner import Runner

_SAMPLE = 24
_SMALLEST_SAMPLE = 4
_SAMPLE_ELEMENTS = 30_000  # Large pages make for a smaller sample.
_MINOR_SHARE = 0.2
_EVERYWHERE = ("html", "title", "body", "h1")
_PHRASE = 200  # Characters.
_FEWEST_TO_SPLIT, _MOST_TO_SPLIT = 3, 8  # Pages in each part, and parts.


@dataclass
class PageType:
    pages: list[str]
    sample: list[str]  # Those to learn from.
    guard: Guard = field(default_factory=Guard)


@dataclass
class Discovery:
    types: list[PageType]
    strays: list[str]


def discover(pages: Runner) -> Discovery:
    survey = _Survey(pages)
    traits = survey.traits
    groups = [part for group in survey.groups(traits) for part in survey.split(group)]
    # Pages that one type turned away may make up another.
    if placed := {name for group in groups for name in group}:
        groups += survey.groups(name for name in traits if name not in placed)
    groups = groups or _by_subject(pages, [name for name in traits if traits[name]])
    groups = sorted((group for group in groups if not survey.is_notice(group)), key=lambda group: -len(group))
    everywhere = tally(traits, traits)
    types = [PageType(group, survey.sample(group), find_guard(group, traits, everywhere)) for group in groups]
    placed = {name for group in groups for name in group}
    return Discovery(types, [name for name in traits if name not in placed])


def _by_subject(pages: Runner, names: list[str]) -> list[list[str]]:
    """Pages whose markup differs too much are still of one type if their structured data says so."""
    groups = defaultdict(list)
    for name, subject in pages.map(_subject, names):
        groups[subject].append(name)
    return [group for subject, group in groups.items() if subject and len(group) >= FEWEST_PAGES]


def _subject(page: Page) -> str:
    return next((name for name, _ in subject_types(statements(page)).most_common(1)), "")


def _look(page: Page) -> tuple[Traits, int]:
    is_error = (page.document.status or 0) >= 400
    return frozenset() if is_error else traits_of(page), len(page.tree.elements())


class _Survey:
    """Every page's markup, and where a sample of the pages have text. It takes no aligning."""

    def __init__(self, pages: Runner) -> None:
        self._pages = pages
        self._contents: dict[str, dict[str, tuple[int, int]]] = {}
        self._sizes: dict[str, int] = {}
        self.traits: dict[str, Traits] = {}
        for name, (found, size) in pages.map(_look):
            self.traits[name], self._sizes[name] = frozenset(map(sys.intern, found)), size

    def sample(self, group: list[str]) -> list[str]:
        sample = sorted(some(group, _SAMPLE), key=self._sizes.__getitem__)
        while len(sample) > _SMALLEST_SAMPLE and sum(map(self._sizes.__getitem__, sample)) > _SAMPLE_ELEMENTS:
            sample.pop()
        return sample

    def groups(self, names: Iterable[str]) -> list[list[str]]:
        """An error page in the site's own frame has the markup of its neighbours, but not their content."""
        groups = sort_pages({name: self.traits[name] for name in names})
        self._read(groups)
        for group in groups:
            usual = _content(self._varying(group), 0.51)
            group[:] = [name for name in group if 3 * len(usual & self.traits[name]) >= len(usual)]
        return [group for group in groups if len(group) >= FEWEST_PAGES and self._varying(group)]

    def split(self, whole: list[str]) -> list[list[str]]:
        """A large frame makes a site's types look alike. They then share little that varies, and each has more."""
        varying = self._varying(whole)
        shared = len(_content(varying, 0.9))
        if 2 * shared >= len(_content(varying, 0)) or len(whole) < 2 * _FEWEST_TO_SPLIT:
            return [whole]
        frame = held_by(0.9, whole, self.traits)
        inner = {name: self.traits[name] - frame for name in whole}
        groups = [group for group in sort_pages(inner) if len(group) >= _FEWEST_TO_SPLIT]
        if not 1 < len(groups) <= _MOST_TO_SPLIT or sum(map(len, groups)) < 0.9 * len(whole):
            return [whole]
        self._read(groups)
        for group in groups:
            others = (self.traits[name] for each in groups if each is not group for name in self.sample(each))
            if len(_content(self._varying(group), 0.9).difference(*others)) < max(shared, 2):
                return [whole]
        return groups

    def is_notice(self, group: list[str]) -> bool:
        """A few pages that differ in one phrase at most, as errors and logins do in the address that was asked for."""
        places = [trait for trait in self._varying(group) if _tag(trait) not in ("html", "title")]
        contents = self._contents.get(self.sample(group)[0], {})
        is_slight = len(places) < 2 and all(contents.get(trait, (0, 0))[1] < _PHRASE for trait in places)
        return is_slight and len(group) < _MINOR_SHARE * len(self.traits)

    def _read(self, groups: list[list[str]]) -> None:
        wanted = {name for group in groups for name in self.sample(group)} - self._contents.keys()
        self._contents.update(self._pages.map(contents_of, wanted))

    def _varying(self, group: list[str]) -> dict[str, float]:
        """The traits whose text differs between pages, each with the share of pages that have it."""
        self._read([group])
        sample, texts = self.sample(group), defaultdict(list)
        for name in sample:
            for trait, text in self._contents.get(name, {}).items():
                texts[trait].append(text)
        return {trait: len(each) / len(sample) for trait, each in texts.items() if len(set(each)) > 1}


def _tag(trait: str) -> str:
    return trait.rpartition(" > ")[2].partition(".")[0]


def _content(varying: dict[str, float], least: float) -> set[str]:
    """Every page has a title, even one that says that there is no page."""
    return {trait for trait, share in varying.items() if share >= least and _tag(trait) not in _EVERYWHERE}
