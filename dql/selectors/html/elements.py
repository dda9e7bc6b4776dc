"""Small questions about the elements of a browser's tree, or of XHTML."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.util.text import ascii_lower

T = TypeVar("T")
SPACES = " \t\n\f\r"


def namespace(page: Page, node: RawNode) -> str | None:
    return page.tree.namespace(node)


def html_tag(page: Page, node: RawNode) -> str:
    """Empty for all but HTML elements: an `input` inside `svg` is no form control."""
    return page.tree.tag(node) if namespace(page, node) == "html" else ""


def html_elements(page: Page, *tags: str) -> list[RawNode]:
    tree = page.tree
    query = ", ".join(tags) if tree.dialect == "browser" else " | ".join(f"descendant-or-self::{tag}" for tag in tags)
    return [node for node in tree.select(query, tree.document) if namespace(page, node) == "html"]


def html_inputs(page: Page, type_: str, attribute: str) -> list[RawNode]:
    """Those of that type which have the attribute."""
    inputs = (node for node in html_elements(page, "input") if has(page, node, attribute))
    return [node for node in inputs if keyword(page, node, "type") == type_]


def has(page: Page, node: RawNode, name: str) -> bool:
    return page.tree.attribute(node, name) is not None


def keyword(page: Page, node: RawNode, name: str) -> str | None:
    """An attribute whose value is one of a set of words, in any case."""
    value = page.tree.attribute(node, name)
    return value and ascii_lower(value)


def once_a_page(work: Callable[[Page], T]) -> Callable[[Page], T]:
    @wraps(work)
    def remembered(page: Page) -> T:
        return page.remember(work, lambda: work(page))

    return remembered


def inherited(page: Page, node: RawNode, own: Callable[[Page, RawNode], T | None]) -> T | None:
    """The first answer of `own` on the way up from the node. No node of a page is asked twice."""
    known: dict[RawNode, T | None] = page.remember((inherited, own), lambda: {page.tree.document: None})
    silent = []
    while node not in known:
        if (answer := own(page, node)) is not None:
            known[node] = answer
        else:
            silent.append(node)
            node = page.tree.parent(node)
    known.update(dict.fromkeys(silent, known[node]))
    return known[node]
