"""Summarises a batch of pages, in a worker.

A *label* is an element's tag, classes and attribute names, and a *path* is the labels from the root down
to it. Pages of one site share nearly all their paths, so a page comes down to a count for each path. Ids
would make every path unique, so each element with one is an *anchor* instead, with a *bag*: the counts of
the paths in its subtree.
"""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import repeat

from dql.dom.page import Page
from dql.dom.tree import Label, RawNode
from dql.language import css
from dql.selectors.compile import compile_selectors

# The paths that stand for the document itself. In quirks mode, ids and classes match in any case.
STANDARD, QUIRKS = 0, 1
FIRST_PATH = 2

_MOST_BAGGED = 64  # Times the page's elements. Only ids nested absurdly deep come near it.


class Summary:
    """Everything is numbered within the batch. With `within`, only those matches' subtrees are summarised."""

    def __init__(self, dialect: str | None, within: css.Selectors | None = None) -> None:
        self._dialect = dialect
        self._within = within
        self._bag_numbers: dict[bytes, int] = {}
        self.names: list[str] = []
        self.paths: dict[tuple[int, Label], int] = {}
        self.postings = {name: array("i") for name in ("path", "doc", "n")}
        self.bags = {name: array("i") for name in ("path", "bag", "n")}
        self.anchors = {name: array("i") for name in ("doc", "path", "start", "stop", "bag")}
        self.ids: list[str] = []
        self.bag_count = 0

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_bag_numbers": {}}

    def add(self, page: Page) -> None:
        """With a dialect, it leaves out any page for which the index could not stand in exactly."""
        tree = page.tree
        if self._dialect and (tree.dialect != self._dialect or any(tree.remarks())):
            return
        elements = self._elements(page)
        paths, top = self.paths, QUIRKS if tree.is_quirks() else STANDARD
        path_of: dict[RawNode, int] = {}
        parents = list(map(tree.parent, elements))
        for element, parent, label in zip(elements, parents, tree.labels(elements), strict=True):
            key = (path_of.get(parent, top), label)
            path_of[element] = paths.get(key) or paths.setdefault(key, FIRST_PATH + len(paths))
        sequence = array("i", path_of.values())
        anchors = _anchors(page, elements, parents)
        if self._dialect and sum(stop - start for _, start, stop in anchors) > _MOST_BAGGED * len(elements):
            return
        doc = len(self.names)
        self.names.append(page.document.name)
        _post(self.postings, "doc", doc, sequence)
        for name, start, stop in anchors:
            self.ids.append(name)
            row = (doc, sequence[start], start, stop, self._bag(sequence[start:stop]))
            for column, value in zip(self.anchors.values(), row, strict=True):
                column.append(value)

    def _elements(self, page: Page) -> Sequence[RawNode]:
        tree = page.tree
        if not self._within:
            return tree.elements()
        order, found, covered = page.order, list[RawNode](), -1
        for match in compile_selectors(self._within, tree.dialect).all(page, tree.document):
            if (number := order.number[match]) > covered:
                covered = order.last[number]
                found += filter(tree.is_element, order.nodes[number : covered + 1])
        return found

    def _bag(self, sequence: array[int]) -> int:
        number = self._bag_numbers.setdefault(sequence.tobytes(), self.bag_count)
        if number == self.bag_count:
            self.bag_count += 1
            _post(self.bags, "bag", number, sequence)
        return number


def _post(table: dict[str, array[int]], owner: str, number: int, sequence: array[int]) -> None:
    counts = Counter(sequence)
    table["path"].extend(counts)
    table["n"].extend(counts.values())
    table[owner].extend(repeat(number, len(counts)))


def _anchors(page: Page, elements: Sequence[RawNode], parents: list[RawNode]) -> list[tuple[str, int, int]]:
    """Each id, with the stretch of `elements` that its element's subtree covers."""
    tree = page.tree
    if not (marked := tree.having("id")):
        return []
    place = dict(zip(elements, range(len(elements)), strict=True))
    last_child = dict(zip(parents, elements, strict=True))
    anchors = []
    for element in marked:
        if element in place and (name := tree.attribute(element, "id")):
            last = element
            while last in last_child:
                last = last_child[last]
            anchors.append((name, place[element], place[last] + 1))
    return anchors
