"""Runs many similar selectors on a page. Those that share a compound share the work of finding it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.parser import parse_selector
from dql.selectors.compile import compile_selectors
from dql.selectors.filters import Context
from dql.selectors.matcher import Matcher
from dql.selectors.step import ELEMENTS, Step

_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+')"""
_BRACKETED = rf"(?:\((?:{_STRING}|[^()'\"])*+\)|\[(?:{_STRING}|[^\]'\"])*+\])"
_STEP = re.compile(rf"(?:^| )(?:([>+~]) )?((?:[\w.#:*-]|\\[^0-9a-fA-F]|{_BRACKETED})++)")


def matches(page: Page, selector: str, scope: RawNode | None = None) -> Sequence[RawNode]:
    """What `ALL {selector}` finds from `scope`, or from the document."""
    scope = page.tree.document if scope is None else scope
    steps = _steps(selector, page.tree.dialect)
    if not steps or (steps[0].combinator != " " and scope is page.tree.document):
        return _matcher(selector, page.tree.dialect).all(page, scope)
    context = Context(page, scope, scope)
    found: Sequence[RawNode] = [scope]
    for step in steps:
        found = step.advance(context, found)
    return found


@lru_cache(maxsize=8192)
def _matcher(selector: str, dialect: str) -> Matcher:
    return compile_selectors(parse_selector(selector), dialect, relative=True)


@lru_cache(maxsize=8192)
def _steps(selector: str, dialect: str) -> list[Step]:
    """Of a plain chain, such as `candidates` writes; parsing each whole would cost more than running it."""
    if ":scope" in selector or _STEP.sub("", selector) or len(written := _STEP.findall(selector)) < 2:
        return []
    steps: list[Step] = []
    for combinator, compound in written:
        kinds = steps[-1].kinds if steps and combinator == "+" else ELEMENTS
        steps.append(_step(combinator, compound, kinds, dialect))
    return steps


@lru_cache(maxsize=8192)
def _step(combinator: str, compound: str, kinds_before: frozenset[str], dialect: str) -> Step:
    step: Step = compile_selectors(parse_selector(f"{combinator} {compound}"), dialect, True).chains[0].steps[0]
    step.sibling_kinds |= kinds_before
    return step
