"""From a field's examples to the recipe that reads it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from itertools import combinations
from typing import NamedTuple

from dql.language.errors import Error
from dql.learn.examples import lists, proposals
from dql.learn.examples.evidence import Evidence
from dql.learn.examples.fit import fit_of, items_read
from dql.learn.examples.given import Example, Label, items_of
from dql.learn.examples.judge import Judge, Trial, confidence, shares
from dql.learn.examples.proposals import Proposal
from dql.learn.examples.sample import Sample
from dql.learn.examples.sightings import not_found, sightings_of
from dql.learn.features.description import describe
from dql.learn.reading import Reading, Recipe, Unit, strings_of
from dql.util.text import clipped

Texts = Mapping[Unit, Sequence[str]]

_SEEDS = 3
_ROUGH = 0.5  # The least overlap with a list that is worth offering.
_MOST_SCATTERED = 4
_RIVALS = 3
_TIGHTNESS = 2.5  # How much dearer a selector may be for matching less.
_ROWS = 60  # How many records the choices are made on.


class Choice(NamedTuple):
    recipe: Recipe = Recipe()
    confidence: float = 0.0
    rivals: tuple[tuple[float, Reading], ...] = ()  # Other readings that fit, each with the chance that it is meant.


class Lesson(NamedTuple):
    """What all the fields share."""

    sample: Sample
    units: Sequence[Unit]  # The rows to judge on.
    firsts: Mapping[str, str]  # Each field's first example.
    values: Set[str]  # Every field's examples, which no selector may lean on.

    @classmethod
    def of(cls, sample: Sample, units: Sequence[Unit], examples: Mapping[str, Sequence[str]]) -> Lesson:
        firsts = {name: texts[0] for name, texts in examples.items() if texts}
        values = {text for texts in examples.values() for text in texts}
        return cls(sample, units[:: len(units) // _ROWS + 1], firsts, values)


def learn_field(name: str, labels: Mapping[Unit, Label], lesson: Lesson) -> Choice:
    if not any(labels.values()):
        return Choice()
    texts = {unit: [each.text for each in items_of(label)] for unit, label in labels.items()}
    if pool := pool_of(name, labels, lesson):
        choice = _choose(pool, texts, judge_of(name, texts, lesson))
        is_pointed = all(isinstance(label, Example) and label.node for label in labels.values() if label)
        return _tightened(choice, pool, [*labels, *lesson.units]) if is_pointed else choice
    unit, items = next((unit, items_of(label)) for unit, label in labels.items() if label)
    if not 1 < len(items) <= _MOST_SCATTERED:
        raise Error(f"{name}: no selector gives just this value", None, "label the whole of the text that holds it")
    # The items have nothing in common, so each is read by itself.
    choices = [learn_field(name, {unit: each}, lesson) for each in items]
    readings = tuple(each.recipe.readings[0] for each in choices)
    return Choice(Recipe(readings, True), min(each.confidence for each in choices) / len(choices))


def judge_of(name: str, texts: Texts, lesson: Lesson) -> Judge:
    units = [unit for unit in lesson.units if unit not in texts]
    examples = [text for each in texts.values() for text in each]
    others = {other: text for other, text in lesson.firsts.items() if other != name}
    return Judge(Evidence(lesson.sample, units, examples, name, others), texts, units)


def pool_of(name: str, labels: Mapping[Unit, Label], lesson: Lesson) -> list[Proposal]:
    """The readings that give some example. A long list that none gives may have those that come near."""
    is_list = any(isinstance(label, list) for label in labels.values())
    pool: list[Proposal] = []
    for number, (unit, items) in enumerate((unit, items_of(label)) for unit, label in labels.items() if label):
        texts = [each.text for each in items]
        if number >= _SEEDS and any(fit_of(each.reading, unit, texts).holds for each in pool):
            continue
        found = lists.for_list(unit, items, name) if is_list else proposals.for_value(unit, items[0], name)
        fits = [(each, fit_of(each.reading, unit, texts)) for each in found if each.label not in lesson.values]
        fitting = [each for each, fit in fits if fit.holds]
        if is_list and all(each.node for each in items):
            fitting = _of_nodes(fitting, items)
        elif not is_list and items[0].node:
            fitting = _by_label_if_any(fitting, lesson)
        if not fitting and len(items) > _MOST_SCATTERED:
            nearest = max((fit.overlap for _, fit in fits), default=0)
            fitting = [each for each, fit in fits if fit.overlap >= max(_ROUGH, nearest - 0.1)]
        for item in () if fitting else items:
            if not sightings_of(unit, item):
                raise not_found(unit.page, name, item.text, item.node)
        pool += fitting
    return list({each.reading: each for each in sorted(pool, key=lambda each: -each.cost)}.values())


def _of_nodes(pool: list[Proposal], items: list[Example]) -> list[Proposal]:
    """Those that read just these nodes, else those that go on beyond them. Or the items may be parts of one."""
    counts = [(each, items_read(each.reading, each.unit, items)) for each in pool if each.reading.many]
    exact = [each for each, count in counts if count == len(items)]
    return exact or [each for each, count in counts if count] or [each for each in pool if not each.reading.many]


def _by_label_if_any(pool: list[Proposal], lesson: Lesson) -> list[Proposal]:
    """Where other pages have the node's label too, a position would only add the values of other labels."""

    def is_labelled(each: Proposal) -> bool:
        label = describe(each.page, each.sighting.node).label if each.sighting else ""
        return each.reading.via.name in ("label", "cell") or (bool(label) and label in each.label)

    labelled = list(filter(is_labelled, pool))
    if not any(each.reading.value(unit) for each in labelled for unit in lesson.units if unit != each.unit):
        return pool
    return [each for each in pool if each in labelled or not each.reading.is_by_position]


