"""Telling names that people chose from those that tools made, and naming columns."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from functools import lru_cache

from dql.language.css import identifier, string
from dql.language.keywords import RESERVED
from dql.language.syntax import BUILT_IN_NAMES

NAMING_ATTRIBUTES = ("itemprop", "property", "name", "data-testid", "data-test", "data-qa", "data-cy", "data-field")
# Classes of Tailwind and Bootstrap, which say how a thing looks and not what it is.
_UTILITY = re.compile(
    r"\.(?:\w+\\:.*|flex|grid|block|hidden|relative|absolute|truncate|rounded|border|shadow|group|container|prose"
    r"|(?:[mp][trblxyse]?|[wh]|gap|space|text|font|bg|d|col|flex|grid|items|justify|rounded|border|leading"
    r"|whitespace|overflow|tracking|line-clamp|opacity|cursor|shadow|min|max|inset|shrink|grow|not|z)-.+)"
)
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


def marks_of(attributes: Mapping[str, str]) -> tuple[str, ...]:
    """The selectors for an element's id, classes and naming attributes, less those that look generated."""
    if not attributes:
        return ()
    marks = class_marks(attributes.get("class"))
    if "id" in attributes and is_meant(attributes["id"]):
        marks = (f"#{identifier(attributes['id'])}", *marks)
    for key in NAMING_ATTRIBUTES:
        if key in attributes and is_meant(attributes[key]):
            marks += (f"[{key}={string(attributes[key])}]",)
    return marks


def is_meant(name: str) -> bool:
    return 0 < len(name) <= 60 and name.isprintable() and not is_generated(name)


@lru_cache(maxsize=4096)
def class_marks(attribute: str | None) -> tuple[str, ...]:
    return tuple(f".{identifier(name)}" for name in (attribute or "").split() if is_meant(name))


def is_utility(mark: str) -> bool:
    return bool(_UTILITY.fullmatch(mark))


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
