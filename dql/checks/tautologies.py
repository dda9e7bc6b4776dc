"""Refuses assertions that no page could fail, and shows the form that was meant."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from itertools import permutations

from dql.language import css, syntax
from dql.language.errors import QueryError
from dql.language.nullability import reads_every_node
from dql.language.syntax import Assert, Call, Expression, Literal, Operation, PageValue, Select
from dql.planner.null_tests import (
    hides_absence,
    is_truth_value,
    never_null,
    presence_test,
    refuse_idle_null_tests,
    refuse_null_comparisons,
)
from dql.selectors.regex import compile_regex

_COMPARE: dict[str, Callable[[float, float], bool]] = {
    "=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge
}  # fmt: skip
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_NEVER_NEGATIVE = "count count_if countif len length strlen abs strpos instr position".split()
_SPLITS = ("string_split", "str_split", "split", "regexp_split_to_array", "string_to_array")

Verdict = tuple[bool, str] | None  # What a condition always is, and what to write instead.


def refuse_tautology(assertion: Assert) -> None:
    """A bare `true` is let be: it says that there are rows, or that every document can be read."""
    rows = assertion.rows
    claim = assertion.claim
    refuse_null_comparisons(rows)
    if window := next((node for node in rows.walk() if isinstance(node, syntax.Window)), None):
        hint = "select it first: ASSERT n = 1 FROM (SELECT count(*) OVER (…) AS n FROM ./pages WHERE …)"
        raise QueryError("an assertion takes no window", window.span, hint)
    if not assertion.table:  # There `text` is a column like any other.
        refuse_idle_null_tests(rows, is_assertion=True)
    for node in claim.walk():
        match node:
            case Call(name="count", distinct=False, arguments=[counted]) if is_truth_value(counted):
                hint = f"try: count_if({counted.span.one_line})"
                raise QueryError("COUNT counts a condition where it is false too", node.span, hint)
            case Call(name="count", distinct=False, arguments=[counted]) if hides_absence(counted):
                hint = f"try: count_if({presence_test(counted)})"
                raise QueryError(f"COUNT counts {counted.span.one_line} where it finds nothing too", node.span, hint)
    if (found := _always(claim, assertion)) and found[0]:
        raise QueryError("this condition cannot fail", claim.span, found[1])
    if rows.condition and (found := _always(rows.condition, assertion)) and not found[0]:
        raise QueryError("this condition lets no row through", rows.condition.span, found[1])


def refuse_aggregate_of_one_row(rows: Select, aggregate: Call) -> None:
    is_per_document = rows.group is None or any(is_doc(key) for key in rows.group)
    expands = any(isinstance(node, Call) and node.name == "unnest" for node in rows.walk())
    is_on_root = aggregate.distinct and str(rows.selectors).lower() in (":root", "html", "head", "body")
    if is_per_document and (not rows.selectors or is_on_root) and not expands:
        raise QueryError(
            f"with {'this' if rows.selectors else 'no'} WHERE a document is one row, "
            f"so {aggregate.span.one_line} sees just that row",
            aggregate.span,
            "to judge across all the documents, add: GROUP BY ()",
            "to judge the matches within each, add: WHERE selector",
        )


def is_doc(expression: Expression) -> bool:
    return isinstance(expression, syntax.Reference) and expression.name.lower() == "doc"


def _always(condition: Expression, assertion: Assert) -> Verdict:
    """NULL apart, which such a condition was not written to find."""
    match condition:
        case Operation(operator="NOT", operands=[inner]):
            return (found := _always(inner, assertion)) and (not found[0], found[1])
        case Operation(operator="AND" | "OR" as how, operands=operands):
            parts = [_always(each, assertion) for each in operands]
            decided = next((each for each in parts if each and each[0] == (how == "OR")), None)
            return decided or (parts[0] if all(parts) else None) or (_covering(operands) if how == "OR" else None)
        case Operation(operator=how, operands=[left, right]) if how in _COMPARE:
            return _comparison(how, left, right, assertion)
        case Operation(operator="IS NULL", operands=[Literal(kind="string")]):
            return condition.negated, "a selector goes in braces, not quotes: EXISTS {h1}"
        case Operation(operator="IS NULL", operands=[PageValue(accessors=[*_, syntax.Accessor(name="re") as cut])]):
            if cut.arguments and _is_in_any_text(cut.arguments[0]):
                return condition.negated, "the pattern is found in any text, as it can match nothing; use + for *"
        case Operation(operator="LIKE" | "ILIKE", operands=[text, Literal(text=pattern)]):
            if pattern and not pattern.strip("%") and never_null(text):
                return not condition.negated, "% also stands for no text at all; try: <> ''"
        case Call(name="contains" | "starts_with" | "ends_with", arguments=[_, Literal(kind="string", text="")]):
            return True, "every text holds ''; try: <> ''"
        case Call(name="regexp_matches", arguments=[_, Literal(kind="string") as pattern]) if _is_in_any_text(pattern):
            return True, "the pattern is found in any text, as it can match nothing; use + for *, or regexp_full_match"
    return None


def _comparison(how: str, left: Expression, right: Expression, assertion: Assert) -> Verdict:
    if isinstance(left, Literal) and isinstance(right, Literal) and left.kind == right.kind == "string":
        return True, "a selector goes in braces, not quotes: {h1} <> ''"
    if _canonical(left, assertion) == _canonical(right, assertion):
        hint = "both sides are always the same"
        if left != right:
            hint += ", as text is never NULL and a list keeps its NULLs; try: text <> '' WHERE s, or COUNT {s}@name"
        return how in ("=", "<=", ">="), hint
    if _number(left) is not None:
        how, left, right = _MIRRORED.get(how, how), right, left
    if (limit := _number(right)) is None or not (bounds := _bounds(left, assertion.rows)):
        return None
    low, high, hint = bounds
    answers = {_COMPARE[how](value, limit) for value in (low, high, min(max(limit, low), high))}
    return (answers.pop(), hint) if len(answers) == 1 else None


def _bounds(value: Expression, rows: Select) -> tuple[float, float, str] | None:
    written = value.span.one_line
    at_most_one = "a selector that ends in a position has at most one match; leave the position out"
    match value:
        case Call(name="count", arguments=()) if rows.selectors and rows.group is None and rows.selectors.picks_one:
            return 0, 1, at_most_one
        case PageValue(hops=[hop]) if hop.quantifier == "count" and hop.selectors.picks_one:
            return 0, 1, at_most_one
        case Call(name="len" | "length", arguments=[Call(name=inner)]) if inner in _SPLITS:
            return 1, math.inf, f"a split gives at least one piece; try: {written} > 1"
    is_count = isinstance(value, PageValue) and value.quantifier == "count"
    if is_count or (isinstance(value, Call) and value.name in _NEVER_NEGATIVE):
        return 0, math.inf, f"it is never below 0; for at least one, try: {written} > 0"
    return None


def _canonical(value: Expression, assertion: Assert) -> Expression:
    """A count of what is never NULL is the plain count."""
    match value:
        case Call(name="count", distinct=False, arguments=[counted]) if not assertion.table and never_null(counted):
            return value.replace(arguments=(), keywords=())
        case Call(name="len" | "length", arguments=[PageValue(hops=[syntax.Hop(quantifier="all") as hop]) as items]):
            return items.replace(hops=(hop.replace(quantifier="count"),), accessors=(), fields=())
        case PageValue(hops=[syntax.Hop(quantifier="count")]) if reads_every_node(value):
            return value.replace(accessors=())
    return value


def _covering(options: tuple[Expression, ...]) -> Verdict:
    """Two tests of one value, of which every value passes one."""
    tests = [each for each in options if isinstance(each, Operation) and each.operator in _COMPARE]
    for one, other in permutations(tests, 2):
        (value, limit), (other_value, other_limit) = one.operands, other.operands
        if value != other_value or not (isinstance(limit, Literal) and isinstance(other_limit, Literal)):
            continue
        differ = one.operator == other.operator == "<>" and limit != other_limit
        are_opposed = one.operator in ("<", "<=") and other.operator in (">", ">=")
        high, low = _number(limit), _number(other_limit)
        if differ or (are_opposed and high is not None and low is not None and low < high):
            return True, "every value passes one of the two tests; try AND for OR"
    return None


def _is_in_any_text(pattern: Literal | css.Argument) -> bool:
    """One that matches the empty text matches at the start or end of any, unless it is tied to both."""
    is_tied = re.search(r"\\[bB]", pattern.text) or all(
        re.search(each, pattern.text) for each in (r"(?<!\[)\^|\\A", r"(?<![\\[])\$|\\z")
    )
    return not is_tied and compile_regex(pattern.text, pattern.span).search("") is not None


def _number(value: Expression) -> float | None:
    match value:
        case Literal(kind="number", text=text):
            return float(text)
        case Operation(operator="-", operands=[Literal(kind="number", text=text)]):
            return -float(text)
    return None
