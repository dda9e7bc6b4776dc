"""What marks a node as a label, or as a value."""

from __future__ import annotations

import re
from collections.abc import Container
from enum import IntEnum
from functools import lru_cache

from dql.dom.page import Page
from dql.dom.text import BLOCKS, collapse, is_read
from dql.dom.tree import TEXT, RawNode, Tree

COLONS = ":："
CONTROLS = frozenset(["input", "select", "textarea"])
PICTURES = frozenset(["img", "picture", "meter", "progress", "time", "data"])  # Values that need no text.
_TELLING_TAGS = frozenset(["tr", "th", "dt", "dd", "label", "b", "strong"])
_LONGEST = 120  # In characters, where the markup says that it is a label.
_MOST_WORDS = 8  # Where only its looks do.
_LABEL_CLASS = re.compile(
    r"(?:^|[_-])(?:label|lbl|key|term)$"
    r"|(?:^|[_-])(?:spec|specs|specification|attr|attribute|prop|property|field|param|fact)[_-]*(?:name|title)$"
)
_VALUE_CLASS = re.compile(r"(?:^|[_-])(?:value|val)$")
_ROLE_WORD = re.compile("label|lbl|key|term|name|title|val")  # One of these is in whatever those two match.
_BOLD_STYLE = re.compile(r"(?i)font-weight\s*:\s*(?:bold|[6-9]00)")
_BADGE_CLASS = re.compile(r"badge|label-(?:default|primary|success|info|warning|danger)")


class Mark(IntEnum):
    """Weakest first."""

    NONE = 0
    BOLD = 1
    CLASS = 2
    COLON = 3
    TAG = 4  # <th> or <dt>


def name_of(text: str) -> str:
    return collapse(text).rstrip(COLONS + " ")


def key_of(text: str) -> str:
    """Labels with the same key are the same label."""
    return name_of(text).casefold()


def is_wordy(text: str) -> bool:
    """Whether it could be a label: a few words, which hold no label of their own."""
    name = name_of(text[: _LONGEST + 1])
    is_short = len(text) <= _LONGEST and name.count(" ") < _MOST_WORDS
    is_whole = name.count("(") == name.count(")")
    return is_short and is_whole and any(map(str.isalpha, name)) and not re.search(r":(?!\d)|：", name)


def mark_of(page: Page, element: RawNode) -> Mark:
    """How plainly the whole of the element is a label."""
    tree, text = page.tree, page.text(element)
    if not 0 < len(text) <= _LONGEST:
        return Mark.NONE
    mark, node, has_colon = Mark.NONE, element, text[-1] in COLONS
    while tree.tag(node) != TEXT:
        if tree.tag(node) in ("th", "dt"):
            return Mark.TAG if name_of(text) and (is_wordy(text) or not has_colon) else Mark.NONE
        if not has_colon and is_value(tree, node):
            return Mark.NONE
        mark = max(mark, _own_mark(tree, node))
        children = tree.children(node)
        speaking = [each for each in children if has_text(page, each)]
        if len(speaking) != 1:
            break
        [node] = speaking
        if not mark and any(_may_be_value(tree, each, element) for each in _after(tree, node)):
            return Mark.NONE  # It holds its value as well, such as an image or an empty <dd>.
    if mark == Mark.BOLD and not has_colon and (text[-1] in "?!" or is_link(page, element)):
        return Mark.NONE
    return Mark.NONE if not (mark or has_colon) or not is_wordy(text) else Mark.COLON if has_colon else mark


def near_marks(tree: Tree) -> set[RawNode]:
    """The elements that are, or hold, markup which tells of a label or a value. Elsewhere a label needs a colon."""
    found: set[RawNode] = set()
    for element, (tag, classes, names) in zip(elements := tree.elements(), tree.labels(elements), strict=True):
        if (
            tag in _TELLING_TAGS
            or (classes and any(_roles(classes)))
            or ("style" in names and _own_mark(tree, element))
        ):
            while element is not None and element not in found:
                found.add(element)
                element = tree.parent(element)
    return found


def opens_with_label(page: Page, element: RawNode) -> bool:
    node = element
    while page.tree.is_element(node) and (node := first_with_text(page, node)) is not None:
        if page.tree.is_element(node) and (mark_of(page, node) > Mark.BOLD or _colon_follows(page, node)):
            return True
    return False


def first_with_text(page: Page, element: RawNode) -> RawNode | None:
    return next((each for each in page.tree.children(element) if has_text(page, each)), None)


def has_text(page: Page, node: RawNode) -> bool:
    tree = page.tree
    return (tree.tag(node) == TEXT or (tree.is_element(node) and is_read(tree, node))) and bool(page.text(node))


def is_value(tree: Tree, element: RawNode) -> bool:
    return tree.tag(element) == "dd" or _roles(tree.attribute(element, "class") or "")[1]


def is_unit(tree: Tree, element: RawNode) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])units?(?!\S)", tree.attribute(element, "class") or ""))


def is_link(page: Page, element: RawNode) -> bool:
    """Whether its text opens with a link's."""
    node = element
    while node is not None and page.tree.is_element(node):
        if page.tree.tag(node) == "a":
            return True
        node = first_with_text(page, node)
    return False


def holds(tree: Tree, element: RawNode, tags: Container[str]) -> bool:
    """Whether it, or anything inside, has one of these tags. A hidden <input> does not count."""
    pending = [element]
    while pending:
        if tree.tag(node := pending.pop()) in tags and tree.attribute(node, "type") != "hidden":
            return True
        pending += filter(tree.is_element, tree.children(node))
    return False


def _may_be_value(tree: Tree, node: RawNode, wrapper: RawNode) -> bool:
    if not tree.is_element(node) or tree.tag(node) == "br":
        return False
    return tree.tag(wrapper) in BLOCKS or is_value(tree, node) or holds(tree, node, PICTURES | CONTROLS)


def _after(tree: Tree, node: RawNode) -> list[RawNode]:
    siblings = list(tree.children(tree.parent(node)))
    return siblings[siblings.index(node) + 1 :]


def _colon_follows(page: Page, node: RawNode) -> bool:
    following = next((each for each in _after(page.tree, node) if has_text(page, each)), None)
    return following is not None and page.text(following)[0] in COLONS and is_wordy(page.text(node))


def _own_mark(tree: Tree, element: RawNode) -> Mark:
    tag = tree.tag(element)
    if tag == "label" or _roles(tree.attribute(element, "class") or "")[0]:
        return Mark.CLASS
    is_bold = _BOLD_STYLE.search(tree.attribute(element, "style") or "")
    return Mark.BOLD if tag in ("b", "strong") or is_bold else Mark.NONE


@lru_cache(maxsize=4096)
def _roles(classes: str) -> tuple[bool, bool]:
    """Whether the classes name a label, and whether a value."""
    if not _ROLE_WORD.search(classes.lower()):
        return False, False
    names = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", classes).lower().split()
    is_value = any(map(_VALUE_CLASS.search, names)) and not re.search(r"(?i)(?:key|label|name)[_-]*val", classes)
    return not is_value and any(map(_LABEL_CLASS.search, names)) and not _BADGE_CLASS.search(classes), is_value
