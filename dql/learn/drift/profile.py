"""What the old pages together show of each selector, from a bounded sample."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from dql.checks.engines.probes import Probe, all_selectors
from dql.dom.page import Page
from dql.learn.drift.habits import Glance, Habits, glance
from dql.learn.drift.layout import fingerprint
from dql.learn.drift.likeness import Likeness, likeness_of
from dql.learn.drift.meaning import Meaning, meaning_of
from dql.learn.drift.originals import Identity, identity
from dql.learn.drift.slots import MISSING
from dql.learn.drift.study import Sighting, Study, study
from dql.learn.drift.watch import reads_nodes
from dql.scan.runner import Runner

_SAMPLE = 30  # Pages with the element, and as many without.
_STUDIED = 100  # Pages that are studied whatever they hold.
_RARE = 5  # With fewer of those than this that have or lack an element, others that do are studied too.
_USUALLY = 0.8


class Lack(NamedTuple):
    """An old page without the element."""

    name: str
    locales: frozenset[int]


class Profile(NamedTuple):
    probe: Probe
    having: int  # These two count all old pages, not the sample.
    lacking: int
    likeness: Likeness
    companions: dict[int, str]  # Surroundings that came only with the element.
    fixtures: dict[int, str]  # Surroundings that were there with or without it.
    lacks: list[Lack]
    homes: list[frozenset[int]]  # The locales of pages that had it.
    region: frozenset[int]  # Those that were usual in its part of the page.
    outlines: frozenset[int]  # Likewise.
    habits: Habits
    meaning: Meaning
    is_marker: bool  # Only its presence counts, as with a scope or an image.


class Mates(NamedTuple):
    """The selectors of one callback."""

    places: frozenset[int]
    most: int  # That matched on one old page.


class Past(NamedTuple):
    probes: Sequence[Probe]
    profiles: list[Profile | None]  # None for one that gives nothing on any old page.
    mates: list[Mates]
    addresses: frozenset[int]  # Where anything stood, and every name.
    template: frozenset[int]  # The marks that most old pages share.
    fewest_words: int  # The fewest texts that an old page had beyond those.
    fewest_elements: int  # On a page where some selector matched.


def is_at_home(mates: Mates, present: Sequence[bool]) -> bool:
    """Whether enough of a callback's selectors match for the page to be one of its own."""
    return mates.most < 3 or 5 * sum(present[place] for place in mates.places) >= 2 * mates.most


