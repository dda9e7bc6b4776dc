"""Looks on a new page for the element, or the list, that the old pages had."""

from __future__ import annotations

from collections import defaultdict
from math import exp
from typing import NamedTuple

from dql.learn.drift.evidence import Evidence
from dql.learn.drift.layout import Layout
from dql.learn.drift.shortlist import Option
from dql.learn.features.texts import comparable
from dql.learn.features.weights import score, weights

MODEL = "repair"
ENOUGH = 0.5  # The confidence that a repair needs.
_SUREST = 0.99  # No measurement supports more.
_CLOSE = 0.4  # The share of its confidence that makes another value a rival.


class Suspect(NamedTuple):
    """One value, or list of values, that the element may now have."""

    confidence: float
    holders: list[Evidence]  # Those that give it, such as a heading and a title in a card. The likeliest first.


def suspects(layout: Layout, evidence: list[Evidence]) -> list[Suspect]:
    """The likeliest first. What their confidences leave over is the chance that it is none of them."""
    scored = sorted(((score(MODEL, each.features), each) for each in evidence), key=lambda pair: -pair[0])
    odds = [(exp(each - scored[0][0]), found) for each, found in scored]
    total = sum(each for each, _ in odds)
    by_value: defaultdict[tuple[object, ...], list[tuple[float, Evidence]]] = defaultdict(list)
    for each, found in odds:
        if found.option:
            by_value[values_of(layout, found.option)].append((each / total, found))
    found_values = (
        Suspect(min(_SUREST, sum(each for each, _ in same)), [each for _, each in same]) for same in by_value.values()
    )
    return sorted(found_values, key=lambda each: -each.confidence)


def winner(layout: Layout, found: list[Suspect]) -> Suspect | None:
    """The likeliest, if it is likely enough and has no close rival elsewhere on the page."""
    if not found or (best := found[0]).confidence < ENOUGH:
        return None
    ours = best.holders[0].option
    close = (each.holders[0].option for each in found[1:3] if each.confidence > _CLOSE * best.confidence)
    return best if all(_overlap(layout, ours, theirs) for theirs in close) else None


def _overlap(layout: Layout, ours: Option, theirs: Option) -> bool:
    is_nested = layout.holds(ours[0], theirs[0]) or layout.holds(theirs[0], ours[0])
    return is_nested or not set(map(layout.first_word, ours)).isdisjoint(map(layout.first_word, theirs))


def values_of(layout: Layout, option: Option) -> tuple[object, ...]:
    return tuple(comparable(layout.value(number)) or number for number in option)


def grounds(found: Evidence) -> list[str]:
    """What it shares with the old matches, the most telling first."""
    worth = {name: weights(MODEL).get(name, 0) * found.features[name] for name in found.words}
    telling = sorted((name for name in worth if worth[name] > 0), key=lambda name: (-worth[name], name))
    return list(dict.fromkeys(found.words[name] for name in telling))
