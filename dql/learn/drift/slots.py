"""Each place on a page where a selector could give a value, and whether it does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from dql.checks.engines.probes import Probe
from dql.dom.page import Page
from dql.dom.strings import StringNode
from dql.dom.tree import RawNode
from dql.learn.drift.watch import Record, reads_attribute, records

FILLED = "filled"
BLANK = "blank"
WRAPPED = "wrapped"  # The match has text, but in a child that the selector does not read.
MISSING = "missing"  # A record has no match.
UNMATCHED = "unmatched"  # A sibling of a list's matches, with their tag.

_DIGITS = re.compile(r"\d+")


class Slot(NamedTuple):
    state: str
    record: int  # Its place among the page's records.
    node: RawNode  # The match, or else what should hold one.
    value: str = ""


def slots(probe: Probe, page: Page) -> list[Slot]:
    return page.remember(("slots", probe), lambda: list(_slots(probe, page)))


def states(probe: Probe, page: Page) -> Counter[str]:
    return Counter(slot.state for slot in slots(probe, page))


def is_element(page: Page, node: RawNode) -> bool:
    return type(node) is not StringNode and node is not page.tree.document and page.tree.is_element(node)


def sort_of(page: Page, node: RawNode) -> str:
    """An element's tag and classes, less the numbers that tell one record from the next."""
    classes = sorted((page.tree.attribute(node, "class") or "").split())
    return page.tree.tag(node) + _DIGITS.sub("0", "".join("." + each for each in classes))


def _slots(probe: Probe, page: Page) -> Iterator[Slot]:
    is_text = not reads_attribute(probe)
    for place, record in enumerate(records(probe, page)):
        if not record.matches:
            yield Slot(MISSING, place, record.scope)
        for node, value in record.matches:
            is_wrapped = not value and is_text and is_element(page, node) and page.text(node)
            yield Slot(FILLED if value else WRAPPED if is_wrapped else BLANK, place, node, value)
        if len(record.matches) > 1 and len(record.read) <= len(record.matches):
            yield from (Slot(state, place, node) for state, node in _gaps(page, record))


def _gaps(page: Page, record: Record) -> Iterator[tuple[str, RawNode]]:
    """A list's items are records too, though no scope names them: each is the most that holds just one match."""
    tree = page.tree
    nodes = [node for node, _ in record.matches if type(node) is not StringNode and node is not tree.document]
    held = Counter(each for node in nodes for each in (node, *tree.ancestors(node)))
    lists: dict[RawNode, dict[str, str]] = {}
    for node in nodes:
        item = node
        while held[tree.parent(item)] == 1:
            item = tree.parent(item)
        if is_element(page, item) and (parent := tree.parent(item)) is not None:
            kinds = lists.setdefault(parent, {})
            kinds[tree.tag(item)] = UNMATCHED
            if item is not node:
                kinds[sort_of(page, item) + " "] = MISSING
    for parent, kinds in lists.items():
        for child in tree.children(parent):
            if child not in held and tree.tag(child) in kinds and page.text(child):
                yield kinds.get(sort_of(page, child) + " ", UNMATCHED), child
