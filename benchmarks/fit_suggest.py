"""Fits the models of `dql suggest` on the development sites.

`python -m benchmarks.fit_suggest`
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import DATA
from benchmarks.fitting import Labelled, fit_probability, save
from benchmarks.halves import DEVELOPMENT, half_of
from dql.api.session import Session
from dql.dom.page import Page
from dql.learn.features.texts import comparable
from dql.learn.features.wording import found
from dql.learn.suggest.claims import Presence, claims
from dql.learn.suggest.evidence import Evidence, trial
from dql.learn.suggest.records import rules
from dql.learn.suggest.signs import shown_signs
from dql.learn.suggest.subjects import Subject, fields, subjects

_MOST_PAGES, _MOST_FIELDS = 10, 30


class Site(NamedTuple):
    name: str
    pages: list[Page]
    values: dict[Page, set[str]]  # The labelled ones.

    def splits(self) -> Iterator[tuple[list[Page], list[Page]]]:
        """Pages to learn from, and up to three others."""
        samples = [self.pages[:1], self.pages[1:2]]
        samples += [self.pages[::2]] if len(self.pages) > 3 else []
        for sample in samples:
            yield sample, [page for page in self.pages if page not in sample][-3:]


def development_sites() -> Iterator[Site]:
    labels = {each.with_suffix(""): json.loads(each.read_text()) for each in sorted((DATA / "swde").glob("*.json"))}
    modern = json.loads((DATA / "modern/sites.json").read_text())
    for folder, truth in (labels | {DATA / "modern/sites" / name: each for name, each in modern.items()}).items():
        if half_of(folder.name) == DEVELOPMENT:
            names = sorted(name for name in truth if name[0] != "_")[:_MOST_PAGES]
            pages = [_load(folder / name) for name in names]
            yield Site(
                folder.name, pages, {page: _values(truth[name]) for page, name in zip(pages, names, strict=True)}
            )


def _load(path: Path) -> Page:
    with Session(jobs=1) as session:
        runner = session._runner(path)
        return runner.load([name for name, _ in runner.map(bool)])[0]


def _values(truth: dict) -> set[str]:
    lists = (value if isinstance(value, list) else [value] for key, value in truth.items() if key[0] != "_")
    return {_letters(str(each)) for values in lists for each in values} - {""}


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", comparable(text)).casefold()


def _is_labelled(subject: Subject, sample: Sequence[Page], site: Site) -> bool:
    """Half of its matches show a labelled value, or are parts of a record that does."""
    shown = [
        any(_letters(page.text(each)) in site.values[page] for each in (node, *around))
        for page in sample
        for node in found(page, subject.path)
        for around in [islice(page.tree.ancestors(node), 2 * bool(subject.record))]
    ]
    return 2 * sum(shown) >= len(shown)


def data_examples(site: Site) -> dict[str, list[Labelled]]:
    examples = [
        (each.signs, _is_labelled(each, sample, site)) for sample, _ in site.splits() for each in fields(sample)
    ]
    return {"suggest-data": examples, "suggest-shown": [(shown_signs(signs), right) for signs, right in examples]}


def risk_examples(site: Site) -> dict[str, list[Labelled]]:
    """Whether what a sample bears out holds on another page."""
    presence, form = {}, {}
    for number, (sample, others) in enumerate(site.splits()):
        chosen = subjects(sample)[:_MOST_FIELDS]
        for each in (trial(subject, sample) for subject in chosen):
            seen, later = Evidence(), [each.on(page) for page in others]
            for page in sample:
                seen.add(each.on(page))
            for claim in claims(each, seen):
                for place, other in enumerate(later):
                    case = number, place, each.subject.path
                    if claim.presence is not Presence.OPTIONAL:
                        presence[case, claim.presence] = claim.presence_signs(seen), claim.is_present(other)
                    if other.matches:
                        form[case, claim.test, claim.is_usual] = claim.form_signs(seen), claim.has_form(other)
        for rule in rules(chosen, sample):
            for place, page in enumerate(others if all(map(rule.holds, sample)) else ()):
                presence[number, place, rule] = rule.signs(len(sample)), rule.holds(page)
    return {"suggest-presence": list(presence.values()), "suggest-form": list(form.values())}


def main() -> None:
    if not (DATA / "modern").is_dir():
        sys.exit(f"no sites under {DATA}; set DQL_DATA")
    sites = list(development_sites())
    # The first models choose the fields whose claims the others learn from.
    for gather in (data_examples, risk_examples):
        examples = list(map(gather, sites))
        for model in examples[0]:
            save(model, fit_probability([each for site in examples for each in site[model]]))


if __name__ == "__main__":
    main()
