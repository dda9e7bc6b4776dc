"""Makes columns of the holes that are worth most. Finding a selector is slow, so it is done only for those."""

from __future__ import annotations

import heapq
import math
from dataclasses import dataclass, field
from typing import NamedTuple

from dql.language.css import Argument
from dql.language.parser import parse_selector
from dql.language.syntax import (
    NOWHERE,
    Accessor,
    Expression,
    Item,
    PageValue,
    attribute_accessor,
    braces,
    literal,
    operation,
)
from dql.learn.features.names import column_name
from dql.learn.features.naming import key_name, node_name
from dql.learn.features.statements import Key
from dql.learn.features.weights import Features, probability
from dql.learn.templates.holes import Hole, page_holes
from dql.learn.templates.locating import Place, by_label, by_name, by_place
from dql.learn.templates.pieces import Piece
from dql.learn.templates.ranking import rated
from dql.learn.templates.template import Part

CONFIDENCE_MODEL = "column-confidence"
MOST = 200  # Columns, or fields of a record, even when all are asked for.
_FIELDS = 10  # Of a record that is no table's row.
_ENOUGH = 12  # With this many columns it adds none that is unlikely, nor a middling one with a dear selector.
_UNLIKELY, _MIDDLING = -3.8, -2.5
_DEAR = 5.0
_MOST_WEIGHED = 600
_VARIANT = 0.8  # Taken from the worth of what is much like a column that has been chosen.
_ATTRIBUTE_NAMES = {"href": "url", "content": "", "value": "", "class": "", "aria-label": ""}


@dataclass(eq=False)
class Column:
    hole: Hole
    place: Place
    pages: int  # In the sample.
    fields: list[Column] = field(default_factory=list)
    name: str = ""
    key: Key | None = None  # Where the structured data says the same.
    worth: float = 0

    @property
    def expression(self) -> Expression:
        hole, place = self.hole, self.place
        if hole.key and hole.is_list:
            return hole.key.expression
        if hole.key and hole.key.source == "meta":
            return PageValue(NOWHERE, (), (_accessor("meta", hole.key.name),))
        if hole.key:
            return operation("[]", hole.key.expression, literal(1))
        accessors = [_accessor(place.reader, place.label)] if place.reader else []
        accessors += [attribute_accessor(NOWHERE, hole.attribute)] if hole.attribute else []
        accessors += [_accessor("re", hole.pattern)] if hole.pattern else []
        accessors += [Accessor(NOWHERE, "cells")] if hole.is_map else []
        if place.selector:
            quantifier = "exists" if hole.is_flag else "all" if hole.is_list else "first"
            value = braces(parse_selector(place.selector), quantifier, *accessors)
        else:
            value = PageValue(NOWHERE, (), tuple(accessors) or (Accessor(NOWHERE, "text"),))
        return value.replace(fields=tuple(each.item for each in self.fields))

    @property
    def item(self) -> Item:
        return Item(NOWHERE, self.expression, self.name)

    def reads_as(self, other: Column) -> bool:
        mine, theirs = (
            (each.place.selector, each.place.label, each.hole.key, each.hole.attribute) for each in (self, other)
        )
        return mine == theirs and (self.hole.is_list, bool(self.fields)) == (other.hole.is_list, bool(other.fields))

    @property
    def evidence(self) -> Features:
        place = self.place
        return {
            "stated": self.hole.key is not None,
            "by label": bool(place.label),
            "by position": ":nth" in place.selector or ":last" in place.selector,
            "cost": math.log(max(place.cost, 1)),
            "disagreement": 1 - place.agreement,
            "first of several": not place.is_unique,
            "list": self.hole.is_list,
            "share": self.hole.share,
            "few pages": 2 / self.pages,
            "in the frame": bool(self.hole.part and self.hole.part.described[0].is_in_frame),
            "agrees with the data": self.key is not None and self.hole.key is None,
        }

    @property
    def confidence(self) -> float:
        """The chance that it is right on another page of the type. That of records is their least sure field's."""
        return min([probability(CONFIDENCE_MODEL, self.evidence), *(each.confidence for each in self.fields)])


