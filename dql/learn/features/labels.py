"""The words, or the icon, that say what a node is. Pairs and tables are read as ::label and ::cell read them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from dql.dom.page import Page
from dql.dom.text import own_text
from dql.dom.tree import RawNode
from dql.learn.features.places import beside
from dql.learn.features.wording import LABEL, best_mark, words_in, words_of
from dql.values.cells import heading_over
from dql.values.pairs.finding import pairs_at
from dql.values.pairs.marks import COLONS, name_of

OPENING_LABEL = re.compile(r"[^\W\d][^:：]{1,30}[:：]")
_LONGEST_LABEL = 40
_HEIGHT = 4


def is_label(text: str) -> bool:
    return 1 < len(text) <= _LONGEST_LABEL and text.isprintable()


def label_of(page: Page, node: RawNode) -> str:
    """Without its colon. It may stand beside the node, over its column, or at the start of its own text."""
    return page.remember((label_of, node), lambda: next(filter(is_label, map(name_of, _labels(page, node))), ""))


def opening_label(text: str) -> str:
    """Such as `Phone:`, with its colon; or nothing."""
    found = OPENING_LABEL.match(text)
    return found[0] if found and text[found.end() :][:1] == " " and found[0].count(" ") < 4 else ""


def _labels(page: Page, node: RawNode) -> Iterator[str]:
    tree = page.tree
    if opening := opening_label(page.text(node)):
        yield opening
    for each in _lineage(page, node):
        parent = tree.parent(each)
        yield from (pair.label for pair in pairs_at(page, parent) if each in pair.pieces and not pair.doubt)
        if tree.tag(each) == "td":
            yield heading_over(page, each)
        if (before := beside(page, each)[0]) is not None and looks_like_label(page, before):
            yield page.text(before)


def icon_of(page: Page, node: RawNode) -> str:
    """The classes of a picture just before its text, which may stand for a label."""
    tree = page.tree
    for each in takewhile(lambda each: page.text(each) == page.text(node), _lineage(page, node)):
        first = next(filter(tree.is_element, tree.children(each)), None) if tree.is_element(each) else None
        for other in (first, beside(page, each)[0]):
            is_icon = other is not None and tree.tag(other) in ("svg", "i", "span") and not page.text(other)
            if is_icon and (classes := tree.attribute(other, "class")):
                return classes
    return ""


def _lineage(page: Page, node: RawNode) -> Iterator[RawNode]:
    """The node, and the elements round it that hold little else, such as a unit."""
    longest = 2 * len(page.text(node)) + 20
    near = islice((node, *page.tree.ancestors(node)), _HEIGHT)
    return takewhile(lambda each: each != page.tree.root and len(page.text(each)) <= longest, near)


def looks_like_label(page: Page, node: RawNode) -> bool:
    if not is_label(text := page.text(node)) or any(map(str.isdigit, text)):
        return False
    if page.tree.is_element(node):
        words, says = words_of(page, node), set(words_in(own_text(page.tree, node)))
        is_named_so = any(word in LABEL for word in words_in(best_mark(page, node))[-1:]) or "label" in words
        if page.tree.tag(node) in ("th", "dt") or is_named_so or (says and says <= words and len(says) < 3):
            return True
    return text[-1] in COLONS