def contradiction(name: str, labels: Mapping[Unit, Label], recipe: Recipe, lesson: Lesson) -> str | None:
    """Says which two examples cannot both be meant: no recipe gives both, or each has its own value on the other's row.

    A fallback or a position may then fit the two by luck, and be nonsense everywhere else.
    """
    texts = {unit: [each.text for each in items_of(label)] for unit, label in labels.items()}
    [first, *others] = recipe.readings or [Reading("")]
    is_strained = bool(others or first.pattern) or first.is_by_position
    if len(labels) < 2 or not (is_strained or _fit(recipe, texts) < len(texts)):
        return None
    alone = {unit: learn_field(name, {unit: label}, lesson).recipe for unit, label in labels.items()}

    def disputes(one: Unit, other: Unit) -> bool:
        return bool(alone[one].value(other)) and not fit_of(alone[one], other, texts[other]).holds

    for earlier, later in sorted(combinations(labels, 2), key=lambda pair: -list(labels).index(pair[1])):
        both = {unit: texts[unit] for unit in (earlier, later)}
        is_mutual = disputes(earlier, later) and disputes(later, earlier)
        if is_mutual or (_fit(recipe, both) < 2 and (disputes(earlier, later) or disputes(later, earlier))):
            one, other = (earlier, later) if disputes(earlier, later) else (later, earlier)
            return (
                f"the examples of {name} contradict each other: where {one.page.document.name} has"
                f" {_shown(texts[one])}, {other.page.document.name} has {_shown(strings_of(alone[one].value(other)))},"
                f" not {_shown(texts[other])}"
            )
    return None


def _shown(texts: Sequence[str]) -> str:
    return f"'{clipped(', '.join(texts), 50)}'" if texts else "nothing"


def _fit(recipe: Recipe, texts: Texts) -> int:
    return sum(fit_of(recipe, unit, each).holds for unit, each in texts.items())