def recall(
    probes: Sequence[Probe], scopes: set[int], groups: list[set[int]], old: Runner, sources: Counter[Identity]
) -> Past:
    """`groups` has the places in `probes` of each one's callback's selectors, and `scopes` those that are scopes.

    `sources` gets the identity of each page.
    """
    habits = [Habits() for _ in probes]
    having, pages, fewest_elements = [0] * len(probes), 0, 0
    kept: Counter[tuple[int, bool]] = Counter()
    studies: list[Study] = []
    selectors, names = all_selectors(probes), sorted(old.names, key=_shuffled)
    first = dict(old.map(partial(_read, probes, None), names[:_STUDIED] if names[_STUDIED:] else None, selectors))
    mates = _mates(groups, [_present(glances) for _, glances, *_ in first.values()])

    def readings() -> Iterator[Reading]:
        """Each page is parsed once: first a sample, then the rest, of which few need studying."""
        yield from map(first.pop, sorted(first, key=_shuffled))
        rare = {each for each in product(range(len(probes)), (False, True)) if kept[each] < _RARE}
        yield from (reading for _, reading in old.map(partial(_read, probes, rare), names[_STUDIED:], selectors))

    for elements, glances, studied, source in readings():
        pages += 1
        sources[source] += 1
        present = _present(glances)
        at_home = [is_at_home(each, present) for each in mates]
        present = [all(each) for each in zip(present, at_home, strict=True)]
        if any(present):
            fewest_elements = min(elements, fewest_elements or elements)
        for place, shown in enumerate(glances):
            having[place] += present[place]
            if at_home[place] and shown.states.keys() - {MISSING}:
                habits[place].add(shown)
        if studied and any(kept[each] < _SAMPLE for each in enumerate(present)):
            kept.update(enumerate(present))
            sightings = [each if present[place] else None for place, each in enumerate(studied.sightings)]
            studies.append(studied._replace(sightings=sightings))
    everything: Counter[int] = Counter()
    for each in studies:
        everything.update(each.addresses)
    marks = Counter(mark for each in studies for mark in each.marks)
    template = frozenset(mark for mark, count in marks.items() if count > max(1, len(studies) / 2))
    addresses = frozenset(everything).union(*(each.names for each in studies))
    fewest = min((len(each.marks - each.locales - template) for each in studies), default=0)
    past = Past(probes, [], mates, addresses, template, fewest, fewest_elements)
    for place, probe in enumerate(probes):
        seen = [(page, sighting) for page in studies if (sighting := page.sightings[place])]
        is_marker = reads_nodes(probe) and (place in scopes or not habits[place].tally.filled)
        if not seen or not (is_marker or habits[place].tally.filled):
            past.profiles.append(None)
            continue
        without = [page for page in studies if not page.sightings[place]]
        past.profiles.append(
            Profile(
                probe,
                having[place],
                pages - having[place],
                likeness_of(seen, everything),
                *_surroundings(seen, without),
                [Lack(each.name, each.locales) for each in without[:_SAMPLE]],
                [page.locales for page, _ in seen[:_SAMPLE]],
                _usual([sighting.region for _, sighting in seen]),
                _usual([sighting.outlines for _, sighting in seen]),
                habits[place],
                meaning_of([each for _, sighting in seen for each in sighting.settings], habits[place].kinds),
                is_marker,
            )
        )
    return past


Reading = tuple[int, list[Glance], Study | None, Identity]  # With the page's number of elements.


def _usual(sets: list[frozenset[int]]) -> frozenset[int]:
    counts = Counter(member for each in sets for member in each)
    least = min(len(sets) / 2, max(counts.values(), default=0))  # Pages of many designs may have nothing usual.
    return frozenset(member for member, count in counts.items() if count >= least)


def _shuffled(name: str) -> tuple[int, str]:
    return fingerprint(name.rpartition("/")[2]), name


def _read(probes: Sequence[Probe], rare: set[tuple[int, bool]] | None, page: Page) -> Reading:
    glances = [glance(probe, page) for probe in probes]
    is_wanted = rare is None or not rare.isdisjoint(enumerate(_present(glances)))
    return len(page.tree.elements()), glances, study(probes, page) if is_wanted else None, identity(probes, page)


def _present(glances: list[Glance]) -> list[bool]:
    return [bool(each.tally.matched) for each in glances]


def _mates(groups: list[set[int]], sample: list[list[bool]]) -> list[Mates]:
    """A selector that never matches along with the others of its callback is judged by itself."""
    found = []
    for place, group in enumerate(groups):
        mates = Mates(frozenset(group), max((sum(present[each] for each in group) for present in sample), default=0))
        is_along = any(present[place] and is_at_home(mates, present) for present in sample)
        found.append(mates if is_along else mates._replace(most=0))
    return found


def _surroundings(seen: list[tuple[Study, Sighting]], without: list[Study]) -> tuple[dict[int, str], dict[int, str]]:
    words = {mark: said for _, sighting in seen for mark, said in sighting.surroundings.items()}
    counts = Counter(mark for _, sighting in seen for mark in sighting.surroundings)
    usual = [mark for mark in words if counts[mark] >= _USUALLY * len(seen)]
    everywhere = [page for page, _ in seen] + without
    return (
        {mark: words[mark] for mark in usual if not any(mark in page.marks for page in without)},
        {mark: words[mark] for mark in usual if all(mark in page.marks for page in everywhere)},
    )
