"""A regular expression for values that share a form, such as prices and dates."""

from __future__ import annotations

import re
from collections.abc import Collection

from dql.learn.candidates import literal_pattern

LONGEST_VALUE = 60
_FEWEST_VALUES = 5
_MANY_VALUES = 20  # Enough to trust a length.
_MOST_TOKENS = 12
_NUMBER, _WORDS = "[0-9][0-9.,]*", "[A-Za-z]+"
_TOKEN = re.compile(rf"({_NUMBER})|({_WORDS})|.", re.DOTALL)


def shape_of(values: Collection[str]) -> str | None:
    """It matches each of these distinct values in full. Free text has no shape, so a number must be part of it."""
    if len(values) < _FEWEST_VALUES or not all(value.isprintable() and len(value) <= LONGEST_VALUE for value in values):
        return None
    rows = [list(_TOKEN.finditer(value)) for value in values]
    if len({len(row) for row in rows}) > 1 or len(rows[0]) > _MOST_TOKENS:
        return None
    pieces = []
    has_number = False
    for tokens in zip(*rows, strict=True):
        texts = {token[0] for token in tokens}
        if all(token[1] for token in tokens):
            has_number = True
            pieces.append(_number(texts, len(values)))
        elif len(texts) == 1 and not (tokens[0][2] and len(values) < _MANY_VALUES):
            pieces.append(literal_pattern(tokens[0][0]))
        elif all(token[2] for token in tokens):
            pieces.append(_WORDS)
        else:
            return None
    return "".join(pieces) if has_number else None


def _number(texts: set[str], evidence: int) -> str:
    lengths = set(map(len, texts))
    # A short number's length says how large it is, which can change. A long one is a code.
    if evidence >= _MANY_VALUES and len(lengths) == 1 and min(lengths) >= 8 and all(map(str.isdigit, texts)):
        return f"[0-9]{{{min(lengths)}}}"
    return _NUMBER
