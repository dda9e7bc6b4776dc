"""Leaves out what stands among the records without being one: a row of headings, or a banner across a table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from dql.language.css import identifier
from dql.learn.examples.coverage import units_of
from dql.learn.examples.sample import Sample
from dql.learn.features.texts import kind_likeness
from dql.learn.reading import Recipe, Unit, strings_of

_ALIKE = 0.6
_STRUCTURES = (":has(> th):not(:has(> td))", ":has(> [colspan])")


def without_boilerplate(
    where: str, sample: Sample, recipes: Mapping[str, Recipe], examples: Mapping[str, list[str]]
) -> str:
    """A record that merely lacks some fields stays: only a row's structure, or its never changing, rules it out."""

    def rows(selector: str) -> list[Unit]:
        return [unit for page in sample.pages.values() for unit in units_of(page, selector)]

    def share_filled(unit: Unit) -> float:
        found = ((strings_of(recipe.value(unit)), examples[name]) for name, recipe in recipes.items() if examples[name])
        filled = [bool(ours) and kind_likeness(ours[0], theirs[0]) >= _ALIKE for ours, theirs in found]
        return sum(filled) / len(filled)

    for test in _STRUCTURES:
        if (odd := rows(where + test)) and all(share_filled(unit) <= 0.5 for unit in odd):
            where += f":not({test})"
    firsts = [units[0] for page in sample.pages.values() if (units := units_of(page, where))]
    if _is_one_text(firsts) and len(rows(where)) > 2 * len(firsts) and share_filled(firsts[0]) < 1:
        where += next(_exclusions(firsts, lambda test: rows(where + test)), "")
    return where


def _is_one_text(units: Sequence[Unit]) -> bool:
    return len(units) > 2 and len({unit.page.text(unit.scope) for unit in units}) == 1


def _exclusions(headings: list[Unit], rows: Callable[[str], list[Unit]]) -> Iterator[str]:
    page, node = headings[0]
    classes = (page.tree.attribute(node, "class") or "").split()
    for test in [*("." + identifier(name) for name in classes if name.isprintable()), ":first-child"]:
        if _is_one_text(found := rows(test)) and set(headings) <= set(found):
            yield f":not({test})"
