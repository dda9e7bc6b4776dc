"""The way from a JSON value to text that a pseudo-element can read, as in ::jsonld('Offer').price::number.

The scan takes these steps, so they must give what DuckDB's own `.`, `[]`, `->` and `->>` would.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from typing import Any

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.css import Argument
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.util.text import clipped
from dql.values.fallible import Refusal
from dql.values.reader import CompileContext, Read, Reader

Step = Callable[[Any], Iterator[Any]]

_INDEX = r"0|[1-9][0-9]{0,17}"
_PATH_STEP = re.compile(
    r"(?P<below>\.\*\*|\.(?=\.))|(?P<members>\.\*)|(?P<items>\[\*\])|\[(?P<index>(?:#?-)?[0-9]{1,18}|#)\]"
    r'|\."(?P<quoted>(?:[^"\\]|\\.)+)"|\.(?P<key>[^.\["][^.\[]*)'
)


def field(accessor: Accessor, _: CompileContext, source: Read) -> Reader:
    key, operator, after = accessor.arguments
    if after.text == "->>" and not operator.text.startswith("->"):
        raise QueryError("->> gives text, which has no parts", key.span, "use -> for every step but the last")
    steps, is_list = _steps(key, operator.text)

    def read(page: Page, node: RawNode) -> Any:
        if (whole := source(page, node)) is None:
            return None
        found = [_reparsed(whole, page, accessor) if after.text == "->>" and isinstance(whole, str) else whole]
        for step in steps:
            found = [part for each in found for part in step(each)]
        return found if is_list else next(iter(found), None)

    return Reader(read, "JSON")


def as_text(source: Reader, accessor: Accessor) -> Reader:
    """A list of one stands for its item."""
    mark = accessor.arguments[0].text if accessor.arguments else "."

    def read(page: Page, node: RawNode) -> str | None:
        value = source.read(page, node)
        while isinstance(value, list) and len(value) < 2:
            value = value[0] if value else None
        if isinstance(value, list | dict):
            kind, way = ("a list", "an item with [0]") if isinstance(value, list) else ("an object", "a key with .key")
            shown = clipped(scalar_text(json.dumps(value, ensure_ascii=False)))
            problem = f"{shown} in {page.document.name} is {kind}, and ::{accessor.name} reads one text"
            raise Refusal(f"{problem}; pick {way}, or list the texts with ::texts", accessor.span)
        if accessor.name == "number" and type(value) in (int, float) and abs(value) < 1e308:
            whole, _, fraction = f"{Decimal(repr(value)):f}".partition(".")
            return f"{whole}{mark}{fraction:0<4}"  # 1.299 might be thousands, but 1.2990 cannot.
        return None if value is None else scalar_text(value)

    return Reader(read)


def scalar_text(value: str | float | bool) -> str:
    """As ->> gives it."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()  # Half a surrogate pair.
    if isinstance(value, float) and 1e-6 <= abs(value) < 1e21:
        digits = f"{Decimal(repr(value)):f}"
        return digits if "." in digits else digits + ".0"
    return re.sub(r"e\+?(-?)0*", r"e\1", repr(value)) if isinstance(value, float) else json.dumps(value)


def _reparsed(text: str, page: Page, accessor: Accessor) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Refusal(f"{clipped(text)!r} in {page.document.name} is no JSON", accessor.span) from None


def _steps(key: Argument, operator: str) -> tuple[list[Step], bool]:
    """And whether they give a list, as a wildcard does."""
    text, is_arrow = key.text, operator.startswith("->")
    if not key.quoted:
        if not re.fullmatch(r"-?[0-9]{1,18}", text):
            raise QueryError(f"{text} is neither a key nor an index", key.span, "as in ->'price' or [0]")
        return [partial(_item, int(text))], False
    if not is_arrow:
        return [partial(_item, int(text)) if re.fullmatch(_INDEX, text) else partial(_member, text)], False
    if text.startswith("$"):
        return _path(key)
    if text.startswith("/"):
        return [partial(_pointed, each.replace("~1", "/").replace("~0", "~")) for each in text[1:].split("/")], False
    return [partial(_member, text)] if text else [], False


def _path(path: Argument) -> tuple[list[Step], bool]:
    steps: list[Step] = []
    place, is_list = 1, False
    while place < len(path.text):
        if not (found := _PATH_STEP.match(path.text, place)):
            hint = """write it as '$.offers[0].price' or '$."a key"'"""
            raise QueryError(f"this JSON path is not valid from {path.text[place:]}", path.span, hint)
        place, kind = found.end(), found.lastgroup or ""
        if kind in _WILDCARDS:
            steps.append(_WILDCARDS[kind])
            is_list = True
        elif kind == "index":
            steps.append(partial(_item, int(found[kind].lstrip("#"))) if found[kind] != "#" else lambda _: iter(()))
        else:
            steps.append(
                partial(_member, re.sub(r'\\(["\\])', r"\1", found[kind]) if kind == "quoted" else found[kind])
            )
    return steps, is_list


def _member(key: str, value: Any) -> Iterator[Any]:
    if isinstance(value, dict) and key in value:
        yield value[key]


def _item(index: int, value: Any) -> Iterator[Any]:
    if isinstance(value, list) and -len(value) <= index < len(value):
        yield value[index]


def _pointed(token: str, value: Any) -> Iterator[Any]:
    return (
        _item(int(token), value) if isinstance(value, list) and re.fullmatch(_INDEX, token) else _member(token, value)
    )


def _below(value: Any) -> Iterator[Any]:
    """It, and all that it holds, nearest first."""
    found = [value]
    for each in found:
        found += each.values() if isinstance(each, dict) else each if isinstance(each, list) else ()
    return iter(found)


_WILDCARDS: dict[str, Step] = {
    "below": _below,
    "members": lambda value: iter(value.values() if isinstance(value, dict) else ()),
    "items": lambda value: iter(value if isinstance(value, list) else ()),
}
