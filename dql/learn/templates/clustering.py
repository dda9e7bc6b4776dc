"""Sorts pages into types by the markup that they share."""

from __future__ import annotations

import heapq
import random
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, combinations

Traits = frozenset[str]

FEWEST_PAGES = 2  # One page alone cannot show what varies.
_SAMPLE = 250
_ROUNDS = 4
_ALIKE = 0.35  # The mean share of traits in common, above which two groups may be one type.
_OWN_SHARE = 0.12  # Two groups are different types if each has this much markup that the other lacks.
_FEWEST_TO_DECLARE = 5  # Pages that must share a class of the body, before it is taken to name their type.


def sort_pages(traits: Mapping[str, Traits]) -> list[list[str]]:
    """The types, largest first. Each round groups a sample of the pages left, and places the rest."""
    types: list[list[str]] = []
    left = [name for name in traits if traits[name]]
    for _ in range(_ROUNDS):
        sample = some(left, _SAMPLE)
        groups = [group for group in _group(sample, traits) if len(group) >= FEWEST_PAGES]
        types += groups
        if not groups or len(sample) == len(left):
            break
        grouped = set(chain.from_iterable(groups))
        left = _place([name for name in left if name not in grouped], types, traits)
    order = {name: number for number, name in enumerate(traits)}
    types = [sorted(group, key=order.__getitem__) for group in types]
    return sorted(types, key=lambda group: (-len(group), order[group[0]]))


def some(names: list[str], most: int) -> list[str]:
    """The same sample on every run. An even stride could fall in step with how the pages are named."""
    return names if len(names) <= most else random.Random(0).sample(names, most)


def tally(names: Iterable[str], traits: Mapping[str, Traits]) -> Counter[str]:
    return Counter(chain.from_iterable(traits[name] for name in names))


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0.0


def held_by(share: float, group: list[str], traits: Mapping[str, Traits]) -> Traits:
    return frozenset(trait for trait, count in tally(group, traits).items() if count >= share * len(group))


def _group(names: list[str], traits: Mapping[str, Traits]) -> list[list[str]]:
    """Average-linkage clustering."""
    groups = {number: [name] for number, name in enumerate(names)}
    likeness: dict[int, dict[int, float]] = {number: {} for number in groups}
    for one, other in combinations(groups, 2):
        likeness[one][other] = likeness[other][one] = overlap(traits[names[one]], traits[names[other]])
    pairs = [(-likeness[a][b], a, b) for a, b in combinations(groups, 2) if likeness[a][b] >= _ALIKE]
    heapq.heapify(pairs)
    while pairs:
        _, one, other = heapq.heappop(pairs)
        if one not in groups or other not in groups or _are_distinct(groups[one], groups[other], traits):
            continue
        first, second, joined = groups.pop(one), groups.pop(other), len(likeness)
        likeness[joined] = {}
        for third in groups:
            total = likeness[one][third] * len(first) + likeness[other][third] * len(second)
            mean = likeness[joined][third] = likeness[third][joined] = total / (len(first) + len(second))
            if mean >= _ALIKE:
                heapq.heappush(pairs, (-mean, third, joined))
        groups[joined] = first + second
    return list(groups.values())


def _are_distinct(one: list[str], other: list[str], traits: Mapping[str, Traits]) -> bool:
    """An optional part gives only one group markup of its own. Two types in one site's frame both have some."""
    sides = []
    for mine, theirs in ((one, other), (other, one)):
        usual = held_by(0.9, mine, traits)
        own = usual - held_by(0.1, theirs, traits)
        if len(own) < 3:
            return False
        # A few pages share much by chance, so they need more.
        sides.append((len(own) >= _OWN_SHARE * (1 + 2 / len(mine)) * len(usual), _declared(own)))
    has_much, declared = zip(*sides, strict=True)
    return all(has_much) or (all(declared) and max(len(one), len(other)) >= _FEWEST_TO_DECLARE)


def _declared(traits: Traits) -> Traits:
    """Many sites say what type a page is in a class of its body."""
    return frozenset(trait for trait in traits if trait.startswith("body.") and ">" not in trait)


def _place(names: list[str], types: list[list[str]], traits: Mapping[str, Traits]) -> list[str]:
    """Add each page to the type that it is most like. Returns those that are like none."""
    samples = [some(group, _SAMPLE) for group in types]
    profiles = [held_by(0.5, sample, traits) for sample in samples]
    essentials = [held_by(0.9, sample, traits) for sample in samples]
    declared = list(map(_declared, essentials))
    left: list[str] = []
    for name in names:
        own = traits[name]
        likeness = {
            number: overlap(own, profiles[number])
            for number, essential in enumerate(essentials)
            if declared[number] <= own and len(own & essential) >= (1 - 2 * _OWN_SHARE) * len(essential)
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        (left if best is None or likeness[best] < _ALIKE / 2 else types[best]).append(name)
    return left
