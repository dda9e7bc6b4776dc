"""The lists that a node is an item of."""

from __future__ import annotations

from itertools import islice

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.features.names import class_marks

_HEIGHT = 10


def lists_holding(page: Page, node: RawNode) -> list[list[RawNode]]:
    """The nearest, as a post's tags are; then any wider one, as the tags of all posts are."""
    found: list[list[RawNode]] = []
    steps: list[tuple[RawNode, bool]] = []  # From the node up, each with whether it repeats.
    for branch in islice((node, *page.tree.ancestors(node)), _HEIGHT):
        if page.tree.tag(branch) in ("body", "html", "#document") or len(found) == 2:
            break
        level = _alike(page, page.tree.parent(branch), branch)
        for step, repeats in reversed(steps):
            place = _alike(page, page.tree.parent(step), step).index(step)
            below = [_alike(page, parent, step) for parent in level]
            level = [each for some in below for each in (some if repeats else some[place : place + 1])]
        # A row's cells are of different kinds, so a cell's list is its column.
        repeats = len(level) > len(found[-1] if found else [node]) and page.tree.tag(branch) not in ("td", "th")
        found += [level] * repeats
        steps.append((branch, repeats))
    return found


def nearest_like(page: Page, node: RawNode, other: RawNode) -> RawNode:
    """Of the node and its like, the one that shares the most ancestors with the other."""
    above = set(page.tree.ancestors(other))
    likes = [node, *(each for found in lists_holding(page, node) for each in found)]
    return max(likes, key=lambda each: len(above.intersection(page.tree.ancestors(each))))


def _alike(page: Page, parent: RawNode, model: RawNode) -> list[RawNode]:
    """Its children with the model's tag and most of its classes. A list's items need share none."""
    tree, tag = page.tree, page.tree.tag(model)

    def classes(node: RawNode) -> set[str]:
        return set(class_marks(tree.attribute(node, "class")))

    def find() -> list[RawNode]:
        wanted = classes(model)
        same = [each for each in tree.children(parent) if tree.tag(each) == tag and (tag[0] != "#" or page.text(each))]
        if tag in ("li", "tr", "td", "th", "dd", "dt", "option"):
            return same
        return [each for each in same if 2 * len(wanted & classes(each)) >= max(len(wanted), len(classes(each)))]

    return page.remember((_alike, parent, model), find)
