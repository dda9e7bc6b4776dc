"""How many matches a condition allows, so that one beyond those can be blamed."""

from __future__ import annotations

from dql.language.syntax import Expression, Literal, Operation, PageValue

_ROOM = {"=": 0, "<=": 0, "<": -1}
_MIRRORED = {"=": "=", ">=": "<=", ">": "<"}


def most_allowed(claim: Expression) -> dict[Expression, int]:
    """For each value that it gives an upper limit, that limit. NOT EXISTS allows none."""
    match claim:
        case Operation(operator="AND", operands=parts):
            return {value: most for part in parts for value, most in most_allowed(part).items()}
        case Operation(operator="NOT", operands=[PageValue(quantifier="exists") as value]):
            return {value: 0}
        case Operation(operator="BETWEEN", operands=[value, _, limit], negated=False):
            return _limited(value, "<=", limit)
        case Operation(operator=how, operands=[left, right], negated=False):
            return _limited(left, how, right) or _limited(right, _MIRRORED.get(how, ""), left)
    return {}


def _limited(value: Expression, how: str, limit: Expression) -> dict[Expression, int]:
    if how in _ROOM and isinstance(limit, Literal) and limit.kind == "number" and limit.text.isdigit():
        return {value: max(0, int(limit.text) + _ROOM[how])}
    return {}
