"""::number: the one number in a text, without currency or grouping."""

from __future__ import annotations

import re
from collections.abc import Callable

from dql.dom.page import Page
from dql.dom.text import BLOCKS, UNREAD, collapse
from dql.dom.tree import TEXT, RawNode
from dql.language.css import sql_string
from dql.language.errors import DataError, QueryError, clipped
from dql.language.syntax import Accessor
from dql.values.reader import FALLIBLE_NUMBER, Read, Reader, Setting

_APART = "\0"  # Stands where tags part two runs of digits, as in 173<sup>34</sup>. No page text holds it.
_DIGITS = r"\d+(?:[.,'’]\d+| \d{3}(?!\d))*"
_SYMBOL = r"[A-Z]{0,3}[^\w\s.,\0-] ?"
_CODE = r"[A-Z]{3} ?|(?:kr|Rs|Fr|zł|Kč|R)\.? ?"
_SIGN = rf"(?:(?<![\w)])[-−–](?:{_SYMBOL}|{_CODE})?|^[-−–] {_SYMBOL}|^− |(?<=\b[A-Z]{{3}})−)"
# What follows a number and changes its size. A letter alone may also be a unit: 24k gold, 5m of rope.
_SCALES = {"thousand": 3, "k": 3, "million": 6, "mn": 6, "m": 6, "billion": 9, "bn": 9, "b": 9, "trillion": 12}
_SCALE = r"(?: ?(?i:thousand|million|billion|trillion|bn|mn)|(?i:[kmb])| [kKMB])(?![^\W_]|[/-][^\W\d])"
_CURRENCY = r"[$£€¥₹]"


def number(accessor: Accessor, setting: Setting, source: Read | None = None) -> Reader:
    """`source` reads the text, where that is not the node's own."""
    mark = accessor.arguments[0].text if accessor.arguments else "."
    if mark not in (".", ","):
        raise QueryError("the decimal mark is '.' or ','", accessor.span)
    convert, text_of = _converter(mark), source or _marked_text

    def read(page: Page, node: RawNode) -> float | str | None:
        text = text_of(page, node)
        try:
            found = None if text is None else convert(collapse(str(text)))
        except ValueError as problem:
            shown = sql_string(clipped(collapse(str(text).replace(_APART, " "))))
            message = f"{shown} in {page.document.name} {problem}"
            if setting.in_scan:
                return "!" + message
            raise DataError(message, accessor.span) from None
        return repr(found) if setting.in_scan and found is not None else found

    return Reader(read, FALLIBLE_NUMBER if setting.in_scan else "DOUBLE")


def _converter(mark: str) -> Callable[[str], float | None]:
    other, point = ("," if mark == "." else "."), re.escape(mark)
    candidates = re.compile(rf"({_SIGN})?((?:(?<![\w.,]){point})?{_DIGITS})(?:([eE][+-]?\d+\b)|({_SCALE}))?|[¼-¾⅐-⅞]")
    # Groups of three, or India's groups of two before the last.
    whole = rf"\d*|(?!0)\d{{1,3}}(?P<group>[{other}'’ ])(?:(?:\d{{3}}(?P=group))*|(?:\d\d(?P=group))*)\d{{3}}"
    well_formed = re.compile(rf"(?:{whole})(?:{point}\d+)?")

    def convert(text: str) -> float | None:
        found = candidates.findall(text)
        if not any(digits for _, digits, _, _ in found):
            return None
        sign, digits, exponent, scale = found[0]
        if len(found) > 1 or (" " in digits and not re.match(r"(?!0)\d{1,3} ", digits)):
            raise ValueError("holds more than one number")
        if re.match(r"[-–] \d", text):
            raise ValueError("starts with a dash that may be a minus sign or a bullet")
        if not well_formed.fullmatch(digits):
            raise ValueError(f"does not fit the decimal mark '{mark}'; for the other, use ::number('{other}')")
        exponent = exponent or _exponent(text, digits, scale)
        return float("-" * bool(sign) + re.sub(rf"[^\d{point}]", "", digits).replace(",", ".") + exponent)

    return convert


def _exponent(text: str, digits: str, scale: str) -> str:
    word = scale.strip()
    if not word:
        return ""
    is_money = re.search(rf"{_CURRENCY} ?-?{re.escape(digits)}|{re.escape(digits + scale)} ?{_CURRENCY}", text)
    if len(word) > 1 or is_money:
        return f"e{_SCALES[word.lower()]}"
    if word in ("m", "b"):  # Metres, and house numbers.
        return ""
    power = _SCALES[word.lower()]
    raise ValueError(
        f"may mean {digits} × {10**power:,}, or {word} may be a unit; "
        f"for the first, try: CAST(replace(regexp_extract(…, '[0-9.,]+({scale})?'), '{scale}', 'e{power}') AS DOUBLE)"
    )


def _marked_text(page: Page, top: RawNode) -> str:
    tree = page.tree
    if not any(map(tree.is_element, tree.children(top))):
        return page.text(top)
    pieces = []
    pending = list(reversed(tree.children(top)))
    while pending:
        node = pending.pop()
        if type(node) is str:
            pieces.append(node)
        elif (tag := tree.tag(node)) == TEXT:
            pieces.append(tree.raw_text(node))
        elif tag[0] != "#" and (tag not in UNREAD or tag in tree.data_tags):
            edge = f"{_APART} " if tag in BLOCKS or tag in tree.data_tags else _APART
            pending += [edge, *reversed(tree.children(node)), edge]
    text = "".join(pieces)
    return re.sub(r"[\0\s]+", lambda edge: _edge(text, edge), text)


def _edge(text: str, edge: re.Match[str]) -> str:
    between_digits = text[edge.start() - 1 : edge.start()].isdecimal() and text[edge.end() : edge.end() + 1].isdecimal()
    return _APART if between_digits and _APART in edge[0] else edge[0].replace(_APART, "")
