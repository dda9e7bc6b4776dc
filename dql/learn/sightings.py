"""Where on a page a value is seen, and how to cut it from the text round it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from heapq import nlargest
from typing import Any, NamedTuple

from dql.dom.page import Page
from dql.dom.text import UNREAD, collapse, own_text
from dql.dom.tree import TEXT, RawNode
from dql.language.errors import Error
from dql.language.syntax import NOWHERE
from dql.learn.candidates import literal_pattern
from dql.learn.features.places import text_nodes
from dql.learn.reading import Unit
from dql.selectors.regex import compile_regex
from dql.util.text import clipped

_UNSEEN = 4.0  # The user most likely took the value from what the page shows.
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())


class Sighting(NamedTuple):
    node: RawNode
    cost: float
    place: RawNode  # Nested nodes with the same text are one place.
    attribute: str = ""
    is_part: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether the page shows the value here, whole and set apart."""
        return self.cost < _UNSEEN


def holders(page: Page, text: str, scope: RawNode | None = None) -> list[RawNode]:
    """The deepest nodes whose text holds this, in tree order."""
    tree, found = page.tree, []

    def holds(node: RawNode) -> bool:
        tag = tree.tag(node)
        return (tag == TEXT or (tag[0] != "#" and tag not in UNREAD)) and text in page.text(node)

    pending = list(filter(holds, [tree.root if scope is None else scope]))
    while pending:
        node = pending.pop()
        inner = list(filter(holds, tree.children(node))) if tree.is_element(node) else []
        pending += reversed(inner)
        if not inner:
            found.append(node)
    return found


def sightings(unit: Unit, value: str) -> list[Sighting]:
    """Cheapest first: an element's text, then a text node, an attribute, and a part of any of them."""
    page, tree = unit.page, unit.page.tree
    top = tree.root if unit.scope is None else unit.scope
    found = [each for place in holders(page, value, top) for each in _in_text(page, place, value, top)]
    start = page.order.number[top]
    for node in page.order.nodes[start : page.order.last[start] + 1]:
        for name, text in tree.attributes(node).items():
            if value in collapse(text) and name.isprintable():
                if collapse(text) == value:
                    found.append(Sighting(node, _UNSEEN + 4 * (node != top and _is_in_prose(page, node)), node, name))
                elif _find(text, value) >= 0 or (len(value) > 4 and value in text):  # A date runs on into its time.
                    found.append(Sighting(node, 7.0 + 2 * (_find(text, value) < 0), node, name, True))
        if tree.tag(node) == "script" and _find(page.text(node), value) >= 0:
            found.append(Sighting(node, 9.0, node, "", True))
    return sorted(found, key=lambda each: each.cost)


def _in_text(page: Page, place: RawNode, value: str, top: RawNode) -> Iterator[Sighting]:
    tree, text = page.tree, page.text(place)
    is_part = text != value
    cost = 0.0
    if is_part:
        cost = 5.0 + min(len(text) - len(value), 200) / 100 + 6 * (_find(text, value) < 0)
    lineage = [place]
    while lineage[-1] != top and len(lineage) < 4 and page.text(parent := tree.parent(lineage[-1])) == text:
        lineage.append(parent)
    if lineage[-1] != top and tree.is_element(lineage[-1]) and _is_in_prose(page, lineage[-1]):
        cost += 4
    around = {tree.tag(each) for each in (place, *tree.ancestors(place))}
    cost += _UNSEEN if "head" in around else 0 if around & _HEADINGS else 1
    for height, node in enumerate(lineage):
        yield Sighting(node, cost + (0.7 if tree.tag(node) == TEXT else 0.2 * height), place, "", is_part)


def _is_in_prose(page: Page, node: RawNode) -> bool:
    """A word in a sentence mentions a value; the next page's sentence will differ."""
    around = own_text(page.tree, page.tree.parent(node))
    return len(around.split()) > 12 and around.count(":") < 2


def _find(text: str, value: str) -> int:
    """Where the value stands as whole words, or -1."""
    found = re.search(
        r"(?<![^\W_])" * value[0].isalnum() + re.escape(value) + r"(?![^\W_])" * value[-1].isalnum(), text
    )
    return found.start() if found else -1


