"""Values in a form that is the same whether they come from a query or from a file."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context
from typing import Any, NamedTuple

from dql.planner.sql import is_number_type

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_string = json.JSONEncoder(ensure_ascii=False).encode


class Value(NamedTuple):
    """Both are JSON."""

    written: str
    normal: str  # Equal for equal values: 1.0 is 1, and an object's members are in order.


Columns = dict[str, list[Value | None]]


class Number(str):
    """As it was written, since a float would round it."""


class Members(list[tuple[str, Any]]):
    """An object's. A dict would lose those whose name repeats."""


parse_json = json.JSONDecoder(
    parse_float=Number, parse_int=Number, parse_constant=Number, object_pairs_hook=Members
).decode


def from_json(parsed: Any) -> Value:
    if isinstance(parsed, Number):
        return Value(parsed, str(_EXACT.create_decimal(parsed).normalize(_EXACT)))
    if isinstance(parsed, Members):
        members = [(_string(name), from_json(value)) for name, value in parsed]
        written = ",".join(f"{name}:{value.written}" for name, value in members)
        normal = ",".join(f"{name}:{value.normal}" for name, value in sorted(members, key=lambda each: each[0]))
        return Value("{" + written + "}", "{" + normal + "}")
    if isinstance(parsed, list):
        items = list(map(from_json, parsed))
        return Value(f"[{','.join(each.written for each in items)}]", f"[{','.join(each.normal for each in items)}]")
    return Value(text := _string(parsed), text)


def from_text(text: str, type_: str, is_nested: bool) -> Value:
    """Text that is no value of its column's type stays text, so that `007` is never 7."""
    if is_nested or type_ in ("JSON", "BOOLEAN") or (is_number_type(type_) and _NUMBER.fullmatch(text)):
        with suppress(ValueError, ArithmeticError, RecursionError):
            return from_json(parse_json(text))
    return from_json(text)


def text_of(value: Value | None) -> str | None:
    """None unless it is text."""
    if not value or not value.written.startswith('"'):
        return None
    return str(json.loads(value.written)) if "\\" in value.written else value.written[1:-1]


def is_filled(value: Value | None) -> bool:
    if (text := text_of(value)) is not None:
        return bool(text.strip())
    return value is not None and value.normal not in ("null", "[]", "{}")


def height(columns: Columns) -> int:
    return len(next(iter(columns.values()), ()))
