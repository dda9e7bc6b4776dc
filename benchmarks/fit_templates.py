"""Fits the two models of `dql untemplate` on the development sites, and measures the confidence that it gives.

`python -m benchmarks.fit_templates [worth|confidence|calibration]`; with no argument it does all three.
"""

from __future__ import annotations

import argparse
import random
from collections.abc import Iterator

import dql
from benchmarks.fitting import Labelled, fit_probability, save
from benchmarks.halves import DEVELOPMENT, HELD_OUT
from benchmarks.labelled_sites import Site, sites, table_of, texts_in
from benchmarks.measure import calibration
from dql.api.templates import LOW_CONFIDENCE
from dql.dom.page import Page
from dql.language import printer
from dql.language.syntax import NOWHERE, Select
from dql.learn.features.texts import kind_likeness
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
    """Learn from a few pages. Is each column right on each other page?

    The labels decide for a column that gives a true field. For any other, all the site's pages are aligned at once,
    and it must give what the part with its values holds there. Where no part has them, it must give a like text.
    """
    names, draws = list(site.truth), random.Random(0)
    samples = {tuple(sorted(draws.sample(names, size))) for size in (2, 2, 2, 3, 5) if size < len(names)}
    pages = pages_of(names) if samples else []
    holes = [each for each in page_holes(induce(pages)) if each.part and not each.is_flag] if pages else []
    aligned = [{page.document.name: texts_in(v) for page, v in zip(pages, each.values, strict=True)} for each in holes]
    for seen in sorted(samples):
        chosen = columns.choose_columns(induce(pages_of(list(seen))), 25).columns
        chosen = [each for each in chosen if not (each.fields or each.hole.is_map or each.hole.is_flag)]
        unseen = [name for name in names if name not in seen][:4]
        query = printer.unparse(Select(NOWHERE, tuple(each.item for each in chosen)))
        table = table_of(query, [*seen, *unseen]) if chosen else {}
        for column in chosen:
            values = table[column.name]
            if field := next((f for f in site.fields(seen) if site.gives({p: values[p] for p in seen}, f)), None):
                verdicts = [site.is_right(values[page], page, field) for page in unseen if site.truth[page].get(field)]
            elif column.hole.part and (same := [a for a in aligned if all(a[p] == texts_in(values[p]) for p in seen)]):
                filled = (page for page in unseen if values[page] or same[0][page])
                verdicts = [any(each[page] == texts_in(values[page]) for each in same) for page in filled]
            elif column.hole.part and column.hole.share == 1:
                known = [text for page in seen for text in texts_in(values[page])[:5]]
                firsts = (texts_in(values[page])[:1] for page in unseen)
                verdicts = [any(kind_likeness(t, each) > 0.6 for t in first for each in known) for first in firsts]
            else:
                verdicts = []
            yield from ((column.evidence, is_right) for is_right in verdicts)


def show_calibration(name: str, judged: list[tuple[float, bool]]) -> None:
    print(f"confidence, {name}:")
    print(calibration(judged, (0, 0.8, LOW_CONFIDENCE, 0.95)))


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
