"""Telling names that people chose from those that tools made, and naming columns."""

from __future__ import annotations

import re
from collections.abc import Container
from functools import lru_cache

from dql.language.keywords import RESERVED
from dql.language.syntax import BUILT_IN_NAMES

_TOOL_PREFIX = re.compile(r"(?:css|sc|jsx|svelte|emotion|astro)-\w{5,}$|(?:ember|yui|ext-gen|jss|mui-)[\d_]|:r\w+:")


@lru_cache(maxsize=4096)
def is_generated(name: str) -> bool:
    """Whether an id or class looks like a hash or a record's number, and so may differ on the next page."""
    if _TOOL_PREFIX.match(name) or re.search(r"[0-9]{3}", name):
        return True
    return any(map(_is_hash, re.split(r"[\W_]+", name)))


def _is_hash(word: str) -> bool:
    if len(word) < 5:
        return False
    runs = re.findall(r"[A-Z][a-z]+|[a-z]+|[A-Z]+|[0-9]+", word)
    return len(runs) >= 3 and len(word) / len(runs) < 2.4


def column_name(text: str, taken: Container[str] = ()) -> str:
    """A name that needs no quotes, from a label or class: `List Price:` and `listPrice` give `list_price`."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    stem = "_".join(words[:4])[:40].rstrip("_") or "value"
    if not stem[0].isalpha():
        stem = "value_" + stem
    if stem.upper() in RESERVED or stem in BUILT_IN_NAMES:
        stem += "_value"
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    return name