def _choose(pool: list[Proposal], texts: Texts, judge: Judge) -> Choice:
    """What fits the most examples, then what has the best evidence."""
    fit = {each.reading: _fit(Recipe((each.reading,)), texts) for each in pool}
    most = max(fit.values())
    best, *others = trials = judge.rank([each for each in pool if fit[each.reading] == most])
    recipe = Recipe((best.proposal.reading,))
    if len(texts) > 1 and ":nth(" in best.proposal.reading.selector:
        # A count may fit two layouts by luck, where a name for each is sound.
        named = [each for each in pool if ":nth" not in each.reading.selector and each.cost < best.proposal.cost]
        if named and _fit((by_names := _choose(named, texts, judge)).recipe, texts) == len(texts):
            return by_names
    if most == len(texts):
        spare = [each for each in others if _fills_gaps(best, each)][:1]
        recipe = Recipe(recipe.readings + tuple(each.proposal.reading for each in spare))
    pool = [each for each in pool if each.reading.type == best.proposal.reading.type]
    while missed := [unit for unit, each in texts.items() if not fit_of(recipe, unit, each).holds]:
        helpful = [each for each in pool if any(fit_of(each.reading, unit, texts[unit]).holds for unit in missed)]
        readings = [trial.proposal.reading for trial in judge.rank(helpful)] if helpful else []
        longer = [Recipe(order) for each in readings for order in ((*recipe.readings, each), (each, *recipe.readings))]
        better = max(longer, key=lambda each: _fit(each, texts), default=recipe)
        if _fit(better, texts) <= _fit(recipe, texts):
            break
        recipe = better
    fitted = (_fit(recipe, texts) + 1) / (len(texts) + 1) if most else 1
    return Choice(recipe, confidence(trials) * fitted, _rivals(trials))


def _tightened(choice: Choice, pool: list[Proposal], units: Sequence[Unit]) -> Choice:
    """The same values, with the fewest later matches, as one of those would pass for the value once that has gone."""
    [reading, *others] = choice.recipe.readings
    chosen = next((each for each in pool if each.reading == reading), None)  # Else the judge has narrowed it.
    if others or chosen is None or all(reading.rival(unit) is None for unit in units):
        return choice

    values = [reading.value(unit) for unit in units]

    def is_same(other: Reading) -> bool:
        is_as_sound = other.is_by_position <= reading.is_by_position and other[1:] == reading[1:]
        return is_as_sound and all(other.value(unit) == value for unit, value in zip(units, values, strict=True))

    def looseness(proposal: Proposal) -> tuple[int, bool, float]:
        return sum(len(proposal.reading.nodes(unit)) for unit in units), proposal != chosen, proposal.cost

    near = (each for each in (*pool, *proposals.narrowed(chosen)) if each.cost <= chosen.cost + _TIGHTNESS)
    best = min((each for each in near if is_same(each.reading)), key=looseness)
    return choice._replace(recipe=Recipe((best.reading,)))


def _rivals(trials: list[Trial]) -> tuple[tuple[float, Reading], ...]:
    """One for each way of answering, with the shares of all that answer so."""
    ways: dict[object, tuple[float, Reading]] = {}
    for share, trial in zip(shares(trials), trials, strict=True):
        total, reading = ways.get(trial.answers, (0.0, trial.proposal.reading))
        ways[trial.answers] = total + share, reading
    return tuple(sorted(list(ways.values())[1:], reverse=True)[:_RIVALS])


def _fills_gaps(best: Trial, other: Trial) -> bool:
    """Whether it agrees wherever both have a value, and is convincing wherever it alone has one."""
    if "position" in other.signs or other.proposal.reading.type != best.proposal.reading.type:
        return False
    rows = list(zip(best.answers, other.answers, other.rows, strict=True))
    shared = [ours == theirs for ours, theirs, _ in rows if ours and theirs]
    added = [signs for ours, theirs, signs in rows if theirs and not ours]
    doubts = ("slipped", "starts elsewhere", "unlike", "elsewhere", "label lost", "template text", "constant")
    is_convincing = all(sum(signs.get(name, 0) for name in doubts) <= 0.2 for signs in added)
    return bool(added) and is_convincing and all(shared) and other.signs.get("cost", 0) < 1
