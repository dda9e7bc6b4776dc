"""Chooses, of the assertions that every page of a corpus bears out, those most worth making."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from dql.dom.page import Page
from dql.language.syntax import Assert, assertion, joined, literal
from dql.learn.suggest.claims import Claim, claims
from dql.learn.suggest.evidence import Evidence, Trial, trial
from dql.learn.suggest.forms import Stated
from dql.learn.suggest.records import Rule, rules
from dql.learn.suggest.subjects import subjects
from dql.learn.suggest.writing import written
from dql.learn.templates.clustering import some
from dql.learn.templates.discovery import Discovery
from dql.learn.templates.guards import Guard
from dql.scan.runner import Runner

_FEWEST_EACH = 4  # Assertions for a type, however many types there are.
_SAMPLE = 8
_LEAST_VALUE = 0.3


class Group(NamedTuple):
    """Pages that share their assertions."""

    pages: list[str]
    guard: Guard = Guard()


class Plan(NamedTuple):
    guard: Guard
    trials: list[Trial]
    rules: list[Rule]


@dataclass
class Findings:
    evidence: list[Evidence]  # For each trial.
    broken: set[Rule] = field(default_factory=set)


def groups(found: Discovery) -> list[Group]:
    """One for each type. Pages too few to show a template are taken together."""
    return [Group(each.pages, each.guard) for each in found.types] or [Group(found.strays)] * bool(found.strays)


def hypotheses(pages: Runner, groups: list[Group], most: int) -> list[list[Assert]]:
    """Each group's assertions. They are fitted to every page that its guard admits, which is what they will judge."""
    weights = [len(each.pages) ** 0.5 for each in groups]
    budgets = [max(min(most, _FEWEST_EACH), int(most * weight / sum(weights))) for weight in weights]
    plans = [
        _plan(each.guard, pages.load(some(each.pages, _SAMPLE)), budget)
        for each, budget in zip(groups, budgets, strict=True)
    ]
    totals = [Findings([Evidence() for _ in plan.trials]) for plan in plans]
    for _, sightings in pages.map(partial(_look, plans)):
        for number, seen in sightings.items():
            totals[number].broken |= seen.broken
            for total, evidence in zip(totals[number].evidence, seen.evidence, strict=True):
                total.add(evidence)
    return [
        list(_written(_chosen(plan, findings, budget), plan.guard))
        for plan, findings, budget in zip(plans, totals, budgets, strict=True)
    ]


def known_type(found: Discovery) -> Assert | None:
    """Guards pass over a page of no type, such as a captcha, so one assertion counts those."""
    conditions = [each.guard.conditions() for each in found.types]
    if not all(conditions):
        return None
    placed = sum(len(each.pages) for each in found.types)
    allowance = literal(90 * placed // (placed + len(found.strays)) or 0.1) if found.strays else None
    claim = joined("OR", [joined("AND", each) for each in conditions])
    return assertion(claim, title="pages are of a known type", at_least=allowance)


def _plan(guard: Guard, sample: Sequence[Page], budget: int) -> Plan:
    fields = subjects(sample)[: max(2 * budget, 10)]
    return Plan(guard, [trial(each, sample) for each in fields], list(rules(fields, sample)))


def _look(plans: list[Plan], page: Page) -> dict[int, Findings]:
    return {
        number: Findings([each.on(page) for each in plan.trials], {each for each in plan.rules if not each.holds(page)})
        for number, plan in enumerate(plans)
        if plan.guard.admits(page)
    }


class _Option(NamedTuple):
    value: float
    claim: Claim
    evidence: Evidence

    @property
    def topic(self) -> tuple[str, bool]:
        """A link's text and its address each get a claim."""
        return self.claim.subject.path, self.claim.test.reads == "href"


def _chosen(plan: Plan, findings: Findings, budget: int) -> list[_Option | Rule]:
    """The best claim on each field. First comes one that a page without the site's content fails."""
    options = sorted(_options(plan, findings), key=lambda each: -each.value)
    best: dict[tuple[str, bool], _Option] = {}
    for each in options:
        best.setdefault(each.topic, each)

    def fitness(option: _Option) -> tuple[bool, float]:
        """Its value, less twice what is lost where it replaces a better claim."""
        return _is_particular(option.claim), 3 * option.value - 2 * max(best[option.topic].value, 0)

    anchor = max((each for each in options if each.claim.presence.is_required), key=fitness, default=None)
    if not anchor:
        return []
    pages = anchor.evidence.per_page.total()
    others: list[tuple[float, _Option | Rule]] = [(each.value, each) for each in best.values()]
    others += [(each.value(pages), each) for each in plan.rules if each not in findings.broken]
    others.sort(key=lambda each: -each[0])
    kept = [each for value, each in others if value >= _LEAST_VALUE and each is not best[anchor.topic]]
    return [anchor, *kept[: budget - 1]]


def _written(chosen: list[_Option | Rule], guard: Guard) -> Iterator[Assert]:
    """Fields that share a name are told apart by their selectors."""
    fields = {each.claim.subject.path: each.claim.subject for each in chosen if isinstance(each, _Option)}
    names = Counter(each.name for each in fields.values())
    for each in chosen:
        if isinstance(each, Rule):
            statement = each.assertion()
        else:
            subject = each.claim.subject
            name = subject.name + f" ({subject.path})" * (names[subject.name] > 1)
            statement = written(each.claim, name, each.evidence.is_list)
        yield statement.replace(rows=statement.rows.replace(filters=guard.filters))


def _options(plan: Plan, findings: Findings) -> Iterator[_Option]:
    for each, evidence in zip(plan.trials, findings.evidence, strict=True):
        yield from (_Option(claim.value(evidence), claim, evidence) for claim in claims(each, evidence))


def _is_particular(claim: Claim) -> bool:
    """A captcha has a heading and a title too, so a bare tag will not do."""
    return isinstance(claim.test.form, Stated) or bool(re.search(r"[.#\[:]", claim.subject.path))
