"""Ranks readings by the evidence for them, with fitted weights."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from dql.learn.examples.evidence import Evidence, Signs
from dql.learn.examples.lists import without_headings
from dql.learn.examples.proposals import Proposal, narrowed
from dql.learn.features.texts import canonical
from dql.learn.features.weights import probability, score
from dql.learn.reading import Unit, Value, strings_of

MODEL, CONFIDENCE_MODEL = "readings", "readings-confidence"
_FIRST_ROUND = 4
_FINALISTS = 16
_ALIKE = 5  # Of the readings of one place that a few rows cannot tell apart, this many go on.
_NARROWED = 2
_OF_THE_TEMPLATE = ("confirmed", "shown and stated", "stated")  # Places that copy each other do so on every page.
_HOPELESS = 7  # How far behind the best a score may be.
_TELLING = (
    "cost",
    "position",
    "pattern",
    "named",
    "list",
    "partial list",
    "exact list",
    "via schema",
    "via meta",
    "heading",
)

Answer = tuple[str, ...]


class Trial(NamedTuple):
    proposal: Proposal
    answers: tuple[Answer, ...]  # One for each row.
    rows: list[Signs]
    signs: Signs  # Those of its form, and of all the rows together.
    score: float


def answer_of(value: Value) -> Answer:
    """Equal for values that say the same."""
    return tuple(canonical(text).casefold() for text in strings_of(value))


class Judge:
    """`examples` are the user's, and `units` the rows that have none."""

    def __init__(self, evidence: Evidence, examples: Mapping[Unit, Sequence[str]], units: Sequence[Unit]) -> None:
        self._evidence, self._examples, self._units = evidence, examples, units

    def rank(self, proposals: Sequence[Proposal], alike: int = 1) -> list[Trial]:
        """Best first. A short round on a few rows spares most proposals the full one."""
        few = self._units[:: max(len(self._units) // _FIRST_ROUND, 1)]
        is_final = len(few) == len(self._units)
        trials = self._try(proposals, few, alike if is_final else max(alike, _ALIKE))
        if not is_final:
            trials = [each for each in trials if _without_slips(each) > trials[0].score - _HOPELESS]
            leaders = list({each.proposal.place: each for each in reversed(trials)}.values())
            hopeful = sorted(trials, key=_without_slips, reverse=True)[:_NARROWED]
            chosen = trials[:_FINALISTS] + _best_first(leaders)[: _FINALISTS // 2] + hopeful
            trials = self._try([each.proposal for each in chosen], self._units, alike)
        slipping = [each for each in trials if "slipped" in each.signs and _without_slips(each) >= trials[0].score]
        hopeful = sorted(slipping, key=_without_slips, reverse=True)[:_NARROWED]
        more = [proposal for each in hopeful for proposal in narrowed(each.proposal)]
        headed = [each.proposal for each in trials if "headings among the items" in each.signs][: 2 * _NARROWED]
        if more := more + [proposal for each in headed for proposal in without_headings(each, few)]:
            trials = self._try([each.proposal for each in trials] + more, self._units, alike)
        return trials

    def _try(self, proposals: Sequence[Proposal], units: Sequence[Unit], alike: int = 1) -> list[Trial]:
        """Of those that read one place in one way with the same answers, only the cheapest are kept."""
        kinds: defaultdict[Hashable, dict[str, Proposal]] = defaultdict(dict)
        answers = {}
        for each in sorted(proposals, key=lambda each: each.cost):
            reading = each.reading
            answers[reading] = said = tuple(answer_of(reading.value(unit)) for unit in units)
            manner = (
                reading.via.name,
                bool(each.label),
                ":nth" in reading.selector,
                len(strings_of(reading.value(each.unit))),
            )
            kinds[each.place, said, manner].setdefault(reading.selector.rpartition(" ")[2], each)
        kept = [each for endings in kinds.values() for each in list(endings.values())[:alike]]
        rows = [[self._evidence.on_row(each, unit, each.reading.value(unit)) for unit in units] for each in kept]
        for number in range(len(units)):
            _add_support(kept, [answers[each.reading][number] for each in kept], [signs[number] for signs in rows])
        return _best_first(
            [self._trial(each, answers[each.reading], own) for each, own in zip(kept, rows, strict=True)]
        )

    def _trial(self, proposal: Proposal, answers: tuple[Answer, ...], rows: list[Signs]) -> Trial:
        signs = self._evidence.of_form(proposal, self._examples[proposal.unit])
        for row in rows:
            for name, amount in row.items():
                if amount:  # More rows are more evidence, but they are not independent.
                    weight = 1 if name in _OF_THE_TEMPLATE else 1 + math.log(len(rows))
                    signs[name] = signs.get(name, 0) + amount * weight / len(rows)
        return Trial(proposal, answers, rows, signs, score(MODEL, signs))


def _add_support(proposals: list[Proposal], answers: list[Answer], rows: list[Signs]) -> None:
    """A row that has the same value at another of the example's places confirms it. A cut is no witness."""
    votes: dict[Hashable, tuple[Answer, bool]] = {}
    for proposal, answer, signs in zip(proposals, answers, rows, strict=True):
        if "filled" in signs and proposal.cost < 6 and not proposal.reading.pattern:
            votes.setdefault(proposal.place, (answer, proposal.sighting is None or bool(proposal.reading.attribute)))
    tally = Counter(votes.values())
    for proposal, answer, signs in zip(proposals, answers, rows, strict=True):
        if "filled" in signs:
            shown, hidden = (
                tally[answer, kind] - (votes.get(proposal.place) == (answer, kind)) for kind in (False, True)
            )
            is_hidden = proposal.sighting is None or bool(proposal.reading.attribute)
            signs["constant elsewhere" if signs["constant"] else "confirmed"] = math.log1p(shown + hidden)
            signs["shown and stated"] = not signs["constant"] and bool(shown if is_hidden else hidden)
            if len(answer) > 1:
                signs["cut short"] = any(set(answer) < set(other) for other, _ in tally)


def _without_slips(trial: Trial) -> float:
    slips = trial.signs.get("slipped", 0)
    return trial.score - score(MODEL, {"slipped": slips})


def _best_first(trials: list[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: -trial.score)


def shares(trials: Sequence[Trial]) -> list[float]:
    """How likely each is to be the right one."""
    best = max(each.score for each in trials)
    odds = [math.exp(each.score - best) for each in trials]
    total = sum(odds)
    return [each / total for each in odds]


def grounds(trials: Sequence[Trial]) -> Signs:
    """What the confidence in the first rests on."""
    best = trials[0]
    weighed = list(zip(shares(trials), trials, strict=True))
    rows = [n for n, answer in enumerate(best.answers) if any(each.answers[n] for each in trials)]
    form = {name: best.signs.get(name, 0) for name in _TELLING}
    if not rows:
        return form | {"untried": not best.answers, "found nowhere else": bool(best.answers)}
    agreed = [sum(share for share, each in weighed if each.answers[n] == best.answers[n]) for n in rows]
    on_rows = ("filled", "unlike", "elsewhere", "constant", "confirmed", "shown and stated", "stated")
    return form | {
        "disputed": -fmean(math.log(max(each, 0.05)) for each in agreed),
        "undisputed": -fmean(math.log(max(1 - each, 0.01)) for each in agreed),
        "rows": math.log(len(rows)),
        **{name: fmean(best.rows[n].get(name, 0) for n in rows) for name in on_rows},
    }


def confidence(trials: Sequence[Trial]) -> float:
    """No more than the share of the readings that agree with the first: a toss-up is right half of the time."""
    signs = grounds(trials)
    return min(probability(CONFIDENCE_MODEL, signs), math.exp(-signs.get("disputed", 0)))
