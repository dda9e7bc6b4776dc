"""Finds the literals that a script gives to a name, by its tokens. Nothing is run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from dql.values.js_literal import Cursor, after_targets, read_literal

Name = tuple[str, ...]  # a.b["c"] is (a, b, c).

_GLOBALS = ("window", "self", "globalThis")
_PART = r"""\.([\w$-]+)|\["([^"]+)"\]|\['([^']+)'\]|\[(\d+)\]"""
_UNKNOWN = ("",)  # Stands for an object that only running the script would give.


class Found(NamedTuple):
    given: list[Any]  # Assigned to the name, or passed to it.
    properties: list[Any]  # Under that key in an object.
    malformed: list[int]  # Where a literal for it starts that cannot be read.


def parse_name(text: str) -> Name | None:
    if not re.fullmatch(f"(?:{_PART})+", "." + text):
        return None
    return _plain(tuple("".join(part) for part in re.findall(_PART, "." + text)))


def find_literals(script: str, wanted: Name) -> Found:
    search = _Search(script, wanted)
    if (last := script.rfind(wanted[-1])) >= 0:
        with suppress(ValueError, RecursionError):  # Past a broken token, code cannot be told from text.
            search.run(last)
    return search.found


def _plain(name: Name) -> Name:
    return name[1:] if len(name) > 1 and name[0] in _GLOBALS else name


class _Bracket(NamedTuple):
    mark: str
    name: Name  # What `a.b[` or `(a.b = ` has named, which goes on after the bracket closes.
    start: int
    has_parameters: bool = False


class _Search:
    def __init__(self, script: str, wanted: Name) -> None:
        self._script, self._wanted = script, wanted
        self.found = Found([], [], [])

    def run(self, last: int) -> None:
        """`last` is where the name is last spelt."""
        cursor = Cursor(self._script, 0)
        name: Name = ()  # What the tokens just before this one spell.
        before, name_start = "", 0  # The token before that name, and where the name starts.
        brackets = [_Bracket("", (), 0)]
        for _ in cursor.walk():
            token, previous, inside = cursor.token, cursor.previous, brackets[-1]
            if cursor.kind == "name" and previous in (".", "?."):
                name = (*(name if 0 < len(name) <= len(self._wanted) else _UNKNOWN), token)
            elif cursor.kind != "mark":
                if cursor.start > last:
                    return
                is_key = previous == "[" and inside.name
                word = cursor.string if cursor.kind == "string" and (is_key or previous in ("{", ",")) else token
                name, before, name_start = (word,), previous, cursor.start
            elif token in ("(", "[", "{"):
                is_declared = previous == "function" or bool(name and before in ("function", "*"))
                if token == "(" and _plain(name) == self._wanted and not is_declared:
                    self.found.given.extend(self._arguments(cursor.start + 1))
                brackets.append(_Bracket(token, name if token == "[" else (), cursor.start, is_declared))
                name = ()
            elif token in (")", "]", "}"):
                name = self._after(brackets.pop() if len(brackets) > 1 else inside, cursor)
                before = ""
            elif token not in (".", "?."):
                if name and token == "=" and self._script[cursor.start + 1 : cursor.start + 2] not in ("=", ">"):
                    if not (inside.mark == "(" and inside.has_parameters):
                        self._assignment(_plain(name), cursor.start + 1)
                    if before == "(" and not self._script[inside.start + 1 : name_start].strip():
                        brackets[-1] = inside._replace(name=name)
                elif token == ":" and name == self._wanted and inside.mark == "{" and before in ("{", ","):
                    self.found.properties.extend(self._value(cursor.start + 1))
                name = ()

    def _after(self, bracket: _Bracket, cursor: Cursor) -> Name:
        """The name so far, at the end of `a["b"]` or of `(a = a || [])`."""
        if bracket.mark != "[" or not bracket.name:
            return bracket.name
        key = Cursor(self._script, bracket.start + 1)
        if key.kind not in ("string", "number") or key.start + len(key.token) != cursor.done:
            return _UNKNOWN
        return (*bracket.name, key.string if key.kind == "string" else key.token)

    def _assignment(self, name: Name, start: int) -> None:
        """`a = {b: 1}` assigns to a.b as well."""
        if name == self._wanted[: len(name)]:
            for value in self._value(after_targets(self._script, start)):
                for key in self._wanted[len(name) :]:
                    value = value.get(key) if isinstance(value, dict) else None
                if value is not None:
                    self.found.given.append(value)

    def _value(self, start: int) -> Iterator[Any]:
        """The literal that starts there, unless it is null or only part of an expression."""
        value, rest = self._literal(start)
        if value is not None and rest:
            has_default = isinstance(value, dict | list) and self._script.startswith(("||", "??"), rest.start)
            if rest.token in (",", ")", "]", "}") or has_default or rest.ends_statement():
                yield value

    def _arguments(self, start: int) -> list[Any]:
        """Those that are literals."""
        values = []
        cursor = Cursor(self._script, start)
        while cursor.token != ")":
            value, rest = self._literal(cursor.start)
            if rest and rest.token in (",", ")"):
                values += [value] * (value is not None)
                cursor = rest
            else:
                cursor.skip_argument()
            cursor.take(",")
        cursor.advance()
        is_method = cursor.token == "{" and "\n" not in self._script[cursor.done : cursor.start]
        return [] if is_method else values

    def _literal(self, start: int) -> tuple[Any, Cursor | None]:
        """With what follows it."""
        cursor, depth = Cursor(self._script, start), 0
        while cursor.take("("):
            depth += 1
        try:
            value, end = read_literal(self._script, cursor.start)
        except ValueError:
            if cursor.token in ("{", "[") and not depth:
                self.found.malformed.append(cursor.start)
            return None, None
        rest = Cursor(self._script, end)
        return (value, rest) if all(rest.take(")") for _ in range(depth)) else (None, None)
