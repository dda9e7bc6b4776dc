"""What the old pages together show of each selector, from a bounded sample."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median
from typing import NamedTuple

from dql.checks.engines.probes import Probe, all_selectors
from dql.learn.drift.layout import fingerprint
from dql.learn.drift.lineage import Lineage
from dql.learn.drift.study import Portrait, Sighting, Study, study
from dql.learn.drift.traits import Trait
from dql.learn.drift.watch import presence
from dql.scan.runner import Runner

_SAMPLE = 30  # Pages with the element, and as many without.
_USUALLY = 0.8


class Example(NamedTuple):
    """An old value."""

    value: str
    title: str  # Of its page.


class Likeness(NamedTuple):
    """What the matches were like."""

    traits: dict[Trait, float]  # The share of them that had each.
    examples: list[Example]
    lineages: list[Lineage]
    lengths: tuple[int, int]  # The shortest and longest text.
    is_seen: bool
    usual_count: float
    is_plural: bool
    steadiness: float  # How seldom their tag turned up in a new place by chance.
    addresses: frozenset[int]  # Where they stood.
    own_addresses: frozenset[int]  # Where nothing else did.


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


class Past(NamedTuple):
    profiles: list[Profile]
    unmatched: list[Probe]  # Those that match on no old page.
    addresses: frozenset[int]  # Where anything stood, and every name.
    template: frozenset[int]  # The marks that most old pages share.
    fewest_words: int  # The fewest texts that an old page had beyond those.


def recall(probes: Sequence[Probe], old: Runner) -> Past:
    selectors = all_selectors(probes)
    present = dict(old.map(partial(presence, probes), syntax=selectors))
    # One shuffled order for all selectors, so that their samples overlap.
    names = sorted(present, key=lambda name: (fingerprint(name.rpartition("/")[2]), name))
    kinds = [
        ([name for name in names if present[name][index]], [name for name in names if not present[name][index]])
        for index in range(len(probes))
    ]
    sample = {name for having, lacking in kinds if having for name in having[:_SAMPLE] + lacking[:_SAMPLE]}
    studies = dict(old.map(partial(study, probes), sample, selectors))
    everything: Counter[int] = Counter()
    for each in studies.values():
        everything.update(each.addresses)
    marks = Counter(mark for each in studies.values() for mark in each.marks)
    template = frozenset(mark for mark, count in marks.items() if count > max(1, len(studies) / 2))
    addresses = frozenset(everything).union(*(each.names for each in studies.values()))
    fewest = min((len(each.marks - each.locales - template) for each in studies.values()), default=0)
    past = Past([], [], addresses, template, fewest)
    steadiness = _steadiness(list(studies.values()))
    for index, (probe, (having, lacking)) in enumerate(zip(probes, kinds, strict=True)):
        seen = [
            (page, sighting) for name in having if (page := studies.get(name)) and (sighting := page.sightings[index])
        ]
        if not seen:
            past.unmatched.append(probe)
            continue
        without = [studies[name] for name in lacking if name in studies]
        companions, fixtures = _surroundings(seen, without)
        lacks = [Lack(each.name, each.locales) for each in without[:_SAMPLE]]
        likeness = _likeness(seen, everything, steadiness)
        past.profiles.append(Profile(probe, len(having), len(lacking), likeness, companions, fixtures, lacks))
    return past


def _steadiness(studies: list[Study]) -> Callable[[str], float]:
    """For a tag, the chance that a page of the same template has it in no new place, judged by leaving one out."""
    pages = Counter(path for each in studies for path in each.paths)
    novel = Counter(tag for each in studies for tag in {tag for path, tag in each.paths.items() if pages[path] == 1})
    return lambda tag: (len(studies) - novel[tag]) / (len(studies) + 1)


def _likeness(
    seen: list[tuple[Study, Sighting]], everything: Counter[int], steadiness: Callable[[str], float]
) -> Likeness:
    addresses: Counter[int] = Counter()
    wrappers: Counter[int] = Counter()
    for _, sighting in seen:
        addresses.update(sighting.addresses)
        wrappers.update(sighting.wrappers)
    portraits: list[tuple[Study, Portrait]] = [
        (page, portrait) for page, sighting in seen[:_SAMPLE] for portrait in sighting.portraits
    ]
    traits = Counter(trait for _, portrait in portraits for trait in portrait.traits)
    lengths = [portrait.length for _, portrait in portraits]
    counts = [sighting.matches for _, sighting in seen]
    return Likeness(
        {trait: count / len(portraits) for trait, count in traits.items()},
        list(dict.fromkeys(Example(portrait.value, page.title) for page, portrait in portraits if portrait.value)),
        list(dict.fromkeys(portrait.lineage for _, portrait in portraits)),
        (min(lengths), max(lengths)),
        all(portrait.is_seen for _, portrait in portraits),
        median(counts),
        max(counts) > 1,
        min(steadiness(value) for kind, value in traits if kind == "tag"),
        frozenset(addresses),
        frozenset(part for part, count in (addresses + wrappers).items() if everything[part] <= count),
    )


def _surroundings(seen: list[tuple[Study, Sighting]], without: list[Study]) -> tuple[dict[int, str], dict[int, str]]:
    words = {mark: said for _, sighting in seen for mark, said in sighting.surroundings.items()}
    counts = Counter(mark for _, sighting in seen for mark in sighting.surroundings)
    usual = [mark for mark in words if counts[mark] >= _USUALLY * len(seen)]
    everywhere = [page for page, _ in seen] + without
    return (
        {mark: words[mark] for mark in usual if not any(mark in page.marks for page in without)},
        {mark: words[mark] for mark in usual if all(mark in page.marks for page in everywhere)},
    )
