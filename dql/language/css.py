"""The syntax tree of selectors, and their spelling as CSS."""

from __future__ import annotations

import re
from collections.abc import Iterable

from dql.language.tree import Syntax
from dql.util.text import quoted, sql_string

# CSS takes these for letters, but in a name they come from pasting, so DQL wants them escaped.
PASTED = "\u200b‘’“”"
SPIDER_CALLS = ("CSS", "XPATH")


class Argument(Syntax):
    """An argument of a pseudo-class or pseudo-element."""

    text: str
    quoted: bool = False
    is_parameter: bool = False  # Until it is bound, `text` is then its name.

    def __str__(self) -> str:
        return sql_string(self.text) if self.quoted else "$" * self.is_parameter + self.text

    @property
    def as_in_a_spider(self) -> str:
        return quoted(self.text) if "'" in self.text and '"' not in self.text else str(self)

    @property
    def value(self) -> str | int | float:
        """The argument as a plugin gets it: a number where one was written without quotes."""
        if self.quoted or not re.fullmatch(r"[+-]?[0-9]{1,18}(\.[0-9]+)?", self.text):
            return self.text
        return float(self.text) if "." in self.text else int(self.text)


class Tag(Syntax):
    name: str | None  # None for *
    namespace: str | None = None  # "*" for any, "" for none
    is_escaped: bool = False  # Written so that it cannot be taken for a word of SQL.

    def __str__(self) -> str:
        if self.name and self.is_escaped:
            return f"{_prefix(self.namespace)}\\{ord(self.name[0]):x} {self.name[1:]}"
        return _prefix(self.namespace) + ("*" if self.name is None else identifier(self.name))


class Id(Syntax):
    name: str

    def __str__(self) -> str:
        return "#" + identifier(self.name)


class Class(Syntax):
    name: str

    def __str__(self) -> str:
        return "." + identifier(self.name)


class Attribute(Syntax):
    name: str
    namespace: str | None = None
    operator: str = ""
    value: str = ""
    flag: str = ""
    is_parameter: bool = False  # Until it is bound, `value` is then its name.

    def __str__(self) -> str:
        value = f"${self.value}" if self.is_parameter else string(self.value)
        test = f"{self.operator}{value} {self.flag}".rstrip() if self.operator else ""
        return f"[{_prefix(self.namespace)}{identifier(self.name)}{test}]"


class PseudoClass(Syntax):
    name: str
    arguments: tuple[Argument, ...] | None = None  # None without brackets
    selectors: Selectors | None = None

    def __str__(self) -> str:
        if self.name in SPIDER_CALLS:
            return f"{self.name}({self.arguments and self.arguments[0].as_in_a_spider})"
        if self.arguments is None:
            return f":{identifier(self.name)}"
        words = ", ".join(map(str, self.arguments))
        return f":{identifier(self.name)}({' of '.join(filter(None, [words, str(self.selectors or '')]))})"


Simple = Tag | Id | Class | Attribute | PseudoClass


class Compound(Syntax):
    """Simple selectors for one node, and how that node relates to the one before."""

    combinator: str  # " ", ">", "+" or "~"; the first compound's relates it to the scope
    parts: tuple[Simple, ...]

    def __str__(self) -> str:
        return "".join(map(str, self.parts)) or "*"


class Selector(Syntax):
    compounds: tuple[Compound, ...]

    def __str__(self) -> str:
        return spell(self.compounds)


class Selectors(Syntax):
    """A comma-separated list of selectors."""

    options: tuple[Selector, ...]

    def __str__(self) -> str:
        return ", ".join(map(str, self.options))

    @property
    def spider(self) -> PseudoClass | None:
        """The call, if these stand for WHERE CSS(…) or WHERE XPATH(…). It is then their only part."""
        part = next(iter(self.options[0].compounds[0].parts), None)
        return part if isinstance(part, PseudoClass) and part.name in SPIDER_CALLS else None

    @property
    def picks_one(self) -> bool:
        """It ends in a position, and so has at most one match."""
        last = self.options[0].compounds[-1].parts
        return len(self.options) == 1 and any(map(_is_one_place, last))


def _is_one_place(part: Simple) -> bool:
    match part:
        case PseudoClass(name="nth", arguments=[place]):
            return place.is_parameter or isinstance(place.replace(quoted=False).value, int)
    return isinstance(part, PseudoClass) and part.name in ("first", "last")


def of_one(part: Simple) -> Selectors:
    return Selectors(part.span, (Selector(part.span, (Compound(part.span, " ", (part,)),)),))


def spell(compounds: Iterable[Compound]) -> str:
    return " ".join(f"{compound.combinator} {compound}".lstrip(" ") for compound in compounds)


def identifier(name: str) -> str:
    """Escape a name as CSS.escape does: https://drafts.csswg.org/cssom/#serialize-an-identifier."""
    if name == "-":
        return "\\-"
    name = re.sub(r"[ -,./:-@\[-^`{-~]", r"\\\g<0>", name)
    name = re.sub(rf"[\x00-\x1f\x7f]|[^\S ]|[{PASTED}]|(?:^|(?<=^-))[0-9]", _hex_escape, name)
    return "\\" + name if name.startswith("--") else name  # Bare, it would open a DQL comment.


def string(text: str) -> str:
    return '"' + re.sub(r"[\x00-\x1f\x7f]", _hex_escape, re.sub(r'["\\]', r"\\\g<0>", text)) + '"'


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return re.sub(r"\\(?:([0-9a-fA-F]{1,6})[ \t\n]?|\n|([\s\S]))", _unescaped, text)


def _prefix(namespace: str | None) -> str:
    return "" if namespace is None else namespace + "|"


def _hex_escape(found: re.Match[str]) -> str:
    return f"\\{ord(found[0]):x} "


def _unescaped(found: re.Match[str]) -> str:
    if not found[1]:
        return found[2] or ""
    code = int(found[1], 16)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
