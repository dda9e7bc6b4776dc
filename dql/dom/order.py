"""Numbers a tree's nodes, so that comparing two of them takes constant time."""

from __future__ import annotations

from collections.abc import Iterable

from dql.dom.tree import RawNode, Tree


class Order:
    """The document is 0. The descendants of node `n` are the numbers from `n + 1` to `last[n]`."""

    def __init__(self, tree: Tree) -> None:
        self.nodes = [tree.document, *tree.descendants()]
        inside = len(self.nodes)
        self.nodes += tree.strays()
        self.number = dict(zip(self.nodes, range(len(self.nodes)), strict=True))
        self.parent = [-1, *map(self.number.__getitem__, map(tree.parent, self.nodes[1:]))]
        self.last = last = list(range(len(self.nodes)))
        for child, parent in zip(range(len(last) - 1, 0, -1), reversed(self.parent), strict=False):
            if last[parent] == parent:
                last[parent] = last[child]
        last[0] = inside - 1

    def sorted(self, nodes: Iterable[RawNode]) -> list[RawNode]:
        return sorted(set(nodes), key=self.number.__getitem__)

    def is_within(self, node: RawNode, top: RawNode) -> bool:
        """Whether it is `top` or a descendant."""
        return self.number[top] <= self.number[node] <= self.last[self.number[top]]

    def position(self, node: RawNode, other: RawNode) -> str:
        """What `node` is to `other`."""
        mine, theirs = self.number[node], self.number[other]
        if mine < theirs:
            return "ancestor" if theirs <= self.last[mine] else "before"
        if mine > theirs:
            return "descendant" if mine <= self.last[theirs] else "after"
        return "equal"
