"""How often a selector's slots were empty on the old pages, and whether a new page goes beyond that."""

from __future__ import annotations

from collections import Counter

from dql.learn.drift.slots import BLANK, FILLED, MISSING, UNMATCHED, WRAPPED
from dql.learn.drift.watch import Tally

_ALWAYS = 5  # With fewer old records than this, one that lacks the field is no surprise.
_WORSE = 0.5  # How far a page's share of empty slots must pass the worst old page's.
_CHANCE = 0.001


class Habits:
    """It is fed each old page on which the selector matched."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.states: Counter[str] = Counter()
        self.worst: dict[str, float] = {}  # The greatest share of one page's slots.
        self.kinds: frozenset[str] = frozenset()
        self.opens_blank = False

    def add(self, tally: Tally, states: Counter[str], kinds: frozenset[str], opens_blank: bool) -> None:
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
            return is_total or self.states.total() - self.states[UNMATCHED] >= _ALWAYS
        share, worst = _share(states, state), self.worst[state]
        is_worse = share - worst >= _WORSE or (share == 1 > worst and state in (BLANK, WRAPPED))
        return is_worse and _share(self.states, state) ** states[state] < _CHANCE and states[state] >= _ALWAYS


def is_vanished(having: int, lacking: int, pages: int) -> bool:
    """Whether it is beyond chance that an optional field is on none of so many new pages."""
    return ((lacking + 1) / (having + lacking + 2)) ** pages < _CHANCE


def _share(states: Counter[str], state: str) -> float:
    return states[state] / (states.total() - states[UNMATCHED] or 1)
