"""The smallest subtree that holds some strings."""

from __future__ import annotations

from collections.abc import Sequence

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.examples.sightings import holders, not_found


def enclosing(page: Page, groups: Sequence[Sequence[RawNode]]) -> list[RawNode]:
    """The elements that hold a node of every group and have no child that does, smallest first."""
    tree, order = page.tree, page.order
    above = [{each for node in group for each in (node, *tree.ancestors(node))} for group in groups]
    shared = set(filter(tree.is_element, set.intersection(*above)))
    lowest = order.sorted(shared - set(tree.parents(list(shared))))

    def size(node: RawNode) -> tuple[bool, int]:
        unseen = any(tree.tag(each) == "head" for each in (node, *tree.ancestors(node)))
        return unseen, len(page.text(node))

    return sorted(lowest, key=size)


def smallest_subtree(page: Page, strings: Sequence[str]) -> RawNode:
    groups = [holders(page, text) for text in strings]
    for text, group in zip(strings, groups, strict=True):
        if not group:
            raise not_found(page, "essence", text)
    return enclosing(page, groups)[0]
