"""Where on a page a value is seen."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from heapq import nlargest
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.text import UNREAD, collapse, own_text
from dql.dom.tree import TEXT, RawNode
from dql.language.errors import Error
from dql.learn.examples.given import Example, node_of
from dql.learn.examples.patterns import find_words
from dql.learn.features.places import HEADINGS, text_nodes
from dql.learn.features.texts import comparable
from dql.learn.matching import matches
from dql.learn.reading import Reading, Unit, reach
from dql.util.text import clipped

_UNSEEN = 4.0  # The user most likely took the value from what the page shows.
_SHORT = 4  # So few characters turn up by chance in any long text or address.


class Sighting(NamedTuple):
    node: RawNode
    cost: float
    place: RawNode  # Nested nodes with the same text are one place.
    attribute: str = ""
    is_part: bool = False


def holders(page: Page, text: str, scope: RawNode | None = None) -> list[RawNode]:
    """The deepest nodes whose text holds this, whatever its spacing and typography, in tree order."""
    tree, found, wanted = page.tree, [], comparable(text)
    known: dict[RawNode, list[tuple[RawNode, str]]] = page.remember(holders, dict)

    def read(nodes: Iterable[RawNode]) -> list[tuple[RawNode, str]]:
        tagged = ((node, tree.tag(node)) for node in nodes)
        worded = (node for node, tag in tagged if tag == TEXT or (tag[0] != "#" and tag not in UNREAD))
        return [(node, comparable(page.text(node))) for node in worded]

    top = tree.root if scope is None else scope
    pending = [node for node, said in page.remember((holders, top), lambda: read([top])) if wanted in said]
    while pending:
        if (node := pending.pop()) not in known:
            known[node] = read(tree.children(node)) if tree.is_element(node) else []
        inner = [each for each, said in known[node] if wanted in said]
        pending += reversed(inner)
        if not inner:
            found.append(node)
    return found


def sightings(unit: Unit, value: str) -> list[Sighting]:
    """Cheapest first: an element's text, then a text node, an attribute, and a part of any of them."""
    page, tree = unit.page, unit.page.tree
    top = tree.root if unit.scope is None else unit.scope
    found = [each for place in holders(page, value, top) for each in _in_text(page, place, value, top)]
    start, wanted = page.order.number[top], comparable(value)
    for number, name, text in _attributes(page):
        if wanted in text and start <= number <= page.order.last[start]:
            node = page.order.nodes[number]
            if text == wanted:
                found.append(Sighting(node, _UNSEEN + 4 * (node != top and is_in_prose(page, node)), node, name))
            elif value in (whole := collapse(tree.attribute(node, name) or "")):
                is_words = find_words(whole, value) >= 0  # A date runs on into its time.
                if len(value) > _SHORT or (is_words and len(whole) < 40):
                    found.append(Sighting(node, 7.0 + 2 * (not is_words), node, name, True))
    scripts = (each for each in matches(page, "script", top) if value in page.text(each))
    found += [Sighting(each, 9.0, each, "", True) for each in scripts if find_words(page.text(each), value) >= 0]
    return sorted(found, key=lambda each: each.cost)


def sightings_of(unit: Unit, example: Example) -> list[Sighting]:
    """In the row, or the first sibling that continues it and has any; and only in the example's node, if it has one."""
    page = unit.page
    if not example.node:
        return next(filter(None, (sightings(Unit(page, top), example.text) for top in reach(unit))), [])
    found = sightings(Unit(page, node := node_of(page, example)), example.text)
    meant = [each for each in found if each.attribute == example.attribute]
    if page.tree.is_element(node) and example.text == page.text(node):  # Elsewhere, one text node may not be all.
        meant = [each for each in meant if page.tree.is_element(each.node)]
    if meant or not example.attribute:
        return meant or found
    is_stated = example.text == collapse(Reading("", example.attribute).text(page, node) or "")
    return [Sighting(node, _UNSEEN, node, example.attribute)] * is_stated  # In a drawing, which is not searched.


def _attributes(page: Page) -> list[tuple[int, str, str]]:
    """The number of each one's element, its name and its comparable text. Drawings hold no values."""
    tree = page.tree

    def read() -> Iterator[tuple[int, str, str]]:
        for node in tree.elements():
            if (attributes := tree.attributes(node)) and tree.namespace(node) != "svg":
                number = page.order.number[node]
                yield from ((number, name, comparable(text)) for name, text in attributes.items() if name.isprintable())

    return page.remember(_attributes, lambda: list(read()))


def _in_text(page: Page, place: RawNode, value: str, top: RawNode) -> Iterator[Sighting]:
    tree, text = page.tree, page.text(place)
    is_part = comparable(text) != comparable(value)
    cost = 0.0
    if is_part:
        is_words = find_words(text, value) >= 0
        if len(value) <= _SHORT and not is_words:
            return
        cost = 5.0 + min(len(text) - len(value), 200) / 100 + 6 * (not is_words and value in text)
    lineage = [place]
    while lineage[-1] != top and len(lineage) < 4 and page.text(parent := tree.parent(lineage[-1])) == text:
        lineage.append(parent)
    if lineage[-1] != top and tree.is_element(lineage[-1]) and is_in_prose(page, lineage[-1]):
        cost += 4
    around = {tree.tag(each) for each in (place, *tree.ancestors(place))}
    cost += _UNSEEN if "head" in around else 0 if around & HEADINGS else 1
    for height, node in enumerate(lineage):
        yield Sighting(node, cost + (0.7 if tree.tag(node) == TEXT else 0.2 * height), place, "", is_part)


def is_in_prose(page: Page, node: RawNode) -> bool:
    """A word in a sentence mentions a value; the next page's sentence will differ."""
    parent = page.tree.parent(node)
    around = page.remember((own_text, parent), lambda: own_text(page.tree, parent))
    return around.count(" ") > 11 and around.count(":") < 2


def not_found(page: Page, what: str, value: str, node: str = "") -> Error:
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
    where = f"in {node} on" if node else "on"
    return Error(f"{what}: '{clipped(value)}' is not {where} {page.document.name}", None, hint)
