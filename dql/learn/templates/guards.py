"""The WITH and WITHOUT clauses that tell one type's pages from the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from dql.dom.page import Page
from dql.language.parser import parse_selector
from dql.language.syntax import NOWHERE, Expression, Filter, braces, operation
from dql.learn.features.names import is_utility
from dql.learn.matching import matches
from dql.learn.templates.clustering import Traits, tally

_SPARES = 3  # Any of these will do, so a page on which one is renamed is still judged.
_MOST_CLAUSES = 5


class Guard(NamedTuple):
    needed: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    is_exact: bool = True  # It admits no page of another type.

    @property
    def filters(self) -> tuple[Filter, ...]:
        clauses = [(each, True) for each in self.needed] + [(each, False) for each in self.refused]
        return tuple(Filter(NOWHERE, parse_selector(selector), wanted) for selector, wanted in clauses)

    def conditions(self) -> list[Expression]:
        tests = [(braces(each.selectors, "exists"), each.wanted) for each in self.filters]
        return [test if wanted else operation("NOT", test) for test, wanted in tests]

    def admits(self, page: Page) -> bool:
        def has(selector: str) -> bool:
            return bool(matches(page, selector, page.tree.document))

        return all(map(has, self.needed)) and not any(map(has, self.refused))


def find_guard(members: list[str], traits: Mapping[str, Traits], everywhere: Counter[str]) -> Guard:
    """A guard that admits all the members, and as few others as can be. `everywhere` tallies all the pages."""
    if len(members) == len(traits):
        return Guard()
    inside = tally(members, traits)
    always = sorted((trait for trait, count in inside.items() if count == len(members)), key=_plainness)
    if exact := [trait for trait in always if everywhere[trait] == len(members)]:
        return Guard((_any_of(exact),))
    others = sorted(traits.keys() - set(members))
    needed: list[str] = []
    refused: list[str] = []
    while others and len(needed) + len(refused) < _MOST_CLAUSES:
        outside = tally(others, traits)
        rarest = min(always, key=outside.__getitem__, default="")
        foreign = sorted((trait for trait in outside if trait not in inside), key=_plainness)
        commonest = max(foreign, key=outside.__getitem__, default="")
        gain = len(others) - outside[rarest] if rarest else 0
        if gain and gain >= outside[commonest]:
            others = [name for name in others if rarest in traits[name]]
            left = tally(others, traits)
            equals = [trait for trait in always if outside[trait] == left[trait] == outside[rarest]]
            needed.append(_any_of(equals))
        elif commonest:
            refused.append(commonest)
            others = [name for name in others if commonest not in traits[name]]
        else:
            break
    return Guard(tuple(needed), tuple(refused), not others)


def _plainness(trait: str) -> tuple[bool, bool, bool, int, str]:
    """Short names come first, but for those of layout, and those too short to mean much."""
    return ">" in trait, is_utility(trait), len(trait) < 6, len(trait), trait


def _any_of(traits: list[str]) -> str:
    chosen: list[str] = []
    for trait in traits:
        if len(chosen) < _SPARES and not any(earlier in trait for earlier in chosen):
            chosen.append(trait)
    return ", ".join(chosen)
