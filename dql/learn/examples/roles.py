"""Tells a field from its neighbours. Where a field is missing, a loose selector slips to one of those."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.tree import TEXT, RawNode
from dql.learn.examples.sample import Sample
from dql.learn.features.labels import icon_of, is_label, label_of
from dql.learn.features.names import NAMING_ATTRIBUTES
from dql.learn.features.places import beside
from dql.learn.reading import Unit, reach

_FULLY_NAMED = 3  # Above this height, elements go by their first class: the others often describe the page.
_RECURRING = 0.12  # The share of other pages that must have a text, for it to be a label with no colon.


class Step(NamedTuple):
    name: str
    is_full: bool


class Role(NamedTuple):
    """Where a node stands in its row, and what the page calls it."""

    top: int  # Which of the row's siblings holds it.
    path: tuple[Step, ...]
    label: str


class Roles:
    """Two roles are different things if some row has both, apart and unequal. Otherwise they may be variants."""

    def __init__(self, sample: Sample, units: Sequence[Unit]) -> None:
        self._sample = sample
        self._units = units
        self._known: dict[tuple[Role, Role], bool] = {}

    def differ(self, example: Unit, model: RawNode, unit: Unit, node: RawNode) -> bool:
        ours, theirs = self._role(example, model), self._role(unit, node)
        if not (ours and theirs) or (ours[:2] == theirs[:2] and not (ours.label and theirs.label)) or ours == theirs:
            return False
        if (ours, theirs) not in self._known:
            self._known[ours, theirs] = any(self._has_both(each, ours, theirs) for each in (example, *self._units))
        return self._known[ours, theirs]

    def _has_both(self, unit: Unit, ours: Role, theirs: Role) -> bool:
        page = unit.page
        if (one := self._first(unit, ours)) is None or (other := self._first(unit, theirs)) is None:
            return False
        values = [page.text(node) or page.tree.attributes(node) for node in (one, other)]
        return values[0] != values[1] and page.order.position(one, other) in ("before", "after")

    def _first(self, unit: Unit, role: Role) -> RawNode | None:
        page, tree = unit.page, unit.page.tree

        def find() -> RawNode | None:
            level = [tree.document if top is None else top for top in reach(unit)[role.top : role.top + 1]]
            for name, is_full in role.path:
                level = [each for node in level for each in _children_by_name(page, node, is_full).get(name, ())]
            return next((node for node in level if not role.label or self._label(page, node) == role.label), None)

        return page.remember(("first in role", unit.scope, role), find)

    def _role(self, unit: Unit, node: RawNode) -> Role | None:
        page = unit.page

        def find() -> Role | None:
            lineage = [each for each in (node, *page.tree.ancestors(node)) if each != page.tree.document]
            for number, top in enumerate(reach(unit)):
                if top is None or top in lineage:
                    below = lineage if top is None else lineage[: lineage.index(top)]
                    steps = [_step(page, each, height < _FULLY_NAMED) for height, each in enumerate(below)]
                    return Role(number, tuple(reversed(steps)), self._label(page, node))
            return None

        return page.remember(("role", unit.scope, node), find)

    def _label(self, page: Page, node: RawNode) -> str:
        """Beyond what one page shows, a text beside the node that many pages have is a label too."""
        if label := label_of(page, node) or icon_of(page, node):
            return label
        for each in (node, *islice(page.tree.ancestors(node), 2)):
            if each == page.tree.document or page.text(each) != page.text(node):
                break
            before, after = beside(page, each)
            if (other := after if before is None else before) is not None:
                return page.text(other) if self._is_label_of(page, other, each) else ""
        return ""

    def _is_label_of(self, page: Page, other: RawNode, node: RawNode) -> bool:
        text = page.text(other)
        is_unlike = _name(page, other, True) != _name(page, node, True)
        return is_unlike and is_label(text) and self._sample.commonness(text) >= _RECURRING


def owner(page: Page, node: RawNode) -> RawNode:
    """A text node that is all of its element's text goes by that element's names."""
    parent = page.tree.parent(node)
    return parent if page.tree.tag(node) == TEXT and page.text(parent) == page.text(node) else node


def is_struck(page: Page, node: RawNode) -> bool:
    """A price that is struck out is never the one to pay, nor the other way round."""
    return any(page.tree.tag(each) in ("del", "s", "strike") for each in (node, *page.tree.ancestors(node)))


def is_nearer(page: Page, node: RawNode, example_page: Page, model: RawNode, rival: RawNode) -> bool:
    """Whether its classes are more like those of the example's rival than like the example's own."""
    ours, theirs, others = _classes(page, node), _classes(example_page, model), _classes(example_page, rival)
    return bool(ours & (others - theirs)) and not ours & (theirs - others) and bool(theirs - others)


def _classes(page: Page, node: RawNode) -> set[str]:
    return set((page.tree.attribute(node, "class") or "").split())


def _step(page: Page, node: RawNode, is_full: bool) -> Step:
    return Step(_name(page, node, is_full), is_full)


def _name(page: Page, node: RawNode, is_full: bool) -> str:
    tree, tag = page.tree, page.tree.tag(node)
    if tag in (TEXT, "html", "body"):
        return tag
    names = (tree.attribute(node, "class") or tree.attribute(node, "id") or "").split()
    if is_full:
        names += filter(None, (tree.attribute(node, name) for name in (*NAMING_ATTRIBUTES, "rel")))
    return " ".join([tag, *(re.sub(r"\d+", "0", name) for name in (names if is_full else names[:1]))])


def _children_by_name(page: Page, node: RawNode, is_full: bool) -> dict[str, list[RawNode]]:
    def group() -> dict[str, list[RawNode]]:
        found: dict[str, list[RawNode]] = {}
        for child in page.tree.children(node):
            if page.tree.is_element(child) or page.text(child):
                found.setdefault(_name(page, child, is_full), []).append(child)
        return found

    return page.remember(("children by name", node, is_full), group)
