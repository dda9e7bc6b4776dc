"""Fits the two models of `dql untemplate` on the development sites, and measures the confidence that it gives.

`python -m benchmarks.fit_templates [worth|confidence|calibration]`; with no argument it does all three.
"""

from __future__ import annotations

import argparse
import random
from collections.abc import Iterator
from statistics import fmean

import dql
from benchmarks.fitting import Labelled, fit_probability, save
from benchmarks.halves import DEVELOPMENT, HELD_OUT
from benchmarks.labelled_sites import Site, sites, table_of
from benchmarks.measure import share
from dql.api.templates import LOW_CONFIDENCE
from dql.dom.page import Page
from dql.language import printer
from dql.language.syntax import NOWHERE, Select
from dql.learn.features.weights import probability
from dql.learn.templates import columns, ranking
from dql.learn.templates.holes import page_holes
from dql.learn.templates.template import induce

_FOLDS = 5
_SWDE_WEIGHT = 3  # Its sites are few, and the only ones with no structured data.


def pages_of(names: list[str]) -> list[Page]:
    with dql.connect(jobs=1) as session:
        return session._runner(names).load(names)


def worth_examples(site: Site) -> list[Labelled]:
    """Each value that varies, and whether it is a true field."""
    pages = pages_of(list(site.truth))
    names = [page.document.name for page in pages]
    fields, examples = site.fields(names), []
    for (hole, *_), features, _ in ranking.rated(page_holes(induce(pages))):
        values = dict(zip(names, hole.values, strict=True))
        examples.append((features, any(site.gives(values, field) for field in fields)))
    return examples * (_SWDE_WEIGHT if site.is_swde else 1)


def confidence_examples(site: Site) -> Iterator[Labelled]:
    """Learn from a few pages. For each column that gives a true field on those, is it right on each other page?"""
    names, draws = list(site.truth), random.Random(0)
    samples = {tuple(sorted(draws.sample(names, size))) for size in (2, 2, 2, 3, 5) if size < len(names)}
    for seen in sorted(samples):
        chosen = columns.choose_columns(induce(pages_of(list(seen))), 25).columns
        chosen = [each for each in chosen if not each.fields]
        unseen = [name for name in names if name not in seen][:4]
        query = printer.unparse(Select(NOWHERE, tuple(each.item for each in chosen)))
        table = table_of(query, [*seen, *unseen]) if chosen else {}
        for column in chosen:
            values = table[column.name]
            for field in [each for each in site.fields(seen) if site.gives({p: values[p] for p in seen}, each)][:1]:
                labelled = (page for page in unseen if site.truth[page].get(field))
                yield from ((column.evidence, site.is_right(values[page], page, field)) for page in labelled)


def show_calibration(name: str, judged: list[tuple[float, bool]]) -> None:
    print(f"confidence, {name}:")
    for low, high in ((0, LOW_CONFIDENCE), (LOW_CONFIDENCE, 0.9), (0.9, 0.95), (0.95, 1.01)):
        if band := [(chance, is_right) for chance, is_right in judged if low <= chance < high]:
            right = share(sum(is_right for _, is_right in band), len(band))
            print(f"  from {low:.2f}: {fmean(chance for chance, _ in band):.1%} expected, right {right}")


def fit_confidence() -> None:
    by_site = [examples for site in sites(DEVELOPMENT) if (examples := list(confidence_examples(site)))]
    judged = []
    for fold in range(_FOLDS):
        _fit_confidence([each for n, examples in enumerate(by_site) if n % _FOLDS != fold for each in examples])
        judged += _judged([each for examples in by_site[fold::_FOLDS] for each in examples])
    show_calibration(f"{len(by_site)} development sites, each left out of the fit", judged)
    _fit_confidence([each for examples in by_site for each in examples])


def _fit_confidence(examples: list[Labelled]) -> None:
    save(columns.CONFIDENCE_MODEL, fit_probability(examples, penalty=3))


def _judged(examples: list[Labelled]) -> list[tuple[float, bool]]:
    return [(probability(columns.CONFIDENCE_MODEL, features), is_right) for features, is_right in examples]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", nargs="?", choices=["worth", "confidence", "calibration"])
    step = parser.parse_args().step
    if step in (None, "worth"):
        save(ranking.MODEL, fit_probability([each for site in sites(DEVELOPMENT) for each in worth_examples(site)], 3))
    if step in (None, "confidence"):
        fit_confidence()
    if step in (None, "calibration"):
        show_calibration("held-out sites", _judged([e for site in sites(HELD_OUT) for e in confidence_examples(site)]))


if __name__ == "__main__":
    main()
