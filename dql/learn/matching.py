"""Runs many similar selectors on a page. Those that share a compound share the work of finding it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.parser import parse_selector
from dql.selectors.compile import compile_selectors
from dql.selectors.filters import Context
from dql.selectors.matcher import Matcher
from dql.selectors.step import Step


def matches(page: Page, selector: str, scope: RawNode | None = None) -> Sequence[RawNode]:
    """What `ALL {selector}` finds from `scope`, or from the document."""
    scope = page.tree.document if scope is None else scope
    matcher, steps = _compiled(selector, page.tree.dialect)
    if not steps:
        return matcher.all(page, scope)
    context = Context(page, scope, scope)
    found: Sequence[RawNode] = [scope]
    for step in steps:
        found = step.advance(context, found)
    return found


@lru_cache(maxsize=8192)
def _compiled(selector: str, dialect: str) -> tuple[Matcher, list[Step]]:
    parsed = parse_selector(selector)
    matcher = compile_selectors(parsed, dialect, relative=True)
    chain, *others = matcher.chains
    if others or chain.is_native or ":scope" in selector:
        return matcher, []
    steps = []
    for compound, step in zip(parsed.options[0].compounds, chain.steps, strict=True):
        first_made = _slot(dialect, step.combinator, str(compound), step.sibling_kinds)
        steps.append(first_made.setdefault("step", step))
    return matcher, steps


@lru_cache(maxsize=8192)
def _slot(*_key: object) -> dict[str, Step]:
    return {}