class Choice(NamedTuple):
    columns: list[Column]
    has_more: bool


def choose_columns(template: Part, most: int | None) -> Choice:
    """The page's subject comes first. With `most` as None, all that can be read."""
    arguments = {piece.text for part in template.walk() if part.text_varies for piece in part.examples}
    chooser = _Chooser(len(template.examples), arguments, most is None)
    return chooser.choose(page_holes(template), template.examples, None, most or MOST)


class _Chooser(NamedTuple):
    pages: int
    arguments: set[str]
    wants_all: bool

    def choose(self, holes: list[Hole], scopes: list[Piece], records: Part | None, most: int) -> Choice:
        ranked = rated(holes)[:_MOST_WEIGHED]
        waiting = [(-each.worth, number, 0) for number, each in enumerate(ranked)]
        columns: list[Column] = []
        failures = 0
        while waiting:
            _, number, known = heapq.heappop(waiting)
            twins, _, worth = ranked[number]
            if any(_adds_nothing(twins[0], each.hole) for each in columns):
                continue
            if (variants := sum(_is_variant(twins, each) for each in columns)) > known:
                heapq.heappush(waiting, (_VARIANT * variants - worth, number, variants))
                continue
            is_spare = len(columns) >= _ENOUGH and not self.wants_all and records is None
            if len(columns) >= most or failures > most or (is_spare and worth < _UNLIKELY):
                waiting.append((0, number, known))
                break
            # The bare or the whole value may rank below a copy with words round it, or one that is cut short.
            core = max([twins, *(each.holes for each in ranked if _is_core(each.holes[0], twins[0]))], key=_fullness)
            column = self._column(core, scopes, records, core is twins or any(map(_is_cut, twins[0].said)))
            column = column or (None if core is twins else self._column(twins, scopes, records, True))
            is_frail = column and column.place.cost > _DEAR and worth < _MIDDLING and is_spare
            if column and not is_frail and not any(map(column.reads_as, columns)):
                column.worth = worth
                columns.append(column)
            else:
                failures += 1
        position = {hole: number for number, hole in enumerate(holes)}
        columns.sort(key=lambda each: position[each.hole])
        if records is None:
            columns.sort(key=_order)
        taken = {"doc"}
        for column in sorted(columns, key=lambda each: (bool(each.hole.attribute), -each.worth)):
            column.name = column_name(_meaning(column, records), taken)
            taken.add(column.name)
        return Choice(columns, bool(waiting))

    def _column(self, twins: list[Hole], scopes: list[Piece], records: Part | None, may_search: bool) -> Column | None:
        """It reads an element that has a name or label, else the structured data, else any element."""
        stated = next((each for each in twins if each.key), None)
        shown = [each for each in twins[: twins.index(stated) if stated else None] if each.part][:2]
        for is_thorough in (False, True)[: 1 + may_search]:
            for hole in shown:
                if hole.part and (place := self._locate(hole, hole.part, scopes, records, is_thorough)):
                    column = Column(hole, place, self.pages, key=stated.key if stated else None)
                    return column if not hole.fields or self._add_fields(column, hole.part) else None
            if stated:
                return Column(stated, Place(""), self.pages, key=stated.key)
        return None

    def _locate(
        self, hole: Hole, part: Part, scopes: list[Piece], records: Part | None, is_thorough: bool
    ) -> Place | None:
        is_text = not (hole.attribute or hole.is_flag)
        if part is records:
            return Place("")
        if part.heading and is_text:
            return Place("", 1.0, part.heading, "cell")
        if is_thorough:
            return by_place(part, scopes, self.arguments)
        opens_with_label = is_text and not part.repeats and part.label and hole.texts[0].startswith(part.label)
        named = None if opens_with_label else by_name(part, scopes)
        return named or (by_label(part, scopes) if is_text else None)

    def _add_fields(self, column: Column, records: Part) -> bool:
        is_table = any(each.heading for each in records.children)
        most = MOST if self.wants_all or is_table else _FIELDS
        column.fields = self.choose(column.hole.fields, records.examples, records, most).columns
        return bool(column.fields)


