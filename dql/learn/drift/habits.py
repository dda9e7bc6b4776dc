"""How often a selector's slots were empty on the old pages, and whether a new page goes beyond that."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from dql.checks.engines.probes import Probe
from dql.dom.page import Page
from dql.learn.drift.layout import fingerprint
from dql.learn.drift.meaning import kinds_on
from dql.learn.drift.slots import BLANK, FILLED, MISSING, UNMATCHED, WRAPPED, in_state, is_uniform, niche, states
from dql.learn.drift.watch import Tally, records, tally

_FEW = 3  # Old records that all had a field say that it is always there, if they are this many and alike,
_SOME = 5  # or this many from several pages,
_MANY = 20  # or this many.
_SEVERAL_PAGES = 3
_WORSE = 0.5  # How far a page's share of empty slots must pass the worst old page's.
_CHANCE = 0.001
_MOST_VALUES = 5000  # That are counted.
_UNIQUE = 0.8  # The share of distinct values in a field that tells records apart.
_NEARLY_ALL = 0.9


class Glance(NamedTuple):
    """What every old page is asked of each selector."""

    tally: Tally
    states: Counter[str]
    kinds: frozenset[str]
    opens_blank: bool
    is_uniform: bool
    is_split: bool
    values: Counter[int]  # Fingerprints.
    niches: frozenset[str]  # Of the matches that gave them.
    vacancies: frozenset[str]  # The niches of the records that had no match.


def glance(probe: Probe, page: Page) -> Glance:
    found = records(probe, page)
    opens_blank = any(record.opens_blank and record.values for record in found)
    filled = in_state(probe, page, FILLED)
    return Glance(
        tally(found),
        states(probe, page),
        kinds_on(probe, page),
        opens_blank,
        is_uniform(probe, page),
        any(record.is_split for record in found),
        Counter(fingerprint(slot.value) for slot in filled),
        frozenset(niche(page, slot.node) for slot in filled if probe.pick is not None),
        frozenset(niche(page, slot.node) for slot in in_state(probe, page, MISSING)) - {""},
    )


class Habits:
    """It is fed each old page on which the selector matched."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.states: Counter[str] = Counter()
        self.worst: dict[str, float] = {}  # The greatest share of one page's slots.
        self.kinds: frozenset[str] = frozenset()
        self.opens_blank = False
        self.is_split = False
        self.niches: set[str] = set()
        self.vacancies: set[str] = set()
        self.filled_pages = 0
        self._values: Counter[int] = Counter()
        self._varies_on_page: bool | None = None  # On every page with many values, if there was one.
        self._pages = 0
        self._is_uniform = True

    def add(self, seen: Glance) -> None:
        tally, states, kinds, opens_blank, is_uniform, is_split, values, niches, vacancies = seen
        self._pages += 1
        self.filled_pages += bool(tally.filled)
        self._is_uniform &= is_uniform
        self.tally = self.tally.plus(tally)
        self.states += states
        self.kinds |= kinds
        self.opens_blank |= opens_blank
        self.is_split |= is_split
        if len(self._values) + len(self.niches) + len(self.vacancies) < _MOST_VALUES:
            self._values += values
            self.niches |= niches
            self.vacancies |= vacancies
        if values.total() >= _SOME:
            self._varies_on_page = self._varies_on_page is not False and len(values) > 1
        for state in states:
            self.worst[state] = max(self.worst.get(state, 0), _share(states, state))

    def is_unusual(self, states: Counter[str], state: str) -> bool:
        if state in (FILLED, UNMATCHED) or not states[state]:
            return False
        if not self.states[state]:
            is_total = state != MISSING and not states[FILLED]
            # Authors leave out parts and add links, but seldom leave blanks.
            is_telling = self._is_uniform or state == BLANK
            needed = _FEW if is_telling else _SOME if self._pages >= _SEVERAL_PAGES else _MANY
            return is_total or self.states.total() - self.states[UNMATCHED] >= needed
        share, worst = _share(states, state), self.worst[state]
        is_worse = share - worst >= _WORSE or (share == 1 > worst and state in (BLANK, WRAPPED))
        return is_worse and _share(self.states, state) ** states[state] < _CHANCE and states[state] >= _SOME

    def is_vanished(self, records: int) -> bool:
        """As below, by record. One page's records often go together, as in a sale, so it takes far more."""
        lacking = self.states[MISSING]
        return bool(lacking) and ((lacking + 1) / (lacking + self.states[FILLED] + 2)) ** records < _CHANCE**2

    @property
    def was_single(self) -> bool:
        return not self.tally.several and self.tally.filled >= _SOME

    @property
    def was_varied(self) -> bool:
        total = self._values.total()
        return total >= _SOME and len(self._values) >= _FEW and 2 * max(self._values.values()) <= total

    def is_collapsed(self, value: str, count: int, total: int) -> bool:
        """Whether a field that varied cannot give one value in `count` of `total` records."""
        if count < _SOME:
            return False
        if len(self._values) >= _UNIQUE * self._values.total():
            return 2 * count > total
        # Values that recur may be categories, and a crawl may keep to one of those.
        is_zero = {each for each in value if each.isdigit()} == {"0"}
        is_foreign = fingerprint(value) not in self._values and bool(self._varies_on_page or is_zero)
        return is_foreign and count >= _NEARLY_ALL * total


def is_many(records: int) -> bool:
    return records >= _SOME


def is_vanished(having: int, lacking: int, pages: int) -> bool:
    """Whether it is beyond chance that an optional field is on none of so many new pages."""
    return ((lacking + 1) / (having + lacking + 2)) ** pages < _CHANCE


def _share(states: Counter[str], state: str) -> float:
    return states[state] / (states.total() - states[UNMATCHED] or 1)
