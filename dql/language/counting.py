"""From a query to the text that counts its matches, and from those counts to a claim."""

from __future__ import annotations

import re
from collections import Counter

from dql.language import syntax
from dql.language.css import RESERVED_TAGS, Selectors
from dql.language.elements import stray_word
from dql.language.errors import Error

_RESERVED = "|".join([*sorted(RESERVED_TAGS), "use"])
_RESERVED_TAG = re.compile(rf"(?i)(?<![^\s,>+~(|])(?:{_RESERVED})(?![\w\\-])")


def usual_claim(spread: Counter[int]) -> tuple[str, str]:
    """The comparison, and the threshold that it needs to pass. Where no count is usual, having a match is."""
    usual, documents = max(spread.items(), key=lambda pair: (pair[1], pair[0]))
    total = spread.total()
    claim, holds = (f"= {usual}", documents) if 2 * documents > total else (">= 1", total - spread[0])
    return claim, at_least(holds, total)


def at_least(holds: int, total: int) -> str:
    """The threshold that this share just passes, if it needs one."""
    return f" AT LEAST {1000 * holds // total / 10:g}%" * (holds < total)


def count_and_clauses(select: syntax.Select) -> tuple[str, str]:
    counts = [item.expression for item in select.items if is_count(item.expression, select)]
    if not counts and not select.selectors:
        raise Error("the last query counts no matches", None, "run a selector, or a query with WHERE or COUNT {…}")
    return _without_aliases(counts[0], select) if counts else "COUNT(*)", clauses_of(select)


def clauses_of(select: syntax.Select) -> str:
    """WITH, WITHOUT and WHERE, each after a space, in a form that needs none of the query's items."""
    clauses = [each.span.text for each in select.filters]
    if select.selectors:
        clauses.append(f"WHERE {after_where(select.selectors)}")
    if select.condition:
        clauses.append(f"AND {_without_aliases(select.condition, select)}")
    return "".join(f" {each}" for each in clauses)


def after_where(selectors: Selectors) -> str:
    """In braces if, without them, one of its tags would be taken for a word of SQL."""
    has_stray = any(stray_word(option, in_braces=False) for option in selectors.options)
    selector = selectors.span.text
    return f"{{{selector}}}" if has_stray or _RESERVED_TAG.search(selector) else selector


def is_count(expression: syntax.Expression, select: syntax.Select) -> bool:
    match expression:
        case syntax.Call(name="count"):
            return True
        case syntax.PageValue(hops=[syntax.Hop(quantifier="count"), *_]):
            return not select.selectors
    return False


def _without_aliases(expression: syntax.Expression, select: syntax.Select) -> str:
    """The assertion has no items, so an alias would be read as an attribute."""
    items = {item.alias.lower(): item for item in select.items if item.alias and item.expression is not expression}
    names = [node for node in expression.walk() if isinstance(node, syntax.Reference) and node.name.lower() in items]
    text, start = expression.span.text, expression.span.start
    for name in sorted(names, key=lambda node: -node.span.start):
        item = items[name.name.lower()]
        others = select.replace(items=tuple(each for each in select.items if each is not item))
        meaning = _without_aliases(item.expression, others)
        text = f"{text[: name.span.start - start]}({meaning}){text[name.span.end - start :]}"
    return text


def selected_values(select: syntax.Select) -> list[syntax.PageValue]:
    """The values in its items that start with braces, less those inside a record."""
    return [value for item in select.items for value in syntax.outer_values(item) if value.hops]
