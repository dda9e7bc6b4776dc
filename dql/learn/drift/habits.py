"""How often a selector's slots were empty on the old pages, and whether a new page goes beyond that."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from dql.checks.engines.probes import Probe
from dql.dom.page import Page
from dql.learn.drift.meaning import kinds_on
from dql.learn.drift.slots import BLANK, FILLED, MISSING, UNMATCHED, WRAPPED, is_uniform, states
from dql.learn.drift.watch import Tally, records, tally

_FEW = 3  # Old records that all had a field say that it is always there, if they are this many and alike,
_SOME = 5  # or this many from several pages,
_MANY = 20  # or this many.
_SEVERAL_PAGES = 3
_WORSE = 0.5  # How far a page's share of empty slots must pass the worst old page's.
_CHANCE = 0.001


class Glance(NamedTuple):
    """What every old page is asked of each selector."""

    tally: Tally
    states: Counter[str]
    kinds: frozenset[str]
    opens_blank: bool
    is_uniform: bool


def glance(probe: Probe, page: Page) -> Glance:
    found = records(probe, page)
    opens_blank = any(record.opens_blank and record.values for record in found)
    return Glance(tally(found), states(probe, page), kinds_on(probe, page), opens_blank, is_uniform(probe, page))


class Habits:
    """It is fed each old page on which the selector matched."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.states: Counter[str] = Counter()
        self.worst: dict[str, float] = {}  # The greatest share of one page's slots.
        self.kinds: frozenset[str] = frozenset()
        self.opens_blank = False
        self.filled_pages = 0
        self._pages = 0
        self._is_uniform = True

    def add(self, seen: Glance) -> None:
        tally, states, kinds, opens_blank, is_uniform = seen
        self._pages += 1
        self.filled_pages += bool(tally.filled)
        self._is_uniform &= is_uniform
        self.tally = self.tally.plus(tally)
        self.states += states
        self.kinds |= kinds
        self.opens_blank |= opens_blank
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


def is_vanished(having: int, lacking: int, pages: int) -> bool:
    """Whether it is beyond chance that an optional field is on none of so many new pages."""
    return ((lacking + 1) / (having + lacking + 2)) ** pages < _CHANCE


def _share(states: Counter[str], state: str) -> float:
    return states[state] / (states.total() - states[UNMATCHED] or 1)
