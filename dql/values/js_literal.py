"""JavaScript literals as JSON's values. Code inside a literal is None, and is never run."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

_NAME = r"(?:[^\W\d]|\$)[\w$]*+"
_SPACE = r"(?:[\s\ufeff]++|(?://|<!--)[^\n\r]*+|/\*.*?\*/)*+"
_STRING = r"""(?P<string>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`(?:[^`\\$]++|\\.|\$(?!\{))*+`)"""
_TOKEN = re.compile(
    rf"{_SPACE}(?:{_STRING}"
    r"|(?P<number>0[xXoObB]\w++|(?:\d[\d_]*+\.?[\d_]*+|\.\d[\d_]*+)(?:[eE][+-]?\d++)?n?)"
    rf"|(?P<name>{_NAME})|(?P<mark>\.\.\.|\+\+|--|\?\?|\?\.(?!\d)|/\*|.)|(?P<end>\Z))",
    re.DOTALL,
)
_PARSE = re.compile(
    rf"JSON\s*\.parse\s*\({_SPACE}(?P<encoded>decodeURIComponent\s*\(\s*)?{_STRING}(?(encoded)\s*\)){_SPACE},?\s*\)",
    re.DOTALL,
)
_REGEXP_REST = re.compile(r"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/\w*")
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]++|\\.|\$(?!\{))*+(`|\$\{)", re.DOTALL)
_ESCAPE = re.compile(
    r"\\(?:u\{([\da-fA-F]+)\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|([0-3][0-7]{0,2}|[4-7][0-7]?)|(\r\n|[\s\S]))"
)
_ESCAPED = dict(zip("bfnrtv", "\b\f\n\r\t\v", strict=True)) | dict.fromkeys(["\r\n", *"\r\n\u2028\u2029"], "")
_TARGET = re.compile(
    rf"""{_SPACE}(?:(?:var|let|const)\s+)?{_NAME}(?:\.{_NAME}|\[(?:"[^"]*"|'[^']*'|[\w$]+)\])*+\s*=(?![=>])""",
    re.DOTALL,
)

_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None, "NaN": None, "Infinity": None}
_INFIXES = ("in", "instanceof")
# The words that an operand can follow.
_KEYWORDS = frozenset(
    [*_INFIXES, *"async await case class delete do else extends function new of return throw typeof void yield".split()]
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_CODE = object()


def _finite(token: str) -> float | None:
    return number if math.isfinite(number := float(token)) else None


_JSON = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)


def read_literal(text: str, start: int = 0, try_json: bool = True) -> tuple[Any, int]:
    """The literal at that place, and where it ends. Raises ValueError if there is none, or it is malformed."""
    try:
        reader = Cursor(text, start)
        if try_json and reader.token in ("{", "["):
            try:
                return _JSON.raw_decode(text, reader.start)
            except ValueError:
                pass
        value = reader.literal()
    except (RecursionError, OverflowError):
        raise ValueError("too deep or too large") from None
    if value is _CODE:
        raise ValueError("code, and no literal")
    return value, reader.done


def after_targets(text: str, start: int) -> int:
    """Where the value starts, in `var a = b.c = value`."""
    while target := _TARGET.match(text, start):
        start = target.end()
    return start


def read_statement(text: str) -> Any:
    """The literal that is the text, or that its first statement assigns. Raises ValueError for anything else."""
    start = after_targets(text, 0)
    value, end = read_literal(text, start)
    rest = Cursor(text, end)
    if start:
        is_whole = rest.ends_statement()
    else:  # Prose can open with a number or a quotation.
        is_whole = rest.kind == "end" or (rest.take(";") and (rest.kind == "end" or isinstance(value, dict | list)))
    if not is_whole:
        raise ValueError("the literal is only part of an expression")
    return value


def read_sequence(text: str) -> list[Any]:
    """Objects and arrays, one after another. Raises ValueError if there is anything else."""
    values: list[Any] = []
    reader = Cursor(text, 0)
    while reader.token in ("{", "["):
        # Each failure of the JSON parser counts the lines from the top.
        value, end = read_literal(text, reader.start, try_json=not values)
        values.append(value)
        reader = Cursor(text, end)
        while reader.token in (",", ";"):
            reader.advance()
    if reader.kind != "end":
        raise ValueError("neither an object nor an array")
    return values