def shape_of(value: str) -> str:
    """For a short value with numbers in it, an expression for the same with any numbers."""
    if len(value) > 40 or not value.isprintable() or not re.search("[0-9]", value):
        return ""
    pieces = re.split(r"([0-9]+(?:[.,][0-9]+)*)", value)
    # A lone number is an amount, which may gain marks; several are more likely a date or a code.
    pieces[1::2] = [
        "[0-9]+" if each.isdigit() and len(pieces) > 3 else "[0-9]+(?:[.,][0-9]+)*" for each in pieces[1::2]
    ]
    pieces[::2] = map(literal_pattern, pieces[::2])
    return "".join(pieces)


def patterns(text: str, value: str) -> list[tuple[str, float]]:
    """Regular expressions whose group may cut the value from this text and its like, with their costs."""
    start = _find(text, value) if _find(text, value) >= 0 else text.find(value)
    before, after = text[:start], text[start + len(value) :]
    found = [
        (f"{opening}(.+?){closing}", cost + more)
        for opening, cost in _openings(before)
        for closing, more in _closings(after)
    ]
    if shape := shape_of(value):
        found += [(f"({shape})", 0.2), *((f"{opening}({shape})", cost + 0.3) for opening, cost in _openings(before))]
    if not re.search(r"\s", value):
        found += [(rf"{opening}(\S+)", cost + 0.6) for opening, cost in _openings(before)]
        found.append((r"(\S+)$", 0.8))
        if 0 < (words := before.count(" ")) < 5:
            found.append((rf"^(?:\S+ ){{{words}}}(\S+)", 0.9))
    fitting = ((pattern, cost, _compiled(pattern).search(text)) for pattern, cost in found if pattern.isprintable())
    return sorted({(pattern, cost) for pattern, cost, cut in fitting if cut and cut[1] == value}, key=lambda x: x[::-1])


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Any:
    return compile_regex(pattern, NOWHERE)


def _literal_cost(text: str) -> float:
    return len(text) / 100 + bool(re.search("[0-9]", text))  # Digits are seldom the template's own.


def _openings(before: str) -> Iterator[tuple[str, float]]:
    if len(before) <= 40:
        yield "^" + literal_pattern(before), _literal_cost(before)
    if shape := shape_of(before):
        yield "^" + shape, 0.8
    if word := re.search(r"\w+\W*$", before[-30:]):
        yield literal_pattern(word[0]), 0.4
    if mark := re.search(r" ?[^\w\s]+ ?$", before[-5:]):
        separator = literal_pattern(mark[0])
        yield f"^.*{separator}", 0.7
        count = before.count(mark[0])
        if count < 10:
            yield (separator if count == 1 else f"^(?:.*?{separator}){{{count}}}"), 0.6


def _closings(after: str) -> Iterator[tuple[str, float]]:
    if len(after) <= 40:
        yield literal_pattern(after) + "$", _literal_cost(after)
    if shape := shape_of(after):
        yield shape + "$", 0.8
    if word := re.match(r"\W*\w+", after[:30]):
        yield literal_pattern(word[0]), 0.4
    if mark := re.match(r" ?[^\w\s] ?", after):
        yield f"(?:{literal_pattern(mark[0])}|$)", 0.3


def not_found(page: Page, what: str, value: str) -> Error:
    """The error for a value that is not on the page, with the text that is most like it."""
    tree = page.tree
    texts = {page.text(each) for node in text_nodes(page) for each in (node, tree.parent(node))}
    texts |= {collapse(text) for node in tree.elements() for text in tree.attributes(node).values()}
    wanted = value.lower()[:200]
    pairs = {wanted[n : n + 2] for n in range(len(wanted))}

    def overlap(text: str) -> tuple[int, int]:
        lowered = text.lower()
        return sum(pair in lowered for pair in pairs) - min(len(text) // (8 * len(wanted)), 3), -len(text)

    def likeness(text: str) -> tuple[bool, float]:
        return wanted in text.lower(), SequenceMatcher(None, wanted, text.lower()[:400]).ratio()

    nearest = max(nlargest(50, sorted(texts - {""}), overlap), key=likeness, default=None)
    hint = f"the nearest text is: {clipped(nearest, 160)}" if nearest else "the page has no text"
    return Error(f"{what}: '{clipped(value)}' is not on {page.document.name}", None, hint)
