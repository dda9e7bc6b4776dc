"""The step that a call's arguments make."""

from __future__ import annotations

import re
from functools import partial

from dql.language.bare import outline
from dql.learn.audit.soup_css import literal, select_step
from dql.learn.audit.soup_filters import Search, search_step
from dql.learn.audit.steps import Step, Unfollowed, narrowed_step, spider_step
from dql.learn.audit.values import (
    NONE,
    Constant,
    Nodes,
    Value,
    not_given,
    string_of,
)


def query_step(dialect: str, given: Value, named: dict[str, Value], scope: Nodes) -> Step:
    if (query := string_of(given)) is None:
        raise Unfollowed(not_given(given) or "the selector is only known at run time")
    if dialect == "select":
        return _limited(select_step(query, scope.engine, not scope.steps), named.get("limit", NONE), scope)
    if dialect in ("css", "cssselect"):
        return spider_step("CSS", query)
    prefixes = set(re.findall(r"([\w-]+):(?!:)[\w*]", re.sub(r"""'[^']*'|"[^"]*"|::""", " ", query)))
    if prefixes - {"re", "set"} or (dialect == "path" and "{" in outline(query)):
        raise Unfollowed("it names XML namespaces, which are not followed")
    return spider_step("XPATH", re.sub(r"""'[^']*'|"[^"]*"|\$([\w-]+)""", partial(_variable, named), query))


def filters_step(search: Search, filters: dict[str, Value] | None, scope: Nodes) -> Step:
    if filters is None:
        raise Unfollowed("its filter is only known at run time")
    tests = {name: value for name, value in filters.items() if name != "limit"}
    return _limited(search_step(search, tests, scope.engine, not scope.steps), filters.get("limit", NONE), scope)


def _limited(step: Step, limit: Value, scope: Nodes) -> Step:
    if limit in (NONE, Constant(0)):
        return step
    if not (isinstance(limit, Constant) and isinstance(limit.value, int)):
        raise Unfollowed("limit= is only known at run time")
    kept = step.where(f"position() <= {limit.value}", "")
    return kept if step.hop.selectors.spider else narrowed_step("*", kept.xpath, scope.engine)


def _variable(named: dict[str, Value], found: re.Match[str]) -> str:
    if not found[1]:
        return found[0]
    match named.get(found[1]):
        case Constant(bool(truth)):
            return "true()" if truth else "false()"
        case Constant(str(text)):
            return literal(text)
        case Constant(int(number) | float(number)):
            return str(number)
    raise Unfollowed(f"{found[0]} is only known at run time")
