"""From a field's examples to the recipe that reads it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set

from dql.dom.text import collapse
from dql.language.errors import Error
from dql.learn import proposals
from dql.learn.judge import Judge, Trial
from dql.learn.proposals import Proposal
from dql.learn.reading import Recipe, Unit, Value, reach
from dql.learn.sample import Sample
from dql.learn.sightings import not_found, sightings

Labels = Mapping[Unit, Value]

_CONVINCING = 0.8
_SEEDS = 3


def strings_of(value: Value) -> list[str]:
    return [value] if isinstance(value, str) else value or []


def fits(found: Value, label: Value) -> float:
    """1 for the label itself. A list that goes on beyond the labelled items gets a half."""
    ours, theirs = ([collapse(each) for each in strings_of(value)] for value in (found, label))
    if set(ours) == set(theirs):
        return 1
    return 0.5 if theirs and ours[: len(theirs)] == theirs else 0


def learn_field(name: str, labels: Labels, sample: Sample, units: Sequence[Unit], data: Set[str]) -> Recipe:
    """`units` are the rows to judge on. `data` is every field's examples, which no selector may lean on."""
    seen = {unit: strings_of(value) for unit, value in labels.items() if value}
    for unit, values in seen.items():
        for value in values:
            if not any(sightings(Unit(unit.page, top), value) for top in reach(unit)):
                raise not_found(unit.page, name, value)
    if not seen:
        return Recipe()
    is_list = any(isinstance(value, list) for value in labels.values())
    pool: list[Proposal] = []
    for number, (unit, values) in enumerate(seen.items()):
        if number < _SEEDS or not any(fits(each.reading.value(unit), values) for each in pool):
            found = proposals.for_list(unit, values) if is_list else proposals.for_value(unit, values[0])
            pool += [each for each in found if each.label not in data and fits(each.reading.value(unit), values)]
    if pool:
        judge = Judge(sample, [unit for unit in units if unit not in labels], [v for vs in seen.values() for v in vs])
        return _choose(pool, labels, judge)
    unit, values = next(iter(seen.items()))
    if len(values) > 1:  # The items have nothing in common, so each is read by itself.
        return Recipe(tuple(learn_field(name, {unit: each}, sample, units, data).readings[0] for each in values), True)
    raise Error(f"{name}: no selector gives just this value", None, "label the whole of the text that holds it")


def _fit(recipe: Recipe, labels: Labels) -> float:
    return sum(fits(recipe.value(unit), value) for unit, value in labels.items())


def _choose(pool: list[Proposal], labels: Labels, judge: Judge) -> Recipe:
    """What fits the most labels, then what behaves best."""
    pool = list({each.reading: each for each in sorted(pool, key=lambda each: -each.cost)}.values())
    fit = {each.reading: _fit(Recipe((each.reading,)), labels) for each in pool}
    most = max(fit.values())
    best, *others = judge.rank([each for each in pool if fit[each.reading] == most])
    recipe = Recipe((best.proposal.reading,))
    if len(labels) > 1 and ":nth(" in best.proposal.reading.selector:
        # A count may fit two layouts by luck, where a name for each is sound.
        named = [each for each in pool if ":nth" not in each.reading.selector and each.cost < best.proposal.cost]
        if named and _fit(by_names := _choose(named, labels, judge), labels) == len(labels):
            return by_names
    if most == len(labels):
        spare = [each for each in others if _fills_gaps(best, each)][:1]
        return Recipe(recipe.readings + tuple(each.proposal.reading for each in spare))
    while missed := [unit for unit, value in labels.items() if not fits(recipe.value(unit), value)]:
        helpful = [each for each in pool if any(fits(each.reading.value(unit), labels[unit]) for unit in missed)]
        readings = [trial.proposal.reading for trial in judge.rank(helpful)]
        longer = [Recipe(order) for each in readings for order in ((*recipe.readings, each), (each, *recipe.readings))]
        better = max(longer, key=lambda each: _fit(each, labels), default=recipe)
        if _fit(better, labels) <= _fit(recipe, labels):
            break
        recipe = better
    return recipe


def _fills_gaps(best: Trial, other: Trial) -> bool:
    """Whether it agrees wherever both have a value, and is convincing wherever it alone has one."""
    if ":nth" in other.proposal.reading.selector:
        return False
    rows = list(zip(best.values, other.values, other.merits, strict=True))
    shared = [ours == theirs for ours, theirs, _ in rows if ours and theirs]
    added = [merit for ours, theirs, merit in rows if theirs and not ours]
    return bool(added) and min(added) >= _CONVINCING and all(shared) and other.score > best.score - 0.5
