"""Ways to say which node is meant."""

from __future__ import annotations

import re
from collections import Counter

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


def path(page: Page, node: RawNode) -> str | None:
    """None where no selector picks it: a spider's string, or what only XPath reaches."""
    if type(node) is StringNode:
        return None
    *_, top = node, *page.tree.ancestors(node)
    return css_path(page, node) if top in page.tree.children(page.tree.document) else None


def css_path(page: Page, node: RawNode) -> str:
    """A selector for just this node, from the nearest unique id or else from the root."""
    tree = page.tree
    # Ids are folded because quirks mode matches them in any case.
    ids = page.remember("ids", lambda: Counter(_folded_id(tree, element) for element in tree.having("id")))
    steps = []
    while True:
        if (name := tree.attribute(node, "id")) and ids[name.lower()] == 1:
            steps.append("#" + identifier(name))
            break
        parent = tree.parent(node)
        if node is tree.root:
            steps.append("html" if tree.tag(node) == "html" else ":root")
            break
        if parent is tree.document:
            steps.append(_loose_step(page, node))
            break
        steps.append(_child_steps(page, parent)[node])
        node = parent
    return " > ".join(reversed(steps))


def _folded_id(tree: Tree, element: RawNode) -> str:
    return (tree.attribute(element, "id") or "").lower()


def _loose_step(page: Page, node: RawNode) -> str:
    """For a comment outside the root element."""
    comments = [other for other in page.order.nodes if page.tree.tag(other) == COMMENT]
    return f":comment-node:nth({comments.index(node) + 1})"


def _child_steps(page: Page, parent: RawNode) -> dict[RawNode, str]:
    def name_each() -> dict[RawNode, str]:
        tree = page.tree
        tags = {child: tree.tag(child) for child in tree.children(parent)}
        totals = Counter(tag.lower() for tag in tags.values())
        seen: Counter[str] = Counter()
        steps = {}
        for child, tag in tags.items():
            if tag == TEXT and not page.text(child):
                continue
            kind = tag if tag[0] == "#" else "element"
            seen[kind] += 1
            if kind != "element":
                steps[child] = f":{kind[1:]}-node:nth({seen[kind]})"
            elif is_reserved_tag(tag) or not _PLAIN_TAG.match(tag):
                steps[child] = f":nth-child({seen[kind]})"
            else:
                steps[child] = tag if totals[tag] == 1 else f"{tag}:nth-child({seen[kind]})"
        return steps

    return page.remember(("steps", parent), name_each)
