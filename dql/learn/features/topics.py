"""Words that markup and structured data use for the same thing, such as `byline` and `author`."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from dql.learn.features.wording import words_in

_SYNONYMS = {
    "title": "title headline",
    "summary": "summary description desc intro introduction lead lede dek deck standfirst subtitle subheadline "
    "subhead excerpt abstract teaser",
    "author": "author byline creator writer contributor",
    "body": "body paragraph prose",
    "tag": "tag topic keyword",
    "category": "category course",
    "date": "date published modified updated",
    "ingredient": "ingredient",
    "instruction": "instruction direction method step preparation",
    "yield": "yield serving serve portion",
    "rating": "rating average score star",
    "count": "count vote",
    "price": "price cost",
    "brand": "brand manufacturer vendor maker",
    "code": "sku mpn gtin isbn ean upc barcode",
    "image": "image picture photo thumbnail img",
    "comment": "comment reply",
    "caption": "caption credit",
}
_TOPICS = {word: topic for topic, words in _SYNONYMS.items() for word in words.split()}
# Too vague to say what a node is, but enough to choose among the places that hold a known value.
_HINTS = {"name": "title", "heading": "title", "id": "code", "code": "code", "model": "code", "cooking": "cook"}


@lru_cache(maxsize=8192)
def singular(word: str) -> str:
    """Near enough to compare two names."""
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def topics_of(words: Iterable[str]) -> set[str]:
    return {topic for word in words if (topic := _TOPICS.get(singular(word)))}


def share_named(name: str, words: Iterable[str]) -> float:
    """The share of a field's name that is among these words, or has a synonym there."""
    wanted = set(map(_meaning, words_in(name)))
    return len(wanted.intersection(map(_meaning, words))) / max(len(wanted), 1)


def _meaning(word: str) -> str:
    return _TOPICS.get(word := singular(word)) or _HINTS.get(word, word)
