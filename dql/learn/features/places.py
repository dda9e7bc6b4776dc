"""Where a node stands: beside what, after which text, and inside which elements."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable

from dql.dom.hidden import is_hidden
from dql.dom.page import Page
from dql.dom.text import UNREAD
from dql.dom.tree import TEXT, RawNode
from dql.learn.features.names import is_generated
from dql.learn.matching import matches

HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_LEVELS = 4
_UNSHOWN = UNREAD | {"head", "noscript"}


def is_shown(page: Page, node: RawNode) -> bool:
    """As far as the markup says. Style sheets are not read."""
    tree = page.tree
    return not is_within(page, node, "unshown", lambda each: tree.tag(each) in _UNSHOWN or is_hidden(tree, each))


def is_within(page: Page, node: RawNode, kind: str, test: Callable[[RawNode], bool]) -> bool:
    """Whether it, or an element round it, passes the test. Answers are kept under `kind`."""
    tree = page.tree
    known: dict[RawNode, bool] = page.remember((is_within, kind), lambda: {tree.document: False})
    pending = []
    while node not in known:
        pending.append(node)
        node = tree.parent(node)
    inside = known[node]
    for each in reversed(pending):
        inside = known[each] = inside or (tree.is_element(each) and test(each))
    return inside


def heading_before(page: Page, node: RawNode) -> RawNode | None:
    """The last heading with any text that ends before the node."""
    headings = page.remember(
        heading_before, lambda: [each for each in matches(page, "h1, h2, h3, h4, h5, h6") if page.text(each)]
    )
    order = page.order
    end = bisect_left(headings, order.number[node], key=order.number.__getitem__)
    return next(
        (each for each in reversed(headings[max(end - 2, 0) : end]) if order.position(each, node) == "before"), None
    )


def text_nodes(page: Page) -> list[RawNode]:
    """Those that are not blank, scripts and styles aside."""
    tree = page.tree

    def find() -> list[RawNode]:
        texts = (node for node in page.order.nodes if tree.tag(node) == TEXT and tree.raw_text(node).strip())
        return [node for node in texts if tree.tag(tree.parent(node)) not in UNREAD]

    return page.remember("text nodes", find)


def beside(page: Page, node: RawNode) -> tuple[RawNode | None, RawNode | None]:
    """The siblings before and after it, blank text and comments aside."""
    tree, parent = page.tree, page.tree.parent(node)

    def pair_up() -> dict[RawNode, tuple[RawNode | None, RawNode | None]]:
        children = tree.children(parent)
        kept = [each for each in children if tree.is_element(each) or (tree.tag(each) == TEXT and page.text(each))]
        return dict(zip(kept, zip([None, *kept], [*kept[1:], None], strict=False), strict=False))

    return page.remember(("beside", parent), pair_up).get(node, (None, None))


def _lineage(page: Page, node: RawNode) -> list[tuple[str, frozenset[str]]]:
    def describe(each: RawNode) -> tuple[str, frozenset[str]]:
        names = f"{page.tree.attribute(each, 'class') or ''} {page.tree.attribute(each, 'id') or ''}".split()
        return page.tree.tag(each), frozenset(name for name in names if not is_generated(name))

    return page.remember(("lineage", node), lambda: [describe(each) for each in (node, *page.tree.ancestors(node))])


def place_likeness(page: Page, node: RawNode, example_page: Page, example: RawNode) -> float:
    """From 0 to 1, by the tags and names of the two nodes and their ancestors."""
    ours, theirs = _lineage(page, node), _lineage(example_page, example)
    alike = [
        (tag == their_tag) * (1.0 if names == their_names else 0.9 if names & their_names else 0.4)
        for (tag, names), (their_tag, their_names) in zip(ours, theirs, strict=False)
    ]
    near = sum(alike[:_LEVELS]) / len(alike[:_LEVELS])
    return 0.7 * near + 0.3 * (len(ours) == len(theirs) and all(alike))


def text_before(page: Page, node: RawNode) -> str:
    """The nearest earlier text that has a letter or digit."""

    def find() -> str:
        texts, number = text_nodes(page), page.order.number
        end = bisect_left(texts, number[node], key=number.__getitem__)
        earlier = map(page.text, reversed(texts[max(end - 3, 0) : end]))
        return next((text for text in earlier if re.search(r"\w", text)), "")

    return page.remember(("text before", node), find)
