"""Writes the assertions that every page of a corpus bears out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from dql.dom.page import Page
from dql.language.syntax import Assert, assertion, joined, literal
from dql.learn.suggest.claims import claims
from dql.learn.suggest.evidence import Evidence, Trial, trial
from dql.learn.suggest.subjects import subjects
from dql.learn.templates.clustering import some
from dql.learn.templates.discovery import Discovery
from dql.learn.templates.guards import Guard
from dql.learn.templates.holes import Hole, page_holes
from dql.learn.templates.template import induce
from dql.scan.runner import Runner

_FEWEST_EACH = 4  # Assertions for a type, however many types there are.
_UNTYPED_SAMPLE = 8


class Group(NamedTuple):
    """Pages that share their assertions."""

    pages: list[str]
    sample: Sequence[Page]
    holes: Sequence[Hole] = ()
    guard: Guard = Guard()


def groups(pages: Runner, found: Discovery) -> list[Group]:
    """One for each type. Pages too few to show a template are taken together."""
    if not found.types:
        return [Group(found.strays, pages.load(some(found.strays, _UNTYPED_SAMPLE)))] if found.strays else []
    samples = [(each, pages.load(each.sample)) for each in found.types]
    return [Group(each.pages, sample, page_holes(induce(sample)), each.guard) for each, sample in samples]


def hypotheses(pages: Runner, groups: list[Group], most: int) -> list[list[Assert]]:
    """Each group's assertions. They are fitted to every page that its guard admits, which is what they will judge."""
    weights = [len(each.pages) ** 0.5 for each in groups]
    budgets = [max(min(most, _FEWEST_EACH), int(most * weight / sum(weights))) for weight in weights]
    plan = [
        (each.guard, [trial(subject, each.sample) for subject in subjects(each.sample, each.holes)[: 2 * budget]])
        for each, budget in zip(groups, budgets, strict=True)
    ]
    totals = [[Evidence() for _ in trials] for _, trials in plan]
    for _, sightings in pages.map(partial(_look, plan)):
        for number, seen in sightings.items():
            for total, evidence in zip(totals[number], seen, strict=True):
                total.add(evidence)
    return [_written(*each, found)[:budget] for each, found, budget in zip(plan, totals, budgets, strict=True)]


def known_type(found: Discovery) -> Assert | None:
    """Guards pass over a page of no type, such as a captcha, so one assertion counts those."""
    conditions = [each.guard.conditions() for each in found.types]
    if not all(conditions):
        return None
    placed = sum(len(each.pages) for each in found.types)
    allowance = literal(90 * placed // (placed + len(found.strays)) or 0.1) if found.strays else None
    claim = joined("OR", [joined("AND", each) for each in conditions])
    return assertion(claim, title="pages are of a known type", at_least=allowance)


def _look(plan: list[tuple[Guard, list[Trial]]], page: Page) -> dict[int, list[Evidence]]:
    return {n: [each.on(page) for each in trials] for n, (guard, trials) in enumerate(plan) if guard.admits(page)}


def _written(guard: Guard, trials: list[Trial], evidence: list[Evidence]) -> list[Assert]:
    """Fields that share a name are told apart by their selectors."""
    names = Counter((each.subject.record, each.subject.name) for each in trials)
    written: list[Assert] = []
    for (subject, tests), found in zip(trials, evidence, strict=True):
        if names[subject.record, subject.name] > 1:
            subject = subject._replace(name=f"{subject.name} ({subject.selector})")
        written += claims(Trial(subject, tests), found)
    return [each.replace(rows=each.rows.replace(filters=guard.filters)) for each in written]
