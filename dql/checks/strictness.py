"""Rewrites a condition so that missing things fail it, where SQL's own rules would let them pass."""

from __future__ import annotations

from dql.language.syntax import Call, Expression, Lambda, Literal, Operation, PageValue, Reference
from dql.language.tree import Syntax
from dql.values.nullability import quantifier_of

_COMPARISONS = ("=", "<=", ">=")


def failing_on_null(claim: Expression) -> Expression:
    """bool_and passes over NULL, which fails everywhere else in an assertion."""

    def strict(node: Syntax) -> Syntax:
        match node:
            case Call(name="bool_and", arguments=[each]):
                return node.replace(arguments=(is_true(each),))
            case Call(name="list_bool_and", arguments=[items]):
                test = Lambda(items.span, ("#item",), is_true(Reference(items.span, "#item")))
                return node.replace(arguments=(Call(items.span, "list_transform", (items, test), (None, None)),))
        return node

    changed: Expression = claim.transformed(strict)
    return changed


def is_true(condition: Expression) -> Operation:
    return Operation(condition.span, "IS", "{} IS TRUE", (condition,))


def compared_totals(claim: Expression) -> list[Expression]:
    """The counts and lists of a condition that only compares such totals, and so holds where all are empty."""
    match claim:
        case Operation(operator="AND", operands=operands):
            found = list(map(compared_totals, operands))
            return [total for each in found for total in each] if all(found) else []
        case Operation(operator=how, operands=operands) if how in _COMPARISONS:
            found = list(map(_totals, operands))
            return [total for each in found for total in each] if all(found) else []
    return []


def any_of(totals: list[Expression]) -> Expression:
    """The condition that one of them has something in it."""
    span = totals[0].span
    sizes = [
        Call(span, "len", (each,), (None,)) if isinstance(each, PageValue) and quantifier_of(each) == "all" else each
        for each in totals
    ]
    tests = tuple(Operation(span, ">", "{} > {}", (size, Literal(span, "number", "0"))) for size in sizes)
    return Operation(span, "OR", " OR ".join(["{}"] * len(tests)), tests)


def _totals(side: Expression) -> list[Expression]:
    match side:
        case PageValue() if quantifier_of(side) in ("count", "all"):
            return [side]
        case Call(name="count" | "count_if" | "countif"):
            return [side]
        case Call(arguments=parts) | Operation(operands=parts):
            return [total for part in parts for total in _totals(part)]
    return []
