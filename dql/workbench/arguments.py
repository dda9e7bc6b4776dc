"""The arguments of a request, checked and converted by the types of the method that answers it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any, Literal, get_args, get_origin, get_type_hints

import dql


def arguments_for(method: Callable[..., Any], given: object) -> dict[str, Any]:
    """Names are in camel case, as JavaScript has them."""
    if not isinstance(given, dict):
        raise dql.Error("the request must be a JSON object")
    types, arguments = get_type_hints(method), {}
    for name in inspect.signature(method).parameters:
        first, *others = name.split("_")
        key = first + "".join(map(str.title, others))
        try:
            arguments[name] = _as(types[name], given.get(key))
        except (TypeError, ValueError):
            raise dql.Error(f"the request has no valid {key}") from None
    return arguments


def _as(wanted: Any, value: Any) -> Any:
    """A tuple, named or not, comes as a list."""
    kind, parts = get_origin(wanted) or wanted, get_args(wanted)
    if kind in (object, Any):
        return value
    if kind is Literal:
        return parts[parts.index(value)]
    if issubclass(kind, tuple):
        pairs = zip(parts or get_type_hints(kind).values(), _as(list[Any], value), strict=True)
        items = [_as(part, item) for part, item in pairs]
        return tuple(items) if parts else kind(*items)
    if not isinstance(value, kind) or (kind is int and not 0 <= value < 2**53):
        raise TypeError
    if issubclass(kind, Mapping):
        return {key: _as(parts[1], item) for key, item in value.items()}
    return [_as(parts[0], item) for item in value] if kind is list else value
