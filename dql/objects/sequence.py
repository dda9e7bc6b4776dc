"""A lazy series of nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, overload

if TYPE_CHECKING:
    from dql.objects.node import Node


class Nodes:
    """Nodes are found only as they are asked for, and kept, so the series can be read again."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self._unread = iter(nodes)
        self._read: list[Node] = []

    def __iter__(self) -> Iterator[Node]:
        place = 0
        while self._reaches(place):
            yield self._read[place]
            place += 1

    def __len__(self) -> int:
        self._read += self._unread
        return len(self._read)

    def __bool__(self) -> bool:
        return self._reaches(0)

    @overload
    def __getitem__(self, index: int) -> Node: ...
    @overload
    def __getitem__(self, index: slice) -> list[Node]: ...
    def __getitem__(self, index: int | slice) -> Node | list[Node]:
        if isinstance(index, slice) or index < 0 or not self._reaches(index):
            len(self)
        return self._read[index]

    def __repr__(self) -> str:
        return f"Nodes({', '.join(map(repr, islice(self, 5)))}{', …' * self._reaches(5)})"

    def first(self) -> Node | None:
        return self[0] if self else None

    def last(self) -> Node | None:
        return self[-1] if self else None

    def filter(self, test: Callable[[Node], object] | str) -> Nodes:
        """Those for which a function is true, or that match a selector."""
        return Nodes(node for node in self if (node.matches(test) if isinstance(test, str) else test(node)))

    def after(self, landmark: Node) -> Nodes:
        """Those wholly after it: neither its ancestors nor its descendants."""
        return self.filter(lambda node: node.position(landmark) == "after")

    def before(self, landmark: Node) -> Nodes:
        return self.filter(lambda node: node.position(landmark) == "before")

    def inside(self, landmark: Node) -> Nodes:
        return self.filter(lambda node: node.position(landmark) == "descendant")

    def _reaches(self, place: int) -> bool:
        self._read += islice(self._unread, max(0, place + 1 - len(self._read)))
        return place < len(self._read)
