"""Scores readings by how they behave on rows that nobody labelled."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from dql.dom.tree import RawNode
from dql.learn.candidates import compounds
from dql.learn.features.places import beside, place_likeness, text_before
from dql.learn.features.texts import kind_likeness
from dql.learn.proposals import Proposal, narrowed
from dql.learn.reading import Reading, Unit, Value
from dql.learn.roles import Roles, is_nearer, is_struck, owner
from dql.learn.sample import Sample

_FIRST_ROUND = 6
_FINALISTS = 8  # For each place where the example was seen.
_NARROWED = 3
_SLIP = -1.0  # The merit of a value that belongs to something else.


class Trial(NamedTuple):
    proposal: Proposal
    values: list[Value]
    merits: list[float]  # About 1 for a convincing value, 0 for none, and below 0 for one that is worse than none.
    score: float


class Judge:
    def __init__(self, sample: Sample, units: Sequence[Unit], examples: Sequence[str]) -> None:
        self._sample = sample
        self._units = units
        self._examples = examples[:10]
        self._roles = Roles(sample, units)
        self._known: dict[object, float] = {}

    def rank(self, proposals: Sequence[Proposal]) -> list[Trial]:
        """Best first. A short round on a few rows spares most proposals the full one."""
        few = self._units[:: max(len(self._units) // _FIRST_ROUND, 1)]
        by_place: dict[object, list[Trial]] = defaultdict(list)
        for trial in _best_first([self._try(proposal, few) for proposal in proposals]):
            by_place[trial.proposal.sighting.place].append(trial)
        finals = [self._final(_varied(trials)) for trials in by_place.values()]
        leaders = [trials[0] for trials in finals]
        return _best_first([_seconded(trial, leaders) for trials in finals for trial in trials])

    def _final(self, finalists: list[Trial]) -> list[Trial]:
        """Those that would lead but for their slips are also tried within narrower bounds."""
        trials = _best_first([self._try(trial.proposal, self._units) for trial in finalists])
        slipping = (each for each in trials if _SLIP in each.merits and _without_slips(each) >= trials[0].score)
        distinct = {repr(each.values): each for each in sorted(slipping, key=_without_slips)}
        hopeful = sorted(distinct.values(), key=_without_slips, reverse=True)[:_NARROWED]
        more = [self._try(proposal, self._units) for each in hopeful for proposal in narrowed(each.proposal)]
        return _best_first(trials + more)

    def _try(self, proposal: Proposal, units: Sequence[Unit]) -> Trial:
        values = [proposal.reading.value(unit) for unit in units]
        merits = [self._merit(proposal, unit, value) for unit, value in zip(units, values, strict=True)]
        score = fmean(merits or [0]) - 0.025 * proposal.cost
        if proposal.label and len(self._sample.pages) > 2 and not self._is_template(proposal.label):
            score -= 0.3
        present = list(filter(None, values))
        if present:  # What repeats the example wherever it is found may be a menu's entry, not the field.
            score -= 0.25 * fmean(merits) * (fmean(_first(value) in self._examples for value in present) > 0.9)
        return Trial(proposal, values, merits, score)

    def _is_template(self, label: str) -> bool:
        return label.endswith((":", "：")) or bool(self._sample.commonness(label))

    def _merit(self, proposal: Proposal, unit: Unit, value: Value) -> float:
        reading = proposal.reading
        nodes = reading.nodes(unit)
        if not value and (any(self._examples) or not nodes):  # A node with no text, such as an image, is itself.
            return 0.0
        value = value or ""
        if self._has_slipped(proposal, unit, nodes[0]):
            return _SLIP
        # A position, or the first of several matches, slips to a neighbour when something is missing.
        may_slip = len(nodes) > 1 or ":nth" in reading.selector or reading.selector.endswith(":last")
        key = (proposal.sighting.node, unit.page, nodes[0], _first(value), may_slip)
        if key not in self._known:
            self._known[key] = 1 - self._oddness(proposal, unit, nodes[0], _first(value), may_slip)
        if reading.pattern and _leaves_words(reading, unit) and not _leaves_words(reading, proposal.unit):
            return self._known[key] - 0.4
        if reading.many:
            last = place_likeness(unit.page, nodes[-1], proposal.page, proposal.sighting.node)
            return self._known[key] - 0.6 * (1 - last) + 0.05 * (len(nodes) > 1)
        if (rival := reading.rival(unit)) is None:
            return self._known[key]
        is_next_item = unit.page.tree.parent(rival) == unit.page.tree.parent(nodes[0])
        return self._known[key] - (0.02 if is_next_item else 0.08)

    def _has_slipped(self, proposal: Proposal, unit: Unit, node: RawNode) -> bool:
        model, node = owner(proposal.page, proposal.sighting.node), owner(unit.page, node)
        rivals = (proposal.reading.rival(proposal.unit), *beside(proposal.page, model))
        return (
            self._roles.differ(proposal.unit, model, unit, node)
            or is_struck(unit.page, node) != is_struck(proposal.page, model)
            or any(is_nearer(unit.page, node, proposal.page, model, each) for each in rivals if each is not None)
        )

    def _oddness(self, proposal: Proposal, unit: Unit, node: RawNode, value: str, may_slip: bool) -> float:
        commonness, example = self._sample.commonness, proposal.sighting.node
        oddness = 1.2 * (1 - max(kind_likeness(value, each) for each in self._examples))
        oddness += 0.8 * (1 - place_likeness(unit.page, node, proposal.page, example))
        label, found = text_before(proposal.page, example), text_before(unit.page, node)
        if label != found and not proposal.sighting.attribute:
            if label.endswith((":", "：")):
                oddness += 1.1 if commonness(label) else 0.3
            elif may_slip and commonness(label) > 0.3:
                oddness += 0.2 + 0.8 * min(commonness(label), commonness(found))  # Under another label.
            elif may_slip and compounds(proposal.page, example)[0].cost >= 2:
                oddness += 0.1  # Neither a name nor the text before it says that this is the same thing.
        if commonness(value) > 0.7 and max(map(commonness, self._examples)) < 0.3:
            oddness += 0.4  # It is the template's own text.
        return oddness


def _first(value: str | list[str]) -> str:
    return value if isinstance(value, str) else value[0]


def _leaves_words(reading: Reading, unit: Unit) -> bool:
    """Whether its pattern cuts words off, as one for a last word does with "Frankfurt am Main"."""
    whole = reading._replace(pattern="").text(unit.page, node := reading.nodes(unit)[0]) or ""
    return any(map(str.isalpha, whole.replace(reading.text(unit.page, node) or "", "", 1)))


def _without_slips(trial: Trial) -> float:
    return trial.score - _SLIP * trial.merits.count(_SLIP) / max(len(trial.merits), 1)


def _best_first(trials: list[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: -trial.score)


def _varied(trials: list[Trial]) -> list[Trial]:
    """The best, and the best of those that behave otherwise or end otherwise: a few rows cannot tell them apart."""
    behaviours = {repr(trial.values): trial for trial in reversed(trials)}
    endings = {trial.proposal.reading.selector.rpartition(" ")[2]: trial for trial in reversed(trials)}
    chosen = trials[:_FINALISTS] + sorted(trials, key=_without_slips, reverse=True)[:_NARROWED]
    chosen += [each for kinds in (behaviours, endings) for each in _best_first([*kinds.values()])[:5]]
    return list({trial.proposal.reading: trial for trial in chosen}.values())


def _seconded(trial: Trial, leaders: list[Trial]) -> Trial:
    """A page that shows the same value at another of the example's places confirms it."""
    sighting = trial.proposal.sighting
    if not sighting.is_plain and (plain := [each for each in leaders if each.proposal.sighting.is_plain]):
        # Titles and attributes copy one another, which proves nothing against what the page shows.
        rows = list(zip(trial.values, (shown := _best_first(plain)[0]).values, shown.merits, strict=True))
        disputed = [ours != theirs for ours, theirs, merit in rows if ours and theirs and merit > 0.7]
        is_sound = shown.proposal.label and min(shown.merits, default=0) >= 0
        return trial._replace(score=trial.score - fmean(disputed or [0]) * bool(is_sound))
    others = [each for each in leaders if each.proposal.sighting.place != sighting.place]
    others = [each for each in others if len(set(map(repr, filter(None, each.values)))) > 1]
    confirmed = [
        bool(value) and any(each.values[n] == value for each in others) for n, value in enumerate(trial.values)
    ]
    return trial._replace(score=trial.score + 0.15 * fmean(confirmed or [0]))
