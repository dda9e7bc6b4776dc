"""Each place on a page where a selector could give a value, and whether it does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from dql.checks.engines.probes import Probe
from dql.dom.page import Page
from dql.dom.strings import StringNode
from dql.dom.tree import RawNode
from dql.learn.drift.layout import unnumbered
from dql.learn.drift.watch import Record, attribute_read, records

FILLED = "filled"
BLANK = "blank"
WRAPPED = "wrapped"  # The match has text, but in a child that the selector does not read.
MISSING = "missing"  # A record has no match.
UNMATCHED = "unmatched"  # A sibling of a list's matches, with their tag.


class Slot(NamedTuple):
    state: str
    record: int  # Its place among the page's records.
    node: RawNode  # The match, or else what should hold one.
    value: str = ""


def slots(probe: Probe, page: Page) -> list[Slot]:
    return page.remember(("slots", probe), lambda: list(_slots(probe, page)))


def in_state(probe: Probe, page: Page, state: str) -> list[Slot]:
    return [slot for slot in slots(probe, page) if slot.state == state]


def states(probe: Probe, page: Page) -> Counter[str]:
    return Counter(slot.state for slot in slots(probe, page))


def is_uniform(probe: Probe, page: Page) -> bool:
    """Whether its records are all made of the same several parts, as when a template has no optional ones."""
    found, tree = records(probe, page), page.tree
    items = [record.scope for record in found] if found[1:] else [each for one in found for each in _items(page, one)]

    def parts(node: RawNode) -> frozenset[tuple[str, ...]]:
        children = [each for each in tree.children(node) if tree.is_element(each)]
        own = frozenset((tree.tag(each), *(tree.attribute(each, "class") or "").split()[:1]) for each in children)
        return own.union(*map(parts, children)) if len(own) == 1 else own

    shapes = {parts(each) for each in items if is_element(page, each)}
    return len(shapes) == 1 and len(shapes.pop()) > 1


def is_element(page: Page, node: RawNode) -> bool:
    return (
        node is not None
        and type(node) is not StringNode
        and node is not page.tree.document
        and page.tree.is_element(node)
    )


def line_of(page: Page, node: RawNode) -> int | None:
    return page.tree.line(node) if is_element(page, node) else None


def sort_of(page: Page, node: RawNode) -> str:
    """An element's tag and classes, less the numbers that tell one record from the next."""
    classes = sorted((page.tree.attribute(node, "class") or "").split())
    return page.tree.tag(node) + unnumbered("".join("." + each for each in classes))


def niche(page: Page, node: RawNode) -> str:
    """Its sort and its parent's."""
    return " ".join(sort_of(page, each) for each in (page.tree.parent(node), node) if is_element(page, each))


def _slots(probe: Probe, page: Page) -> Iterator[Slot]:
    is_text = not attribute_read(probe) and probe.part != "tail"
    for place, record in enumerate(records(probe, page)):
        if not record.matches:
            yield Slot(MISSING, place, record.scope)
        held = _held(page, record) if len(record.matches) > 1 and len(record.values) < len(record.matches) else {}
        for node, value in record.matches:
            if not value and held.get(node, 0) > 1:  # It only holds other matches, which speak for themselves.
                continue
            is_wrapped = not value and is_text and is_element(page, node) and page.text(node)
            yield Slot(FILLED if value else WRAPPED if is_wrapped else BLANK, place, node, value)
        if len(record.matches) > 1:
            yield from (Slot(state, place, node) for state, node in _gaps(page, record))


def _items(page: Page, record: Record) -> list[RawNode]:
    """A list's items are records too, though no scope names them: each is the most that holds just one match."""
    held, items = _held(page, record), []
    for item, _ in record.matches:
        if item in held:
            while held[page.tree.parent(item)] == 1:
                item = page.tree.parent(item)
            items.append(item)
    return items


def _held(page: Page, record: Record) -> Counter[RawNode]:
    """How many matches each node is or holds."""
    nodes = [node for node, _ in record.matches if type(node) is not StringNode and node is not page.tree.document]
    return Counter(each for node in nodes for each in (node, *page.tree.ancestors(node)))


def _gaps(page: Page, record: Record) -> Iterator[tuple[str, RawNode]]:
    """The items' siblings that hold no match."""
    tree, held, matches = page.tree, _held(page, record), dict(record.matches)
    lists: dict[RawNode, list[RawNode]] = {}
    for item in _items(page, record):
        if is_element(page, item) and (parent := tree.parent(item)) is not None:
            lists.setdefault(parent, []).append(item)
    for parent, items in lists.items():
        tags, sorts = set(map(tree.tag, items)), {sort_of(page, item) for item in items if item not in matches}
        for child in tree.children(parent):
            if child not in held and tree.tag(child) in tags and page.text(child):
                yield MISSING if sort_of(page, child) in sorts else UNMATCHED, child
