"""Writes the assertions that every page of a corpus bears out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from dql.dom.page import Page
from dql.engine.pages import Pages
from dql.language.css import sql_string
from dql.learn.matching import matches
from dql.learn.templates.discovery import Discovery, PageType
from dql.learn.templates.guards import Guard
from dql.learn.templates.shapes import LONGEST_VALUE, shape_of
from dql.learn.templates.subjects import Subject, subjects

_FEWEST_EACH = 4  # Assertions for a type, however many types there are.
_MANY_PAGES = 20  # Enough to trust what comes and goes on other pages, and to put a ceiling on a count.
_AT_MOST_ONE = "COUNT(*) <= 1"

_Plan = list[tuple[Guard, list[str]]]
_Sighting = tuple[int, str]  # How many matches a page has, and the start of the first one's text.


class _Claim(NamedTuple):
    worth: float
    condition: str
    rows: str  # What follows WHERE.
    name: str


@dataclass
class _Evidence:
    subject: Subject
    counts: Counter[int] = field(default_factory=Counter)
    texts: set[str] = field(default_factory=set)


def hypotheses(pages: Pages, types: list[PageType], most: int) -> list[list[str]]:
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


def known_type(found: Discovery) -> str | None:
    """Guards pass over a page of no type, such as a captcha, so one assertion counts those."""
    conditions = [each.guard.condition() for each in found.types]
    if not all(conditions):
        return None
    placed = sum(len(each.pages) for each in found.types)
    allowance = f"AT LEAST {90 * placed // (placed + len(found.strays))}% " if found.strays else ""
    return "ASSERT " + "\n    OR ".join(conditions) + f"\n    {allowance}AS 'pages are of a known type';"


def _look(plan: _Plan, page: Page) -> dict[int, list[_Sighting]]:
    def sighting(selector: str) -> _Sighting:
        found = list(matches(page, selector, page.tree.document))
        return len(found), page.text(found[0])[: LONGEST_VALUE + 1] if found else ""

    return {n: list(map(sighting, selectors)) for n, (guard, selectors) in enumerate(plan) if guard.admits(page)}


def _choose(guard: Guard, evidence: list[_Evidence], most: int) -> list[str]:
    claims = sorted((claim for each in evidence if each.counts for claim in _claims(each)), key=lambda c: -c.worth)
    # These seldom fail, so they must not crowd out the rest.
    surplus = [claim for claim in claims if claim.condition == _AT_MOST_ONE][1 + most // 5 :]
    statements = []
    for claim in [claim for claim in claims if claim not in surplus][:most]:
        clauses = [f"ASSERT {claim.condition}", str(guard), f"WHERE {claim.rows}", f"AS {sql_string(claim.name)}"]
        line = " ".join(filter(None, clauses))
        statements.append((line if len(line) < 120 else "\n    ".join(filter(None, clauses))) + ";")
    return statements


def _claims(evidence: _Evidence) -> Iterator[_Claim]:
    selector, name, kind, worth, is_steady = evidence.subject
    fewest, most = min(evidence.counts), max(evidence.counts)
    has_many_pages = evidence.counts.total() >= _MANY_PAGES
    is_always_there = fewest > 0 and (is_steady or has_many_pages)
    if most == 1 and kind != "list":
        if is_always_there:
            has_text = kind == "text" and "" not in evidence.texts
            yield _Claim(worth, "COUNT(*) = 1", selector + " AND text <> ''" * has_text, f"one {name}")
        else:
            yield _Claim(worth - 2, _AT_MOST_ONE, selector, f"at most one {name}")
        if kind == "text" and (shape := shape_of(evidence.texts)):
            rows = selector if is_always_there else f"{selector} ALLOW EMPTY"
            yield _Claim(worth - 1, f"regexp_full_match(text, {sql_string(shape)})", rows, f"the form of {name}")
    elif is_always_there and fewest == most and has_many_pages and kind != "list":
        yield _Claim(worth, f"COUNT(*) = {most}", selector, f"{name} {most} times")
    elif is_always_there:
        # The fewer the pages, the further a new one may lie outside the range that they show.
        low, high = (max(1, fewest // 2), 2 * most) if has_many_pages else (1, 5 * most)
        yield _Claim(worth, f"COUNT(*) BETWEEN {low} AND {high}", selector, f"{name} {low} to {high} times")