def _accessor(name: str, argument: str) -> Accessor:
    return Accessor(NOWHERE, name, (Argument(NOWHERE, argument, True),))


def _fullness(twins: list[Hole]) -> tuple[float, bool, int]:
    """Of holes that say the same, the best is on most pages, is not cut short, and has nothing round the value."""
    hole = twins[0]
    return hole.share, not any(map(_is_cut, hole.said)), -sum(map(len, hole.said))


def _is_cut(said: str) -> bool:
    return said.endswith("...")


def _is_core(hole: Hole, other: Hole) -> bool:
    """Whether it could stand in for the other."""
    return _says_all_of(hole, other) and not (hole.is_flag or other.is_flag)


def _adds_nothing(hole: Hole, chosen: Hole) -> bool:
    if hole.is_flag:
        return list(map(bool, hole.values)) == list(map(bool, chosen.values))
    if hole.part and chosen.is_list and not (hole.fields or hole.attribute or chosen.attribute):
        if not hole.is_list and not hole.part.label and hole.pieces <= chosen.inside:
            return True
        # It is the first of a list's groups, which on some page is the only one.
        if hole.pieces < chosen.pieces and (hole.part.name or any(map(str.__eq__, hole.said, chosen.said))):
            return True
    return _says_all_of(chosen, hole)


def _is_variant(twins: list[Hole], chosen: Column) -> bool:
    """A second description or picture, or a value that holds the chosen one or is a part of it."""
    hole, other = twins[0], chosen.hole
    if chosen.key and any(each.key and key_name(each.key) == key_name(chosen.key) for each in twins):
        return True
    if not (hole.part and other.part) or hole.attribute or other.attribute or hole.fields:
        return False
    return not (hole.pieces.isdisjoint(other.inside) and other.pieces.isdisjoint(hole.inside))


def _says_all_of(hole: Hole, other: Hole) -> bool:
    """Whether the other is the same wherever it is filled, but for being cut short or for constant words round it."""
    if hole.fields or other.fields or hole.is_list != other.is_list:
        return False
    surroundings = set()
    for mine, theirs in zip(hole.said, other.said, strict=True):
        if not theirs:
            continue
        if not mine:
            return False
        if _is_cut(theirs) and len(theirs) > 3 and mine.startswith(theirs[:-3]):
            surroundings.add(("", ""))
        elif mine in theirs:
            surroundings.add(theirs.partition(mine)[::2])
        else:
            return False
    if surroundings == {("", "")}:
        return True
    # An address is more than the number in it, and what has a label of its own is a field of its own.
    if len(surroundings) > 1 or other.attribute or other.is_list or "/" in other.texts[0][:8]:
        return False
    return not (hole.part and other.part) or other.part.label in ("", hole.part.label)


def _order(column: Column) -> tuple[int, float]:
    """What the page is about, then its content from the top down, then its structured data, then the site's frame."""
    hole, key = column.hole, column.key
    node = hole.part.described[0] if hole.part else None
    if key and key.path in (("name",), ("headline",)) and not key.is_aside and key.name != "Person":
        return 0, 0
    if not node:
        return 2, -column.worth
    if node.is_headline and not (hole.attribute or hole.is_list):
        return 0, 0
    number = node.page.order.number
    return 3 if node.is_in_frame or not node.is_shown else 1, number[node.node] / len(number)


def _meaning(column: Column, records: Part | None) -> str:
    """Words for its name."""
    hole, part = column.hole, column.hole.part
    if column.key and (not part or not (part.heading or column.key.is_aside)):
        return key_name(column.key)
    assert part
    if part is records and not hole.attribute:
        return "full text"
    words = "" if part is records else part.heading or node_name(part.described, part.marks, part.label, hole.is_list)
    if hole.is_flag:
        return f"has {words}"
    if hole.attribute == "title" and records:
        return "title"
    suffix = _ATTRIBUTE_NAMES.get(hole.attribute, hole.attribute.removeprefix("data-"))
    return " ".join([*words.split()[: 3 if suffix else None], suffix])
