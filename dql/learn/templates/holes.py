"""A template's arguments: where each is, what it is called, and how a query reads it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

from dql.dom.tree import RawNode
from dql.language.syntax import Item
from dql.learn.candidates import Candidate
from dql.learn.features.names import column_name
from dql.learn.matching import matches
from dql.learn.reading import node_reader, page_value
from dql.learn.templates.locating import ITSELF, locate, locate_text, origin
from dql.learn.templates.naming import called, mark_words
from dql.learn.templates.pieces import Piece
from dql.learn.templates.template import Part

_MOST_PARTS = 200  # To find selectors for, in a page or a record.
_RARE = 0.15  # A part that a smaller share of scopes has is left out.
_ATTRIBUTE_NAMES = {"href": "url", "src": "src", "content": "", "value": ""}


@dataclass(eq=False)
class Hole:
    part: Part
    place: Candidate | None  # None for the record itself.
    attribute: str | None = None
    is_flag: bool = False  # All that varies is whether the part is there.
    fields: list[Hole] = field(default_factory=list)
    name: str = ""
    values: list[Hashable] = field(default_factory=list)  # One for each scope of the sample.

    @property
    def is_list(self) -> bool:
        return self.part.repeats and self.place is not None and not self.is_flag

    @property
    def is_text(self) -> bool:
        """Whether it is one node's text."""
        return not (self.is_list or self.is_flag or self.attribute)

    @property
    def share(self) -> float:
        """Of the sample's scopes that fill it."""
        return sum(map(bool, self.values)) / len(self.values)

    @property
    def item(self) -> Item:
        selector = self.place.selector if self.place and self.place.selector != ITSELF else ""
        quantifier = "exists" if self.is_flag else "all" if self.is_list or self.fields else "first"
        value = page_value(selector, self.attribute or "", quantifier=quantifier)
        return Item(value.span, value.replace(fields=tuple(each.item for each in self.fields)), self.name)

    def read(self, scope: Piece, start: RawNode) -> Hashable:
        page = scope.page
        nodes = list(matches(page, self.place.selector, start)) if self.place else [start]
        if self.is_flag:
            return bool(nodes)
        if self.fields:
            return tuple(tuple(each.read(scope, node) for each in self.fields) for node in nodes[:10])
        values = (node_reader(self.attribute or "")(page, node) for node in nodes)
        return tuple(values) if self.is_list else next(values, None)


def find_holes(whole: Part) -> list[Hole]:
    """The columns for a page's root, or the fields of a record."""
    scopes = whole.examples
    holes = list(_own_holes(whole, None)) if whole.repeats else []
    parts = [part for part in _parts_in(whole) if len(part.found) >= _RARE * len(scopes) and _has_argument(part)]
    kept = set(sorted(parts, key=lambda part: (not part.text_varies, -len(part.found)))[:_MOST_PARTS])
    arguments = {piece.text for part in whole.walk() if part.text_varies for piece in part.examples}
    for part in filter(kept.__contains__, parts):
        if place := locate(part, scopes, arguments) or locate_text(part, scopes, arguments):
            holes += _holes_at(part, place)
    for hole in holes:
        hole.values = [hole.read(scope, origin(scope)) for scope in scopes]
    holes = _distinct(holes)
    taken = {"doc"}
    for hole in sorted(holes, key=lambda hole: not hole.is_text):
        hole.name = column_name(_meaning(hole), taken)
        taken.add(hole.name)
    return holes


def _parts_in(whole: Part) -> Iterator[Part]:
    for child in whole.children:
        yield child
        if not child.repeats:
            yield from _parts_in(child)


def _has_argument(part: Part) -> bool:
    if part.is_constant:
        return part.optional and bool(part.marks and part.examples[0].texts)
    return part.text_varies or part.repeats or bool(part.varying_attributes)


def _own_holes(part: Part, place: Candidate | None) -> Iterator[Hole]:
    if part.text_varies:
        yield Hole(part, place)
    yield from (Hole(part, place, name) for name in part.varying_attributes if re.fullmatch(r"[a-z0-9-]+", name))


def _holes_at(part: Part, place: Candidate) -> list[Hole]:
    if part.is_constant:
        return [Hole(part, place, is_flag=True)]
    if not part.repeats:
        return list(_own_holes(part, place))
    fields = find_holes(part)
    if len(fields) == 1 and fields[0].place is None:
        return [Hole(part, place, fields[0].attribute)]
    if len(fields) == 1 and (inner := fields[0]).is_list and inner.place and inner.place.selector[0] not in "+:":
        # Rows of a grid, which hold nothing but the records.
        return [replace(inner, place=place._replace(selector=f"{place.selector} {inner.place.selector}"))]
    return [Hole(part, place, fields=fields)] if fields else []


def _distinct(holes: list[Hole]) -> list[Hole]:
    """Drop the constant, and those that say nothing that a better one does not."""
    kept: list[Hole] = []
    for hole in sorted(holes, key=_preference):
        if hole.is_flag:
            is_new = len(set(hole.values)) > 1 and all(list(map(bool, old.values)) != hole.values for old in kept)
        else:
            is_new = len(set(filter(None, hole.values))) > 1 and not any(_repeats(hole, old) for old in kept)
        if is_new:
            kept.append(hole)
    return [hole for hole in holes if hole in kept]


def _preference(hole: Hole) -> tuple[bool, float, bool, bool, float]:
    cost = hole.place.cost if hole.place else 0
    return hole.is_flag, -hole.share, bool(hole.attribute), hole.part.tag == "title", cost


def _repeats(hole: Hole, other: Hole) -> bool:
    return all(not mine or mine == theirs for mine, theirs in zip(hole.values, other.values, strict=True))


def _meaning(hole: Hole) -> str:
    """Words for its name."""
    words = called(hole.part) if hole.place else ""
    if hole.is_flag:
        return f"has {mark_words(hole.part)}"
    if hole.attribute:
        suffix = _ATTRIBUTE_NAMES.get(hole.attribute, hole.attribute.removeprefix("data-"))
        return " ".join([*words.split()[:3], suffix])
    return words or mark_words(hole.part) or "value"
