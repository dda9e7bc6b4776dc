"""Fits the weights with which drift and audit find an element again, and cross-validates them by site.

python -m benchmarks.fit_repairs
"""

from __future__ import annotations

import math
import zlib
from collections import Counter, defaultdict
from typing import NamedTuple

from benchmarks.fitting import Labelled, fit_choice, save
from benchmarks.measure import calibration, share
from benchmarks.repair_cases import Case, cases
from benchmarks.repairs import BANDS
from dql.learn.drift.absence import absence
from dql.learn.drift.evidence import Comparison
from dql.learn.drift.search import ENOUGH, MODEL, values_of
from dql.learn.features.weights import Features

_FOLDS = 3
_COPIES = {"redesign": 3, "backwards": 2, "same article": 4, "edit": 2}  # The kinds that are few count for more.
_SLIGHT = 0.2  # A feature with less weight than this is left out, as is one whose weight has the wrong sign.
_FOR = ("same", "both", "stated", "echoed", "in place", "own name", "only", "newly stated", "newly echoed")
_AGAINST = ("unlike", "other", "no longer", "newly", "left out", "named as", "newcomers")


class Choice(NamedTuple):
    kind: str
    site: str
    name: str
    options: list[Labelled]  # The last is "none of them", which is right too if the shortlist missed the element.
    values: list[int]  # Equal for options that give the same value.
    is_gone: bool


def choice_of(case: Case) -> Choice:
    [profile], layout = case.past.profiles, case.layout
    *found, none = Comparison(case.past, profile, layout, absence(profile, layout).is_familiar).evidence()
    options = [(each.features, bool(case.is_right and case.is_right(each.option))) for each in found]
    options.append((none.features, not any(is_right for _, is_right in options)))
    values = [hash(values_of(layout, each.option)) for each in found]
    return Choice(case.kind, case.site, case.name, options, values, case.is_right is None)


def fit(choices: list[Choice]) -> Features:
    cases = [each.options for each in choices for _ in range(_COPIES.get(each.kind, 1))]
    while True:
        fitted = fit_choice(cases)
        dropped = {name for name, weight in fitted.items() if abs(weight) < _SLIGHT or _sign(name) * weight < 0}
        if not dropped:
            return fitted
        cases = [[({k: v for k, v in found.items() if k not in dropped}, ok) for found, ok in case] for case in cases]


def _sign(feature: str) -> int:
    return 1 if feature.startswith(_FOR) else -1 if feature.startswith(_AGAINST) else 0


def best_of(choice: Choice, fitted: Features) -> tuple[float, bool]:
    """The confidence of the likeliest value, and whether its likeliest holder is right."""
    odds = [math.exp(sum(fitted.get(name, 0) * value for name, value in found.items())) for found, _ in choice.options]
    holders: defaultdict[int, list[tuple[float, bool]]] = defaultdict(list)
    for value, each, (_, is_right) in zip(choice.values, odds, choice.options, strict=False):
        holders[value].append((each, is_right))
    found = ((sum(each for each, _ in same) / sum(odds), max(same)[1]) for same in holders.values())
    return max(found, default=(0, False))


def cross_validate(choices: list[Choice]) -> None:
    outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    repairs = []
    for fold in range(_FOLDS):
        fitted = fit([each for each in choices if _fold(each) != fold])
        for choice in (each for each in choices if _fold(each) == fold):
            confidence, is_right = best_of(choice, fitted)
            if confidence >= ENOUGH:
                repairs.append((confidence, is_right))
                outcomes[choice.kind]["right" if is_right else "wrong"] += 1
            else:
                outcomes[choice.kind]["right" if choice.is_gone else "missed"] += 1
    for kind, counts in sorted(outcomes.items()):
        print(f"  {kind:16} right {share(counts['right'], counts.total())}, {counts['wrong']} wrong repairs")
    print(calibration(repairs, BANDS))


def _fold(choice: Choice) -> int:
    return zlib.crc32(choice.site.encode()) // 2 % _FOLDS


def main() -> None:
    choices = list(map(choice_of, cases()))
    save(MODEL, fitted := fit(choices))
    print(f"{len(fitted)} weights from {len(choices):,} cases. With a third of the sites left out at a time:")
    cross_validate(choices)


if __name__ == "__main__":
    main()
