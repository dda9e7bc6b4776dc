"""The selectors that a person would write for a field, its record and its label, and what to call them."""

from __future__ import annotations

from collections import Counter
from itertools import chain, islice

from dql.dom.page import Page
from dql.dom.text import own_text
from dql.dom.tree import RawNode
from dql.learn.candidates import candidates, compounds
from dql.learn.features.description import describe
from dql.learn.features.naming import telling_words
from dql.learn.features.wording import best_mark, found, words_in
from dql.values.pairs.marks import name_of as bare_label

_DEAREST = 3.0  # A dearer selector leans on positions, and fails for no good reason.
_HIGHEST = 6  # Levels from a field up to its record.
_LONGEST_CAPTION = 40  # What a box may say besides its field's value.
_TAG_NAMES = {"h1": "heading", "time": "time"}
_PART_NAMES = {"p": "paragraph", "li": "item", "a": "link", "td": "cell", "dd": "value"}
EMPHASIS = ("b", "strong", "i", "em", "u", "sup", "sub")
_PLAIN_TAGS = frozenset("a div li p span td".split())  # These need no escaping.


def name_of(selector: str) -> str:
    """The last words of its first step, which are the most particular."""
    step = selector.partition(" ")[0] if selector[0] != "[" else selector
    tag, dot, mark = step.partition(".")
    telling = telling_words(mark if dot else tag)
    part = _PART_NAMES.get(selector.rpartition(" ")[2], "")
    return _TAG_NAMES.get(step) or " ".join([*telling[-2:], part]).strip()


def named_selector(page: Page, node: RawNode) -> str:
    """By its own name, or by that of an element close round it."""
    return page.remember((named_selector, node), lambda: _named_selector(page, node))


def _named_selector(page: Page, node: RawNode) -> str:
    steps: list[str] = []
    for each in islice(filter(page.tree.is_element, chain([node], page.tree.ancestors(node))), 3):
        if (tag := page.tree.tag(each)) not in _PLAIN_TAGS:
            tag = next(step.selector for step in compounds(page, each) if step.selector.isalnum() or step.cost == 2)
        if tag in ("body", "html"):
            break
        if mark := best_mark(page, each):
            if mark[0] == "#" and steps and set(words_in(mark)) <= set(words_in(page.text(node))):
                break  # An id made from this page's heading.
            is_shared = not steps and mark[0] == "." and len(set(map(page.tree.tag, found(page, mark)))) > 1
            return " > ".join([tag.strip("*") * is_shared + mark, *steps])
        parent = page.tree.parent(each)
        if tag in EMPHASIS and any(map(str.isalpha, own_text(page.tree, parent))):
            break
        if steps or tag != "span" or page.text(parent) != page.text(each):  # Editors add and drop such spans.
            steps.insert(0, tag)
        if tag in _TAG_NAMES:
            return " > ".join(steps)
    return ""


def lone_selector(page: Page, node: RawNode, label: str = "") -> str:
    """For a node that no name singles out: by this label, or by classes that only say how it looks."""
    for each in islice(candidates(page, node, first=False), 12):
        is_fit = each.cost <= _DEAREST and bare_label(each.label) == label and ":nth" not in each.selector
        if is_fit and each.selector.isprintable() and len(found(page, each.selector)) == 1:
            return each.selector
    return ""


def record_selector(page: Page, node: RawNode, selector: str) -> str:
    """The outermost repeated element that holds no other match."""
    held = page.remember(
        ("held", selector),
        lambda: Counter(above for each in found(page, selector) for above in page.tree.ancestors(each)),
    )
    around = [each for each in islice(page.tree.ancestors(node), _HIGHEST) if held[each] == 1]
    names = [best_mark(page, each, repeated=True) for each in around]
    return next(filter(None, reversed(names)), "")


def companion_selector(page: Page, node: RawNode, copies: int) -> str:
    """In a small box, its label or a sibling says more than the box, which may stay to say that there is no value."""
    longest = len(page.text(node)) + _LONGEST_CAPTION
    small = [each for each in islice(page.tree.ancestors(node), 3) if len(page.text(each)) <= longest]
    siblings = [each for box in small[:1] for each in page.tree.children(box) if each != node and page.text(each)]
    label = describe(page, node).label
    labels = [
        each for box in small for each in page.tree.children(box) if label and bare_label(page.text(each)) == label
    ]
    names = (best_mark(page, each) for each in (*labels, *siblings, *small) if page.tree.is_element(each))
    return next((name for name in names if name and len(found(page, name)) <= copies), "")
