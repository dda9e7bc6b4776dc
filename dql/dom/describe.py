"""Ways to say which node is meant."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from dql.dom.page import Page
from dql.dom.strings import StringNode
from dql.dom.tree import COMMENT, TEXT, RawNode, Tree
from dql.language.css import identifier
from dql.language.keywords import is_reserved_tag
from dql.util.text import clipped

_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*$")


def label(tree: Tree, node: RawNode) -> str:
    """A short selector that people would know the node by, such as button#more.wide."""
    name, classes = tree.attribute(node, "id"), (tree.attribute(node, "class") or "").split()
    marks = [f"#{identifier(name)}"] if name else []
    marks += [f".{identifier(each)}" for each in classes[:3]]
    return tree.tag(node) + "".join(clipped(mark, 50) for mark in marks)


def depth(page: Page, node: RawNode) -> int:
    """How many elements enclose the node."""
    return sum(1 for _ in page.tree.ancestors(node))


def extent(page: Page, node: RawNode) -> tuple[int, int]:
    number = page.order.number[node]
    return number, page.order.last[number]


def whole_extent(page: Page, node: RawNode) -> tuple[int, int]:
    """In the page as it was before anything was cut from it."""
    return extent(page.whole, node)


def path(page: Page, node: RawNode) -> str | None:
    """None where no selector picks it: a spider's string, or what only XPath reaches."""
    if type(node) is StringNode:
        return None
    tree = page.tree
    if tree.has_own_xpath:  # Then XPath reaches nothing else.
        return css_path(page, node)
    *_, top = node, *tree.ancestors(node)
    return css_path(page, node) if top in tree.children(tree.document) else None


def css_path(page: Page, node: RawNode) -> str:
    """A selector for just this node, from the nearest unique id or else from the root."""
    tree = page.tree
    # Ids are folded because quirks mode matches them in any case.
    ids = page.remember("ids", lambda: Counter(_folded_id(tree, element) for element in tree.having("id")))
    paths: dict[RawNode, str] = page.remember(css_path, dict)  # Nodes share their ancestors.
    below = []
    while node not in paths:
        if (name := tree.attribute(node, "id")) and ids[name.lower()] == 1:
            paths[node] = "#" + identifier(name)
        elif node is tree.root:
            paths[node] = "html" if tree.tag(node) == "html" else ":root"
        elif (parent := tree.parent(node)) is tree.document:
            paths[node] = _loose_step(page, node)
        else:
            below.append((node, parent))
            node = parent
    for node, parent in reversed(below):
        paths[node] = f"{paths[parent]} > {_child_steps(page, parent)[node]}"
    return paths[node]


def _folded_id(tree: Tree, element: RawNode) -> str:
    return (tree.attribute(element, "id") or "").lower()


def _loose_step(page: Page, node: RawNode) -> str:
    """For a comment outside the root element."""
    comments = [other for other in page.order.nodes if page.tree.tag(other) == COMMENT]
    return f":comment-node:nth({comments.index(node) + 1})"


@lru_cache(maxsize=1024)
def _is_plain(tag: str) -> bool:
    return not is_reserved_tag(tag) and bool(_PLAIN_TAG.match(tag))


def _child_steps(page: Page, parent: RawNode) -> dict[RawNode, str]:
    def name_each() -> dict[RawNode, str]:
        tree = page.tree
        tags = {child: tree.tag(child) for child in tree.children(parent)}
        names = [tag.lower() for tag in tags.values()]
        repeated = {tag for tag, after in pairwise(sorted(names)) if tag == after}
        seen: dict[str, int] = {}
        steps = {}
        for child, tag in tags.items():
            if tag == TEXT and not tree.raw_text(child).strip():
                continue
            kind = tag if tag[0] == "#" else "element"
            place = seen[kind] = seen.get(kind, 0) + 1
            if kind != "element":
                steps[child] = f":{kind[1:]}-node:nth({place})"
            elif not _is_plain(tag):
                steps[child] = f":nth-child({place})"
            else:
                steps[child] = f"{tag}:nth-child({place})" if tag in repeated else tag
        return steps

    return page.remember(("steps", parent), name_each)
