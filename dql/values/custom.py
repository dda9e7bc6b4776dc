"""The column type of a user's pseudo-element, from its annotation or from what it returns."""

from __future__ import annotations

import numbers
import typing
from collections.abc import Callable
from typing import Any

UNKNOWN = '"NULL"'
_ANNOTATED = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", str: "VARCHAR", dict: "JSON"}


def declared_type(function: Callable[..., Any]) -> str | None:
    try:
        return _of_annotation(typing.get_type_hints(function).get("return"))
    except (NameError, TypeError):
        return None


def _of_annotation(annotation: Any) -> str | None:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if type(None) in arguments and len(arguments) == 2 and origin is not dict:
        return _of_annotation(next(each for each in arguments if each is not type(None)))
    if origin is list:
        return (element := _of_annotation(arguments[0])) and element + "[]"
    return _ANNOTATED.get(origin or annotation)


def type_of(value: Any) -> str:
    if isinstance(value, list | tuple | set):
        return common_type({type_of(each) for each in value}) + "[]"
    if isinstance(value, bool | dict):
        return "BOOLEAN" if isinstance(value, bool) else "JSON"
    if isinstance(value, numbers.Integral):
        return "BIGINT" if abs(int(value)) < 2**63 else "VARCHAR"
    return UNKNOWN if value is None else "DOUBLE" if isinstance(value, numbers.Number) else "VARCHAR"


def common_type(types: set[str]) -> str:
    types = types - {UNKNOWN}
    if len(types) < 2:
        return next(iter(types), UNKNOWN)
    if all(each.endswith("[]") for each in types):
        return common_type({each[:-2] for each in types}) + "[]"
    if types == {"BIGINT", "DOUBLE"}:
        return "DOUBLE"
    return "JSON" if any(each == "JSON" or each.endswith("[]") for each in types) else "VARCHAR"


def coerced(value: Any, type_: str) -> Any:
    """Raises TypeError for a value that the column cannot hold."""
    if value is None or type_ == "JSON":
        return value
    if type_ == "VARCHAR":
        return str(value)
    if type_.endswith("[]") and isinstance(value, list | tuple | set):
        return [coerced(each, type_[:-2]) for each in (sorted(value) if isinstance(value, set) else value)]
    if common_type({type_of(value), type_}) != type_:
        raise TypeError(f"it returned {value!r:.60}, which is no {type_}")
    return {"BOOLEAN": bool, "BIGINT": int, "DOUBLE": float}[type_](value)
