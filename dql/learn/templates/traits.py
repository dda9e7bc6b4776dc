"""What a page's markup is made of, as a set that can be compared with another page's."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

from dql.dom.page import Page
from dql.dom.text import UNREAD
from dql.language.css import identifier, string
from dql.learn.names import is_generated
from dql.learn.templates.clustering import Traits

_NAMING_ATTRIBUTES = ("itemprop", "property", "name", "data-testid")
_MOST_IDS = 60  # A page with more uses them as anchors in its content.


def marks_of(attributes: Mapping[str, str]) -> tuple[str, ...]:
    """The selectors for an element's id, classes and naming attributes, less those that look generated."""
    if not attributes:
        return ()
    marks = [f"#{identifier(name)}" for name in [attributes.get("id", "")] if _is_meant(name)]
    marks += _classes(attributes.get("class"))
    marks += [f"[{key}={string(attributes[key])}]" for key in _NAMING_ATTRIBUTES if _is_meant(attributes.get(key, ""))]
    return tuple(marks)


def traits_of(page: Page) -> Traits:
    """Ids, classes, and pairs of parent and child. Each is a selector that matches on the page."""
    tree = page.tree
    elements = tree.elements()
    steps = {
        element: (tag, classes) for element, (tag, classes, _) in zip(elements, tree.labels(elements), strict=True)
    }
    traits: set[str] = set()
    for outer, (tag, classes) in set(zip(map(steps.get, tree.parents(elements)), steps.values(), strict=True)):
        traits.update(_classes(classes))
        if tag == "body":
            traits.update(tag + name for name in _classes(classes))
        if outer and tag not in UNREAD and tag not in ("head", "body"):
            traits.add(f"{_step(*outer)} > {_step(tag, classes)}")
    if len(named := tree.having("id")) > _MOST_IDS:
        named = [element for element in named if sum(1 for _ in tree.ancestors(element)) <= 4][:_MOST_IDS]
    traits.update(f"#{identifier(name)}" for each in named if _is_meant(name := tree.attribute(each, "id") or ""))
    return frozenset(traits)


def _is_meant(name: str) -> bool:
    return 0 < len(name) <= 60 and name.isprintable() and not is_generated(name)


@lru_cache(maxsize=4096)
def _classes(attribute: str | None) -> tuple[str, ...]:
    return tuple(f".{identifier(name)}" for name in (attribute or "").split() if _is_meant(name))


@lru_cache(maxsize=4096)
def _step(tag: str, classes: str | None) -> str:
    return (tag if re.fullmatch(r"[a-z][a-z0-9-]*", tag) else "*") + "".join(_classes(classes)[:1])
