"""Rewrites a condition so that missing things fail it, where SQL's own rules would let them pass."""

from __future__ import annotations

from dql.language.syntax import (
    Call,
    Expression,
    Lambda,
    Operation,
    PageValue,
    Reference,
    call,
    joined,
    literal,
    operation,
)
from dql.language.tree import Syntax

_COMPARISONS = ("=", "<=", ">=")


def failing_on_null(claim: Expression) -> Expression:
    """bool_and passes over NULL, which fails everywhere else in an assertion."""

    def strict(node: Syntax) -> Syntax:
        match node:
            case Call(name="bool_and", arguments=[each]):
                return node.replace(arguments=(is_true(each),))
            case Call(name="list_bool_and", arguments=[items]):
                test = Lambda(items.span, ("#item",), is_true(Reference(items.span, "#item")))
                return node.replace(arguments=(call("list_transform", items, test),))
        return node

    changed: Expression = claim.transformed(strict)
    return changed


def is_true(condition: Expression) -> Operation:
    return operation("IS TRUE", condition)


def compared_totals(claim: Expression) -> list[Expression]:
    """The counts and lists of a condition that only compares such totals, and so holds where all are empty."""
    match claim:
        case Operation(operator="AND", operands=operands):
            found = list(map(compared_totals, operands))
            return [total for each in found for total in each] if all(found) else []
        case Operation(operator=how, operands=operands) if how in _COMPARISONS:
            gaps = (each for each in operands[0].walk() if isinstance(each, Operation) and each.operator == "-")
            sides = next((each.operands for each in gaps if len(each.operands) == 2), operands)
            found = list(map(_totals, operands))
            found = found if all(found) else list(map(_totals, sides))
            return [total for each in found for total in each] if all(found) else []
    return []


def any_of(totals: list[Expression]) -> Expression:
    """The condition that one of them has something in it."""
    sizes = [call("len", each) if isinstance(each, PageValue) and each.quantifier == "all" else each for each in totals]
    return joined("OR", [operation(">", size, literal(0)) for size in sizes])


def needing_rows(claim: Expression) -> Expression:
    """Aggregates agree where there is nothing to count, so such a condition also asks for a row."""
    return operation("AND", claim, any_of([call("count", span=claim.span)])) if compared_totals(claim) else claim


def _totals(side: Expression) -> list[Expression]:
    match side:
        case PageValue() if side.quantifier in ("count", "all"):
            return [side]
        case Call(name="count" | "count_if" | "countif"):
            return [side]
        case Call(arguments=parts) | Operation(operands=parts):
            return [total for part in parts for total in _totals(part)]
    return []
