"""What a selector's matches were like on the old pages, taken together."""

from __future__ import annotations

from collections import Counter, defaultdict
from math import inf
from statistics import median
from typing import NamedTuple, TypeVar

from dql.learn.drift.lineage import Lineage
from dql.learn.drift.portrait import Cue
from dql.learn.drift.study import Sighting, Study

T = TypeVar("T")

OF_LISTS = ("count", "spread", "unbroken", "left out")  # These measures go by the number of items, which varies.
_MOST_EXAMPLES = 40


class Example(NamedTuple):
    """An old value."""

    value: str
    title: str  # Of its page.


class Likeness(NamedTuple):
    cues: dict[Cue, float]  # The share of the matches that had each.
    measures: dict[str, float]  # The medians.
    ranges: dict[str, tuple[float, float]]
    stated: dict[str, float]
    echoed: dict[str, float]
    examples: list[Example]
    lineages: list[Lineage]
    is_plural: bool
    has_text: bool  # All of them.
    addresses: frozenset[int]  # Where they stood.
    own_addresses: frozenset[int]  # Where nothing else did.

    @property
    def tags(self) -> set[str]:
        return {value for kind, value in self.cues if kind == "tag"}

    def in_one_record(self, is_plural: bool) -> Likeness:
        """How many matches a page had says nothing of one record."""
        measures, ranges = self.measures | {"count": 0, "left out": inf}, dict.fromkeys(OF_LISTS, (0, inf))
        return self._replace(measures=measures, ranges=self.ranges | ranges, is_plural=is_plural)


def likeness_of(seen: list[tuple[Study, Sighting]], everything: Counter[int]) -> Likeness:
    """`everything` counts the addresses of all nodes on the pages that were studied."""
    addresses: Counter[int] = Counter()
    wrappers: Counter[int] = Counter()
    for _, sighting in seen:
        addresses.update(sighting.addresses)
        wrappers.update(sighting.wrappers)
    portraits = [sighting.portrait for _, sighting in seen]
    examples = dict.fromkeys(
        Example(value, page.title) for page, each in seen for value in each.portrait.values if value
    )
    measured = {name: [each.measures[name] for each in portraits] for name in portraits[0].measures}
    return Likeness(
        _means([each.cues for each in portraits]),
        {name: median(values) for name, values in measured.items()},
        {name: (min(values), max(values)) for name, values in measured.items()},
        _means([each.stated for each in portraits]),
        _means([each.echoed for each in portraits]),
        list(examples)[:: -(-len(examples) // _MOST_EXAMPLES) or 1],
        list(dict.fromkeys(each for _, sighting in seen for each in sighting.lineages)),
        any(sighting.matches > 1 for _, sighting in seen),
        all(sighting.has_text for _, sighting in seen),
        frozenset(addresses),
        frozenset(part for part, count in (addresses + wrappers).items() if everything[part] <= count),
    )


def _means(shares: list[dict[T, float]]) -> dict[T, float]:
    means: defaultdict[T, float] = defaultdict(float)
    for each in shares:
        for key, share in each.items():
            means[key] += share
    return {key: total / len(shares) for key, total in means.items()}
