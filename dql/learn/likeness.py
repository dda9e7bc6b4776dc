"""How much a value, and the place where it stands, are like an example's."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from functools import lru_cache

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.names import is_generated
from dql.learn.sightings import text_nodes

_LEVELS = 4


@lru_cache(maxsize=8192)
def kind_likeness(value: str, example: str) -> float:
    """From 0 to 1, by their share of digits, length, punctuation and first character."""
    (digits, marks, opening), (their_digits, their_marks, their_opening) = _kind(value[:300]), _kind(example[:300])
    stretch = abs(math.log((len(value) + 3) / (len(example) + 3)))
    unlike = 0.8 * abs(digits - their_digits) + 0.25 * min(max(stretch - 0.7, 0), 2)
    if len(example) < 100:  # Prose has no fixed form.
        unlike += 0.15 * (opening != their_opening) + 0.3 * (value.endswith(":") != example.endswith(":"))
        unlike += (0.1 + 0.3 * their_digits) * len(marks ^ their_marks) / (len(marks | their_marks) + 1)
    return max(0.0, 1 - unlike)


@lru_cache(maxsize=8192)
def _kind(text: str) -> tuple[float, frozenset[str], str]:
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    opening = "9" if text[:1].isdigit() else "a" if text[:1].isalpha() else text[:1]
    return digits / max(digits + letters, 1), frozenset(re.findall(r"[^\w\s]", text)), opening


def _lineage(page: Page, node: RawNode) -> list[tuple[str, frozenset[str]]]:
    def describe(each: RawNode) -> tuple[str, frozenset[str]]:
        names = f"{page.tree.attribute(each, 'class') or ''} {page.tree.attribute(each, 'id') or ''}".split()
        return page.tree.tag(each), frozenset(name for name in names if not is_generated(name))

    return page.remember(("lineage", node), lambda: [describe(each) for each in (node, *page.tree.ancestors(node))])


def place_likeness(page: Page, node: RawNode, example_page: Page, example: RawNode) -> float:
    """From 0 to 1, by the tags and names of the two nodes and their ancestors."""
    ours, theirs = _lineage(page, node), _lineage(example_page, example)
    alike = [
        (tag == their_tag) * (1.0 if names == their_names else 0.9 if names & their_names else 0.4)
        for (tag, names), (their_tag, their_names) in zip(ours, theirs, strict=False)
    ]
    near = sum(alike[:_LEVELS]) / len(alike[:_LEVELS])
    return 0.7 * near + 0.3 * (len(ours) == len(theirs) and all(alike))


def text_before(page: Page, node: RawNode) -> str:
    """The nearest earlier text that has a letter or digit."""

    def find() -> str:
        texts, number = text_nodes(page), page.order.number
        end = bisect_left(texts, number[node], key=number.__getitem__)
        earlier = map(page.text, reversed(texts[max(end - 3, 0) : end]))
        return next((text for text in earlier if re.search(r"\w", text)), "")

    return page.remember(("text before", node), find)