class Cursor:
    """Stands at one token. `done` is where the one before it ended."""

    def __init__(self, text: str, start: int) -> None:
        self._text = text
        self._end = start
        self.token = ""
        self.advance()

    def advance(self) -> None:
        found = _TOKEN.match(self._text, self._end)
        assert found and found.lastgroup
        self.done, self.kind = self._end, found.lastgroup
        self.previous, self.token = self.token, found[self.kind]
        self.start, self._end = found.span(self.kind)

    @property
    def string(self) -> str:
        return _string(self.token)

    def take(self, token: str) -> bool:
        if is_next := self.token == token:
            self.advance()
        return is_next

    def ends_statement(self) -> bool:
        """Whether what came before is complete, and no operand of what follows."""
        if self.take(","):
            return self.kind == "name"
        on_new_line = "\n" in self._text[self.done : self.start]
        is_fresh = self.kind == "name" and self.token not in _INFIXES
        return self.kind == "end" or self.token == ";" or (on_new_line and (is_fresh or self.token == "!"))

    def walk(self) -> Iterator[None]:
        """Stops at each token of a program, but for those in templates. Raises ValueError where it is broken."""
        after_operand = False
        conditions: list[bool] = []
        while self.kind != "end":
            yield
            if self.token in _CLOSERS:
                conditions.append(self.token == "(" and self.previous in ("if", "while", "for"))
                after_operand = False
                self.advance()
            elif self.token in (")", "]", "}"):
                after_operand = not (conditions and conditions.pop()) and self.token != "}"
                self.advance()
            else:
                after_operand = self._skip_token(after_operand)

    def skip_argument(self) -> None:
        after_operand = False
        while self.token not in (",", ")"):
            after_operand = self._skip_token(after_operand)

    def literal(self) -> Any:
        """Or _CODE, having read no operand."""
        if self.token == "JSON" and (call := _PARSE.match(self._text, self.start)):
            return self._parsed(call)
        if self.take("{"):
            return self._object()
        if self.take("["):
            return self._array()
        sign = self.token if self.token in ("-", "+", "!") else ""
        if sign:
            self.advance()
        value: Any
        if self.kind == "number":
            value = _number(self.token)
            if value is not None and sign:
                value = {"-": -value, "+": value, "!": not value}[sign]
        elif self.kind == "string" and not sign:
            value = _string(self.token)
        elif self.token in _CONSTANTS and not sign:
            value = _CONSTANTS[self.token]
        else:
            return _CODE
        self.advance()
        return value

    def _parsed(self, call: re.Match[str]) -> Any:
        text = _string(call["string"])
        try:
            value = _JSON.decode(unquote(text) if call["encoded"] else text)
        except ValueError:
            return _CODE
        self._end = call.end()
        self.advance()
        return value

    def _member(self) -> Any:
        value = self.literal()
        if value is not _CODE and self.token in (",", "]", "}"):
            return value
        if value is not _CODE and self.token == "{":
            raise ValueError("a comma is missing")
        self._skip_expression(after_operand=value is not _CODE)
        return None

    def _array(self) -> list[Any] | None:
        items, is_spread = [], False
        while not self.take("]"):
            is_spread |= self.take("...")
            items.append(None if self.token == "," else self._member())
            self._separator("]")
        return None if is_spread else items  # After a spread, no item's place is known.

    def _object(self) -> dict[str, Any]:
        members: dict[str, Any] = {}
        doubtful: dict[str, None] = {}  # Keys that only running it would give may replace those before them.
        while not self.take("}"):
            if self.token in ("...", "["):
                self._skip_token(after_operand=False)
                self.take(":")
                self._member()
                doubtful |= dict.fromkeys(members)
                members = {}
            else:
                key, value = self._property()
                members[key] = value
            self._separator("}")
        return doubtful | members

    def _property(self) -> tuple[str, Any]:
        self.take("*")
        kind, token = self.kind, self.token
        if kind not in ("string", "name", "number"):
            raise ValueError("a key is missing")
        self.advance()
        key = _string(token) if kind == "string" else token
        if kind == "number" and (number := _number(token)) is not None:
            key = str(number).removesuffix(".0")  # Minifiers write 7e3.
        if self.take(":"):
            return key, self._member()
        if token in ("get", "set", "async") and self.token not in ("(", ",", "}"):
            return self._property()
        if self.token == "(":
            self._skip_expression(after_operand=True)
        elif kind != "name":
            raise ValueError("a key has no value")
        return key, None

    def _separator(self, closer: str) -> None:
        if not self.take(",") and self.token != closer:
            raise ValueError("a comma is missing")

    def _skip_expression(self, after_operand: bool) -> None:
        """Up to the next member. Broken JSON must not pass for code, or the members in it would be lost."""
        questions = 0
        while self.token not in (",", "]", "}"):
            questions += (self.token == "?") - (self.token == ":")
            is_operand = self.kind != "mark" and self.token not in (*_INFIXES, "extends") and self.token[:1] != "`"
            if questions < 0 or self.token == ";" or (after_operand and is_operand):
                raise ValueError("neither data nor code")
            after_operand = self._skip_token(after_operand)
        if not after_operand:
            raise ValueError("a value is missing")

    def _skip_to(self, closer: str) -> None:
        after_operand = False
        while self.token != closer:
            after_operand = self._skip_token(after_operand)

    def _skip_token(self, after_operand: bool) -> bool:
        """With all that it opens. Says whether that was an operand, after which a slash divides."""
        token, kind, is_property = self.token, self.kind, self._text.endswith(".", 0, self.done)
        if kind == "end" or token in (")", "]", "}", '"', "'", "/*"):
            raise ValueError("something is left open")
        is_operand = True
        if token in _CLOSERS:
            is_condition = token == "(" and self._text.endswith(("if", "while"), 0, self.done) and not after_operand
            self.advance()
            self._skip_to(_CLOSERS[token])
            is_operand = not is_condition
        elif token == "`":
            while self._skip_text(_TEMPLATE_TEXT)[1] != "`":
                self.advance()
                self._skip_to("}")
        elif token == "/" and not after_operand:
            self._skip_text(_REGEXP_REST)
        elif kind == "name":
            is_operand = is_property or token not in (*_KEYWORDS, "if", "while")
        elif kind == "mark":
            is_operand = after_operand and token in ("++", "--")
        self.advance()
        return is_operand

    def _skip_text(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.match(self._text, self._end)):
            raise ValueError("something is left open")
        self._end = found.end()
        return found


def _number(token: str) -> int | float | None:
    if re.match(r"0\d", token):
        return None  # 010 is 8 to JavaScript, and seldom to its author.
    try:
        return int(token.removesuffix("n"), 0)
    except ValueError:
        return _finite(token)


def _string(token: str) -> str:
    if "\\" not in token:
        return token[1:-1]
    halves = _ESCAPE.sub(_unescaped, token[1:-1])
    return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _unescaped(found: re.Match[str]) -> str:
    if (other := found[5]) is not None:
        if other in ("u", "x"):
            raise ValueError("an escape is cut short")
        return _ESCAPED.get(other, other)
    return chr(int(found[4], 8) if found[4] else int(found[1] or found[2] or found[3], 16))
