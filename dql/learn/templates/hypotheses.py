"""Writes the assertions that every page of a corpus bears out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from dql.dom.page import Page
from dql.language.parser import parse_selector
from dql.language.syntax import NOWHERE, Assert, Reference, Select, assertion, call, joined, literal, operation
from dql.learn.matching import matches
from dql.learn.templates.discovery import Discovery, PageType
from dql.learn.templates.guards import Guard
from dql.learn.templates.shapes import LONGEST_VALUE, shape_of
from dql.learn.templates.subjects import Subject, subjects
from dql.scan.runner import Runner

_FEWEST_EACH = 4  # Assertions for a type, however many types there are.
_MANY_PAGES = 20  # Enough to trust what comes and goes on other pages, and to put a ceiling on a count.
_COUNT, _TEXT = call("count"), Reference(NOWHERE, "text")
_AT_MOST_ONE = operation("<=", _COUNT, literal(1))

_Plan = list[tuple[Guard, list[str]]]
_Sighting = tuple[int, str]  # How many matches a page has, and the start of the first one's text.


class _Claim(NamedTuple):
    worth: float
    assertion: Assert


@dataclass
class _Evidence:
    subject: Subject
    counts: Counter[int] = field(default_factory=Counter)
    texts: set[str] = field(default_factory=set)


def hypotheses(pages: Runner, types: list[PageType], most: int) -> list[list[Assert]]:
    """Each type's assertions. They are fitted to every page that its guard admits, which is what they will judge."""
    weights = [len(each.pages) ** 0.5 for each in types]
    budgets = [max(min(most, _FEWEST_EACH), int(most * weight / sum(weights))) for weight in weights]
    evidence = [[_Evidence(s) for s in subjects(each)[: 2 * n]] for each, n in zip(types, budgets, strict=True)]
    plan = [(each.guard, [e.subject.selector for e in found]) for each, found in zip(types, evidence, strict=True)]
    for _, sightings in pages.map(partial(_look, plan)):
        for number, seen in sightings.items():
            for each, (count, text) in zip(evidence[number], seen, strict=True):
                each.counts[count] += 1
                each.texts.update([text] if count else [])
    return [_choose(each.guard, found, n) for each, found, n in zip(types, evidence, budgets, strict=True)]


def known_type(found: Discovery) -> Assert | None:
    """Guards pass over a page of no type, such as a captcha, so one assertion counts those."""
    conditions = [each.guard.conditions() for each in found.types]
    if not all(conditions):
        return None
    placed = sum(len(each.pages) for each in found.types)
    allowance = literal(90 * placed // (placed + len(found.strays)) or 0.1) if found.strays else None
    claim = joined("OR", [joined("AND", each) for each in conditions])
    return assertion(claim, title="pages are of a known type", at_least=allowance)


def _look(plan: _Plan, page: Page) -> dict[int, list[_Sighting]]:
    def sighting(selector: str) -> _Sighting:
        found = list(matches(page, selector, page.tree.document))
        return len(found), page.text(found[0])[: LONGEST_VALUE + 1] if found else ""

    return {n: list(map(sighting, selectors)) for n, (guard, selectors) in enumerate(plan) if guard.admits(page)}


def _choose(guard: Guard, evidence: list[_Evidence], most: int) -> list[Assert]:
    claims = sorted((claim for each in evidence if each.counts for claim in _claims(each)), key=lambda c: -c.worth)
    # These seldom fail, so they must not crowd out the rest.
    surplus = [claim for claim in claims if claim.assertion.claim == _AT_MOST_ONE][1 + most // 5 :]
    return [
        claim.assertion.replace(rows=claim.assertion.rows.replace(filters=guard.filters))
        for claim in [claim for claim in claims if claim not in surplus][:most]
    ]


def _claims(evidence: _Evidence) -> Iterator[_Claim]:
    selector, name, kind, worth, is_steady = evidence.subject
    fewest, most = min(evidence.counts), max(evidence.counts)
    has_many_pages = evidence.counts.total() >= _MANY_PAGES
    is_always_there = fewest > 0 and (is_steady or has_many_pages)
    rows = Select(NOWHERE, (), selectors=(selectors := parse_selector(selector)))
    if most == 1 and kind != "list":
        if is_always_there:
            has_text = operation("<>", _TEXT, literal("")) if kind == "text" and "" not in evidence.texts else None
            one = operation("=", _COUNT, literal(1))
            yield _Claim(worth, assertion(one, rows.replace(condition=has_text), title=f"one {name}"))
        elif not selectors.picks_one:
            yield _Claim(worth - 2, assertion(_AT_MOST_ONE, rows, title=f"at most one {name}"))
        if kind == "text" and (shape := shape_of(evidence.texts)):
            fits = call("regexp_full_match", _TEXT, literal(shape))
            yield _Claim(worth - 1, assertion(fits, rows, title=f"the form of {name}", allow_empty=not is_always_there))
    elif is_always_there and fewest == most and has_many_pages and kind != "list":
        yield _Claim(worth, assertion(operation("=", _COUNT, literal(most)), rows, title=f"{name} {most} times"))
    elif is_always_there:
        # The fewer the pages, the further a new one may lie outside the range that they show.
        low, high = (max(1, fewest // 2), 2 * most) if has_many_pages else (1, 5 * most)
        between = operation("BETWEEN", _COUNT, literal(low), literal(high))
        yield _Claim(worth, assertion(between, rows, title=f"{name} {low} to {high} times"))
