"""The arguments of BeautifulSoup's `find`, with each value that their variables can hold."""

from __future__ import annotations

import ast
from itertools import islice, product

from dql.learn.audit.values import (
    MOST_OPTIONS,
    Constant,
    Items,
    Pattern,
    Table,
    Unknown,
    Value,
    options,
)


def variants(value: Value) -> list[Value]:
    """A filter for each choice that it holds."""
    if isinstance(value, Table):
        keys = [key for key, _ in value.pairs]
        choices = islice(product(*(options(each) for _, each in value.pairs)), MOST_OPTIONS + 1)
        return [Table(tuple(zip(keys, choice, strict=True))) for choice in choices]
    return list(options(value)) or [Unknown()]


def spelt_out(call: ast.Call, filters: dict[str, Value], names: list[str]) -> str:
    """The arguments, with constants in place of variables; empty if there are none."""
    written = [*zip(names, call.args, strict=False), *((each.arg or "", each.value) for each in call.keywords)]
    words, has_variables = [], False
    for place, (name, node) in enumerate(written):
        text = _shown(filters.get(name))
        has_variables |= bool(text) and any(isinstance(each, ast.Name) and each.id != "re" for each in ast.walk(node))
        words.append(f"{name}=" * (place >= len(call.args)) + (text or ast.unparse(node)))
    return ", ".join(words) if has_variables else ""


def _shown(value: Value | None) -> str:
    """As Python, or empty if it is not wholly known."""
    match value:
        case Constant(plain):
            return repr(plain)
        case Pattern(text):
            return f"re.compile({text!r})"
        case Items(items) if all(words := list(map(_shown, items))):
            return f"[{', '.join(words)}]"
        case Table(pairs) if all(_shown(each) for pair in pairs for each in pair):
            return "{" + ", ".join(f"{_shown(key)}: {_shown(each)}" for key, each in pairs) + "}"
    return ""
