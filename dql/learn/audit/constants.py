"""Strings, numbers and patterns that the source spells out in several pieces."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from dql.learn.audit.lists import element
from dql.learn.audit.values import (
    MOST_OPTIONS,
    Bag,
    Constant,
    Imported,
    Items,
    Nodes,
    Pattern,
    Slice,
    Text,
    Unknown,
    Value,
    either,
    lacking,
    options,
    string_of,
)

_LONGEST = 10_000
_STRING_METHODS = "format join strip lstrip rstrip lower upper title capitalize replace split".split()
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.BitOr: operator.or_, ast.Mod: operator.mod}
_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x", re.ASCII: "a"}


def folded(work: Callable[..., object], values: Sequence[Value], otherwise: Value) -> Value:
    """`work` on each choice of the values, where they are all constants."""
    if isinstance(otherwise, Text | Unknown):
        otherwise = replace(otherwise, lacks=lacking(*values))
    choices = [options(each) for each in values]
    if prod(map(len, choices)) > MOST_OPTIONS:
        return otherwise
    return either(_fold(work, choice) or otherwise for choice in product(*choices))


def _fold(work: Callable[..., object], values: Sequence[Value]) -> Value | None:
    try:
        result = work(*map(_plain, values))
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, re.error):
        return None
    if isinstance(result, list):
        return Items(tuple(map(Constant, result)))
    if isinstance(result, Pattern):
        return result
    return None if isinstance(result, str) and len(result) > _LONGEST else Constant(result)


def _plain(value: Value) -> Any:
    if isinstance(value, Items):
        return tuple(map(_plain, value.items))
    if isinstance(value, Imported) and value.path.startswith("re."):
        return re.RegexFlag[value.name]
    if isinstance(value, Constant):
        return value.value
    raise TypeError


def _checked(template: object) -> None:
    """A huge width would fill the memory."""
    if isinstance(template, str) and re.search(r"[:%][^}%\s]{0,3}(?:\d{5}|[{*])", template):
        raise ValueError


def operated(op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(left, Items) and isinstance(right, Items) and isinstance(op, ast.Add):
        items = left.items + right.items
        return Items(items) if len(items) <= MOST_OPTIONS else Bag(either(items))
    if isinstance(op, ast.Add) and any(isinstance(each, Nodes | Bag | Items) for each in options(left)):
        return Bag(either(element(each) for each in (left, right) if each != Items(())))

    def work(first: Any, second: Any) -> object:
        _checked(first if isinstance(op, ast.Mod) else None)
        return _ARITHMETIC[type(op)](first, second)

    is_text = any(isinstance(each, Text) or string_of(each) is not None for each in (left, right))
    return folded(work, [left, right], Text() if is_text else Unknown())


def from_string_method(text: Value, name: str, given: Sequence[Value], named: dict[str, Value]) -> Value:
    def work(string: str, *values: Any) -> object:
        _checked(string if name == "format" else None)
        return getattr(string, name)(*values[: len(given)], **dict(zip(named, values[len(given) :], strict=True)))

    return folded(work, [text, *given, *named.values()], Text()) if name in _STRING_METHODS else Text()


def part(*bounds: int | None) -> Slice:
    if bounds[2] == 0 or not all(each is None or isinstance(each, int) for each in bounds):
        raise TypeError
    return Slice(*bounds)


def pattern(text: str, flags: int = 0) -> Pattern:
    letters = "".join(letter for flag, letter in _FLAGS.items() if flags & flag)
    written = f"(?{letters}){text}" if letters else text
    re.compile(written)
    return Pattern(written)
