"""Words that markup and structured data use for the same thing, such as `byline` and `author`."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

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
    "brand": "brand manufacturer vendor",
    "code": "sku mpn gtin isbn",
    "comment": "comment reply",
    "caption": "caption credit",
}
_TOPICS = {word: topic for topic, words in _SYNONYMS.items() for word in words.split()}


@lru_cache(maxsize=8192)
def singular(word: str) -> str:
    """Near enough to compare two names."""
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def topics_of(words: Iterable[str]) -> set[str]:
    return {topic for word in words if (topic := _TOPICS.get(singular(word)))}
