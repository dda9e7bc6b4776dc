"""Whether the name that a user gives a field is what the page calls some place."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from dql.learn.features.wording import words_in

_SYNONYMS = """
    title name headline heading; author byline creator writer; image picture photo thumbnail img;
    description summary standfirst lead intro subtitle teaser excerpt abstract; date published;
    price cost; sku id code ref reference; gtin ean upc isbn barcode; mpn model; brand manufacturer vendor maker;
    serving yield serve portion; instruction step direction method; topic tag keyword; category course section;
    rating score star; count vote; paragraph body content article; prep preparation; cook cooking; calorie kcal
"""


def _stem(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") and word != "calories" else word.removesuffix("s")


_MEANINGS = {word: group.split()[0] for group in _SYNONYMS.split(";") for word in group.split()}


@lru_cache(maxsize=4096)
def _meanings(word: str) -> str:
    return _MEANINGS.get(stem := _stem(word), stem)


def share_named(name: str, words: Iterable[str]) -> float:
    """The share of the name's words that are among these, or have a synonym there."""
    wanted = set(map(_meanings, words_in(name)))
    return len(wanted.intersection(map(_meanings, words))) / max(len(wanted), 1)
