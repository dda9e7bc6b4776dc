"""Checks the examples that a user gives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dql.dom.text import collapse
from dql.language.errors import Error
from dql.learn.reading import Value
from dql.util.text import clipped

_SHAPE = 'the shape is {"page": {"field": "value" | ["value", …] | null}}'


def checked(examples: Any) -> dict[str, dict[str, Value]]:
    """The examples with white space collapsed, as ::text has it."""
    if not isinstance(examples, Mapping) or not all(isinstance(each, Mapping) for each in examples.values()):
        raise Error("the examples must map each page to its fields", None, _SHAPE)
    found = {
        str(page): {_name(name): _value(name, value) for name, value in fields.items()}
        for page, fields in examples.items()
    }
    if not any(value for fields in found.values() for value in fields.values()):
        raise Error("there is no value to learn from", None, _SHAPE)
    spellings: dict[str, str] = {}
    for name in (name for fields in found.values() for name in fields):
        if spellings.setdefault(name.lower(), name) != name:
            raise Error(f"the fields {spellings[name.lower()]} and {name} differ only in letter case")
    return found


def _name(name: object) -> str:
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise Error(f"{name!r} cannot name a field")
    if name.lower() == "doc":
        raise Error("doc cannot name a field, as it is the column of the page's name")
    return name


def _value(name: str, value: object) -> Value:
    if isinstance(value, list | tuple):
        return [_text(name, each) for each in value] or None
    return None if value is None else _text(name, value)


def _text(name: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise Error(f"{name}: {clipped(repr(value))} is not text", None, _SHAPE)
    if not (text := collapse(str(value))):
        raise Error(f"{name}: the value is empty", None, "null in the examples says that a page has none")
    return text
