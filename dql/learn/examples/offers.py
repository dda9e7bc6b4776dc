"""What someone who points at a node may want from it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from dql.dom.describe import css_path
from dql.dom.page import Page
from dql.dom.text import BLOCKS, collapse
from dql.dom.tree import RawNode
from dql.language.errors import Error
from dql.learn.examples.coverage import units_of
from dql.learn.examples.fields import Lesson, learn_field
from dql.learn.examples.given import Example, Label, conversion_of, items_of, node_of
from dql.learn.examples.repeats import lists_holding
from dql.learn.examples.sample import Sample
from dql.learn.features.description import describe
from dql.learn.features.labels import is_label, opening_label
from dql.learn.features.names import column_name
from dql.learn.features.naming import node_name
from dql.learn.features.places import HEADINGS, beside, text_before
from dql.learn.features.wording import GRADES, words_in
from dql.learn.matching import matches
from dql.learn.reading import Reading, Recipe, Unit, Value, strings_of

_LAZY = ("data-src", "data-lazy-src", "data-original")  # Beside one of these, a picture's src is a stand-in.
_ADDRESSES = ("href", *_LAZY, "src", "poster")
_TELLING = (*_ADDRESSES, "title", "alt", "datetime", "content", "value", "aria-label")
_OF_LOOKS = re.compile(
    r"style|width|height|align|valign|target|loading|decoding|sizes|tabindex|border|face|size|color|on\w+"
)
_COLONS = (":", "：")
_SEPARATORS = ":：|·• "
_MOST_ATTRIBUTES = 8
_LONGEST_CONVERTED = {"number": 40, "date": 80}
_ORDERS = {"date DMY": "date, day first", "date MDY": "date, month first"}
_SAMPLES = 3


class Offer(NamedTuple):
    kind: str  # Such as "text", "@href" or "number". A correction takes the same kind from its node.
    label: Label
    value: str | list[str]
    name: str  # For a column that holds it.


def offers(page: Page, element: RawNode, text: RawNode | None, row: RawNode | None) -> list[Offer]:
    """The likeliest first. `text` is the text node that was pointed at, and `row` the record that holds it, if any."""
    labelled = list(_labelled(page, element, text))
    worded = [*labelled, *_texts(page, element, text)]
    if worded and _is_in_title(page, element, worded[0]):
        labelled, worded = [], sorted(worded, key=lambda each: each.kind == "without label")
    single = [*worded, *_attributes(page, element)]
    # A <time> says most in its attribute.
    sources = labelled or sorted(single, key=lambda each: each.kind != "@datetime")
    found = [*single, *_converted(page, sources, "number"), *_converted(page, sources, "date")]
    for kinds in () if labelled else (("text", "text node"), [f"@{name}" for name in _ADDRESSES]):
        for source in [each for each in single if each.kind in kinds][:1]:
            found += _lists(page, source, row)
    return found


def _offer(page: Page, kind: str, node: RawNode, value: str, attribute: str = "") -> Offer:
    seen = describe(page, node)
    name = node_name([seen], seen.marks, seen.label)
    if attribute:
        name = "link" if attribute == "href" else "image" if attribute in _ADDRESSES else attribute.split("-")[-1]
    return Offer(kind, Example(value, css_path(page, node), attribute), value, column_name(name))


def _is_in_title(page: Page, element: RawNode, offer: Offer) -> bool:
    """There, what comes before a colon is seldom a label."""
    around = (each for each in (element, *page.tree.ancestors(element)) if page.tree.tag(each) in (*HEADINGS, "a"))
    node = node_of(page, items_of(offer.label)[0])
    return any(page.order.is_within(node, each) for each in around)


def _labelled(page: Page, element: RawNode, text: RawNode | None) -> Iterator[Offer]:
    """Whoever points at a label such as `Phone:` mostly wants what follows it. The colon may be on either side."""
    node = element if text is None else text
    if not is_label(label := page.text(node)):
        return
    while (after := beside(page, node)[1]) is None and page.text(page.tree.parent(node)) == label:
        if (node := page.tree.parent(node)) is page.tree.root:
            return
    if after is not None and not label.endswith(_COLONS) and page.text(after) in _COLONS:
        label, after = f"{label}:", beside(page, after)[1]
    said = "" if after is None else page.text(after)
    if (label.endswith(_COLONS) or said.startswith(_COLONS)) and (value := said.strip(_SEPARATORS)):
        yield _offer(page, "without label", after, value)


def _texts(page: Page, element: RawNode, text: RawNode | None) -> Iterator[Offer]:
    whole, part = page.text(element), "" if text is None else page.text(text)
    choices = [("text", element, whole), ("text node", text, part * (part != whole))]
    # Of an element with several lines, the one that was pointed at is more likely meant.
    if part and any(page.tree.tag(child) in BLOCKS for child in page.tree.children(element)):
        choices.reverse()
    choices = [each for each in choices if each[2]]
    for _, node, said in choices[:1]:
        label = opening_label(said)
        if (label or said.startswith(_COLONS)) and (value := said[len(label) :].strip(_SEPARATORS)):
            yield _offer(page, "without label", node, value)
    yield from (_offer(page, *each) for each in choices)


def _attributes(page: Page, element: RawNode) -> Iterator[Offer]:
    """Its own; those of the link, <time> or <svg> round it; and a picture's, where that is all it holds."""
    tree = page.tree
    around = [each for each in islice(tree.ancestors(element), 4) if tree.tag(each) in ("a", "time")][:1]
    around += [each for each in islice(tree.ancestors(element), 4) if tree.tag(each) == "svg"][:1]
    pictures = [] if page.text(element) else matches(page, "img", element)[:1]
    found: dict[str, tuple[RawNode, str]] = {}
    for node in (*pictures, element, *around):
        for name, value in tree.attributes(node).items():
            is_data = name.startswith("data-") if tree.namespace(node) == "svg" else not _OF_LOOKS.fullmatch(name)
            is_wanted = name in _TELLING or (node == element and is_data)
            if name == "class":  # It is data only where it gives a rating, as in "stars three".
                is_wanted = is_wanted and not GRADES.isdisjoint(words_in(value))
            if is_wanted and value.strip() and not value.startswith("data:") and name.isprintable():
                found.setdefault(name, (node, collapse(value)))
    first = [*_LAZY, "src"] * (not page.text(element))
    order = [*first, *_TELLING, *(name for name in found if name not in ("id", "class")), "id", "class"]
    for name in sorted(found, key=order.index)[:_MOST_ATTRIBUTES]:
        node, value = found[name]
        offer = _offer(page, f"@{name}", node, value, name)
        address = Reading("", name, convert="url").text(page, node) if name in _ADDRESSES else None
        [example] = items_of(offer.label)
        yield offer._replace(label=example._replace(convert="url"), value=address) if address else offer


