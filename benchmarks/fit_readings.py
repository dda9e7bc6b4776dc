"""Fits the weights by which `dql learn` ranks readings, and its confidence, on SWDE and the development sites.

python -m benchmarks.fit_readings
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import dql
from benchmarks.corpora import DATA
from benchmarks.examples import LABELLED, examples_on
from benchmarks.fitting import fit_choice, fit_probability, save
from benchmarks.halves import DEVELOPMENT
from benchmarks.modern import agrees, sites
from dql.learn.examples.fields import Lesson, judge_of, pool_of
from dql.learn.examples.given import checked, items_of
from dql.learn.examples.judge import CONFIDENCE_MODEL, MODEL, Trial, grounds
from dql.learn.examples.sample import Sample
from dql.learn.features.weights import Features
from dql.learn.reading import Reading, Unit

# Where fitting starts, and what holds where the data is silent: it has few pages that lack a field, for one.
PRIOR = {
    "cost": -3,
    "position": -1,
    "by the page's own words": -2,
    "first of several": -0.3,
    "pattern": -1,
    "named": 2,
    "named nearby": 0.5,
    "named as another": -1,
    "named length of time": 3,
    "with the others": 1,
    "in frame": -1,
    "in prose": -1,
    "hidden": -0.5,
    "text node": -0.3,
    "attribute": -1,
    "aside": -1,
    "index": -1,
    "via script": -1.5,
    "via label": 0.5,
    "via cell": 2,
    "cut from much": -1,
    "joined": -0.3,
    "exact list": 1,
    "goes on": -0.5,
    "partial list": -4,
    "text nodes": -2,
    "excludes an end": -1.5,
    "a section": 1,
    "headings among the items": -2,
    # On the rows that nobody labelled.
    "filled": 4,
    "slipped": -4,
    "unlike": -4,
    "elsewhere": -3,
    "label lost": -4,
    "template text": -1.5,
    "constant": -1,
    "confirmed": 1,
    "rivalled": -0.3,
    "leaves words": -1.5,
    "first of a list": -1,
    "starts elsewhere": -2,
    "ends elsewhere": -2,
    "cut short": -1,
    "fragments": -1,
}
_PENALTY = 3.0
_FOLDS = 5


class Option(NamedTuple):
    signs: Features
    right: list[bool]  # On each page that is judged.
    trial: Trial  # Without its proposal, which holds a page.


class Case(NamedTuple):
    site: str
    kind: str
    options: list[Option]


def cases_of(folder: Path, examples: dict, judges: dict[str, dict[str, Callable]], kind: str) -> Iterator[Case]:
    """Each field with the site's other pages in sight, and without."""
    [(page, labels)] = checked(examples).items()
    with dql.connect(jobs=1) as session:
        runner = session._runner(folder)
        sample, alone = Sample(runner, [page]), Sample(runner, [page], 0)
        unit, units = Unit(sample.named[page]), {Path(name).name: Unit(each) for name, each in sample.pages.items()}
        values = {each.text for label in labels.values() for each in items_of(label)}
        lesson = Lesson(
            sample,
            list(units.values()),
            {name: items_of(each)[0].text for name, each in labels.items() if each},
            values,
        )
        for name, label in labels.items():
            tests = [(units[other], each[name]) for other, each in judges.items() if name in each and other in units]
            try:
                pool = pool_of(name, {unit: label}, lesson) if tests and label else []
            except dql.Error:
                continue
            texts = {unit: [each.text for each in items_of(label)]}
            for sight in (lesson, lesson._replace(sample=alone, units=[])) if pool else ():
                trials = judge_of(name, texts, sight).rank(pool)
                options = [
                    Option(
                        each.signs,
                        [test(_typed(each.proposal.reading, row)) for row, test in tests],
                        each._replace(proposal=None),
                    )
                    for each in trials
                ]
                shape = "list" if isinstance(label, list) else "single"
                yield Case(folder.name, f"{kind}, {shape}{'' if sight.units else ', alone'}", options)


def _typed(reading: Reading, unit: Unit) -> Any:
    value = reading.value(unit)
    return float(value) if value and reading.type == "number" else value


def all_cases() -> Iterator[Case]:
    for folder, truth in sites(DEVELOPMENT):
        for page in list(truth)[:LABELLED]:
            others = {name: fields for name, fields in truth.items() if name != page}
            judges = {other: {k: partial(agrees, label=v) for k, v in each.items()} for other, each in others.items()}
            yield from cases_of(folder, {page: truth[page]}, judges, "modern")
            if begun := {k: v for k, v in examples_on(truth, page, 3).items() if v != truth[page][k]}:
                yield from cases_of(folder, {page: begun}, judges, "modern, begun")
    for labels in sorted((DATA / "swde").glob("*.json")):
        truth = json.loads(labels.read_text(encoding="utf-8"))
        for page in sorted(truth)[1:8:2]:
            others = {name: fields for name, fields in truth.items() if name != page}
            judges = {other: {k: partial(_is_among, v) for k, v in each.items()} for other, each in others.items()}
            examples = {page: {name: next(iter(values), None) for name, values in truth[page].items()}}
            yield from cases_of(labels.with_suffix(""), examples, judges, "swde")


def _is_among(labels: list[str], found: Any) -> bool:
    return any(agrees(found, each) for each in labels) if labels else found is None


def fitted(cases: list[Case], penalty: float = _PENALTY) -> Features:
    """Each choice counts twice, once with no sign from the field's name, which a user need not choose well."""
    choices = []
    for case in cases:
        best = max(sum(each.right) for each in case.options)
        choices.append([(each.signs, sum(each.right) == best) for each in case.options])
        choices.append([({k: v for k, v in signs.items() if "named" not in k}, right) for signs, right in choices[-1]])
    return fit_choice(choices, 2 * penalty, PRIOR)


def winners(cases: list[Case], penalty: float = _PENALTY) -> Iterator[tuple[Case, Option, Features]]:
    """Each chosen by weights that were fitted without its site, with the grounds for confidence in it."""
    for fold in range(_FOLDS):
        is_in = [zlib.crc32(case.site[::-1].encode()) % _FOLDS == fold for case in cases]
        weights = fitted([case for case, inside in zip(cases, is_in, strict=True) if not inside], penalty)
        for case in (case for case, inside in zip(cases, is_in, strict=True) if inside):
            scores = [sum(weights.get(k, 0) * v for k, v in each.signs.items()) for each in case.options]
            ranked = sorted(zip(scores, case.options, strict=True), key=lambda pair: -pair[0])
            yield case, ranked[0][1], grounds([each.trial._replace(score=score) for score, each in ranked])


def fit(cases: list[Case]) -> None:
    chosen = list(winners(cases))
    for kind in sorted({case.kind for case in cases}):
        own = [(case, best) for case, best, _ in chosen if case.kind == kind]
        reached = fmean(fmean(best.right) for _, best in own)
        possible = fmean(max(fmean(each.right) for each in case.options) for case, _ in own)
        print(f"{kind}: {len(own)} fields, {reached:.1%} right in cross-validation, of a possible {possible:.1%}")
    save(MODEL, fitted(cases))
    save(CONFIDENCE_MODEL, fit_probability([(why, right) for _, best, why in chosen for right in best.right[:3]]))


if __name__ == "__main__":
    fit(list(all_cases()))
