"""Summarises a batch of pages, in a worker.

A *label* is an element's tag, classes and attribute names, and a *path* is the labels from the root down
to it. Pages of one site share nearly all their paths, so a page comes down to a count for each path. Ids
would make every path unique, so each element with one is an *anchor* instead, with a *bag*: the counts of
the paths in its subtree.
"""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count, repeat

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
        self.labels: dict[Label, int] = defaultdict(count().__next__)
        self.paths: dict[int, int] = defaultdict(count(FIRST_PATH).__next__)  # By parent << 32 | label.
        self.postings = {name: array("i") for name in ("path", "doc", "n")}
        self.bags = {name: array("i") for name in ("path", "bag", "n")}
        self.anchors = {name: array("i") for name in ("doc", "path", "start", "stop", "bag")}
        self.ids: list[str] = []
        self.bag_count = 0

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_bag_numbers": {}, "labels": dict(self.labels), "paths": dict(self.paths)}

    def add(self, page: Page) -> None:
        """With a dialect, it leaves out any page for which the index could not stand in exactly."""
        tree = page.tree
        if self._dialect and (tree.dialect != self._dialect or any(tree.diagnostics())):
            return
        elements = self._elements(page)
        place = dict(zip(elements, count(), strict=False))
        # This runs for every element of the corpus, so all that can be is left to C: maps, and numbers for keys.
        parents = list(map(place.get, tree.parents(elements), repeat(-1)))
        paths, found = self.paths, [QUIRKS if tree.is_quirks() else STANDARD] * (len(elements) + 1)
        for number, parent, label in zip(count(), parents, map(self.labels.__getitem__, tree.labels(elements))):
            found[number] = paths[found[parent] << 32 | label]
        sequence = array("i", found[:-1])
        anchors = _anchors(page, place, parents)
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
    table["path"].fromlist(list(counts))
    table["n"].fromlist(list(counts.values()))
    table[owner].extend(array("i", [number]) * len(counts))


def _anchors(page: Page, place: dict[RawNode, int], parents: list[int]) -> list[tuple[str, int, int]]:
    """Each id, with the stretch of elements that its element's subtree covers."""
    tree = page.tree
    last_child = dict(zip(parents, count(), strict=False))
    anchors = []
    for element in tree.having("id"):
        if element in place and (name := tree.attribute(element, "id")):
            last = place[element]
            while last in last_child:
                last = last_child[last]
            anchors.append((name, place[element], last + 1))
    return anchors