def _converted(page: Page, sources: Sequence[Offer], kind: str) -> list[Offer]:
    """From the first source that has one."""
    for source in sources:
        [example] = items_of(source.label)
        is_meant = example.attribute in ("", "datetime", "content", "value", "title")
        if is_meant and len(example.text) <= _LONGEST_CONVERTED[kind]:
            node, reading = node_of(page, example), Reading("", example.attribute)
            values = {each: reading._replace(convert=each).text(page, node) for each in ("number", "date", *_ORDERS)}
            # A date in figures has an order, which its neighbours need where they can be read in two ways.
            ways = list(_ORDERS) if len({values[each] for each in _ORDERS}) > 1 else ["date"]
            if kind == "number":
                ways = [] if any(values[each] for each in ways) else ["number"]
            if found := [
                Offer(_ORDERS.get(way, way), example._replace(convert=way), _tidied(value, way), source.name)
                for way in ways
                if (value := values[way])
            ]:
                return found
    return []


def _tidied(value: str, kind: str) -> str:
    """A reading pads a number's decimals."""
    return value.rstrip("0") if kind == "number" and "." in value else value


def _lists(page: Page, source: Offer, row: RawNode | None) -> Iterator[Offer]:
    """A list may have just one item on this page."""
    [example] = items_of(source.label)
    node, reading = node_of(page, example), Reading("", example.attribute)
    suffix = f" {source.kind}" * bool(example.attribute)
    found = lists_holding(page, node)
    if row is not None:
        found = [[each for each in nodes if row in page.tree.ancestors(each)] or [node] for nodes in found[:1]]
    for kind, nodes in zip(("all of these", "more like these"), found or [[node]], strict=False):
        read = ((each, collapse(reading.text(page, each) or "")) for each in nodes)
        items = [example._replace(text=text, node=css_path(page, each)) for each, text in read if text]
        values = [reading._replace(convert=example.convert).text(page, each) or "" for each in nodes]
        seen, before = describe(page, node), text_before(page, nodes[0])
        label = before if before.endswith(_COLONS) else seen.label
        name = source.name if example.attribute else column_name(node_name([seen], seen.marks, label, True))
        yield Offer(kind + suffix, items, list(filter(None, values)), name)


class Preview(NamedTuple):
    """What an offer gives, were it taken."""

    recipe: Recipe
    units: list[Unit]
    samples: list[Value]  # From other rows.


def previews(sample: Sample, unit: Unit, where: str, offered: Sequence[Offer]) -> Iterator[Preview | None]:
    """None for what cannot be learnt, a list that never has a second item, and markup that is always the same."""
    units = [each for page in sample.pages.values() for each in units_of(page, where)]
    known: dict[tuple[object, ...], Recipe] = {}
    shown: list[Unit] = []
    for offer in offered:
        items = [each._replace(convert="") for each in items_of(offer.label)]
        lesson = Lesson.of(sample, units, {offer.name: [each.text for each in items]})
        if (key := (isinstance(offer.label, list), *items)) not in known:
            known[key] = Recipe()
            with suppress(Error):
                known[key] = learn_field(offer.name, {unit: items if key[0] else items[0]}, lesson).recipe
        recipe = known[key].converted(kind) if (kind := conversion_of([offer.label])) else known[key]
        others = sorted((each for each in lesson.units if each != unit), key=lambda each: not recipe.value(each))
        is_no_list = key[0] and all(len(strings_of(recipe.value(each))) < 2 for each in (unit, *others))
        is_markup = items[0].attribute not in ("", *_TELLING) and {recipe.value(each) for each in others} == {
            offer.value
        }
        if is_no_list or is_markup or not recipe.readings:
            yield None
            continue
        shown = shown or others[:_SAMPLES]  # The same rows for all, so that they can be compared.
        values = map(recipe.value, shown)
        yield Preview(recipe, units, [_tidied(each, kind) if isinstance(each, str) else each for each in values])
