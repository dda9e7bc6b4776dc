"""What a page's markup is made of, as a set that can be compared with another page's."""

from __future__ import annotations

import re
import zlib
from functools import lru_cache

from dql.dom.page import Page
from dql.dom.text import UNREAD
from dql.dom.tree import RawNode
from dql.language.css import identifier
from dql.learn.features.names import class_marks, is_meant
from dql.learn.features.places import text_nodes
from dql.learn.templates.clustering import Traits

_MOST_IDS = 60  # A page with more uses them as anchors in its content.


def traits_of(page: Page) -> Traits:
    """Ids, classes, and pairs of parent and child. Each is a selector that matches on the page."""
    tree = page.tree
    elements = tree.elements()
    steps = {
        element: (tag, classes) for element, (tag, classes, _) in zip(elements, tree.labels(elements), strict=True)
    }
    traits: set[str] = set()
    for outer, (tag, classes) in set(zip(map(steps.get, tree.parents(elements)), steps.values(), strict=True)):
        traits.update(class_marks(classes))
        if tag == "body":
            traits.update(tag + name for name in class_marks(classes))
        if outer and tag not in UNREAD and tag not in ("head", "body"):
            traits.add(f"{_step(*outer)} > {_step(tag, classes)}")
    if len(named := tree.having("id")) > _MOST_IDS:
        named = [element for element in named if sum(1 for _ in tree.ancestors(element)) <= 4][:_MOST_IDS]
    traits.update(f"#{identifier(name)}" for each in named if is_meant(name := tree.attribute(each, "id") or ""))
    return frozenset(traits)


def contents_of(page: Page) -> dict[str, tuple[int, int]]:
    """For each pair of parent and child that has text, a checksum of that text and its length.

    Under `html` is one of the page's links and pictures, which may be all that varies.
    """
    tree = page.tree

    def step(element: RawNode) -> str:
        return _step(tree.tag(element), tree.attribute(element, "class"))

    addresses = " ".join(tree.attribute(each, name) or "" for name in ("href", "src") for each in tree.having(name))
    contents = {"html": (zlib.crc32(addresses.encode(errors="replace")), 0)}
    for node in text_nodes(page):
        holder = tree.parent(node)
        outer = tree.parent(holder)
        trait = f"{step(outer)} > {step(holder)}" if outer is not None and tree.is_element(outer) else step(holder)
        checksum, length = contents.get(trait, (0, 0))
        text = tree.raw_text(node).strip()
        contents[trait] = zlib.crc32(text.encode(errors="replace"), checksum), length + len(text)
    return contents


@lru_cache(maxsize=4096)
def _step(tag: str, classes: str | None) -> str:
    return (tag if re.fullmatch(r"[a-z][a-z0-9-]*", tag) else "*") + "".join(class_marks(classes)[:1])
