"""What varies from one page of a type to the next, or from one record to the next."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from dql.dom.text import BLOCKS
from dql.dom.tree import TEXT
from dql.learn.candidates import literal_pattern
from dql.learn.features.naming import key_words
from dql.learn.features.statements import Key, statements
from dql.learn.features.texts import comparable
from dql.learn.templates.named import named_parts
from dql.learn.templates.pieces import RUN, Piece
from dql.learn.templates.template import Part

Texts = tuple[str, ...]

_RARE = 0.15  # A part that a smaller share of scopes has is left out.
_MOST_ITEMS = 200  # Of a list, to compare.
_MOST_KEYS = 400
_ITEM_TYPES = frozenset("Answer Comment HowToSection HowToStep ListItem Question Rating Review".split())


@dataclass(eq=False)
class Hole:
    """A part's text or attribute, or a key of the pages' structured data."""

    source: Part | Key
    values: list[Texts]  # For each scope of the sample.
    attribute: str = ""
    pattern: str = ""  # Its group is the part of the attribute that varies.
    is_flag: bool = False  # All that varies is whether the part is there.
    is_list: bool = False
    is_map: bool = False  # Rows of tables whose headings differ from page to page.
    fields: list[Hole] = field(default_factory=list)  # Of each record.

    @property
    def part(self) -> Part | None:
        return self.source if isinstance(self.source, Part) else None

    @property
    def key(self) -> Key | None:
        return self.source if isinstance(self.source, Key) else None

    @property
    def share(self) -> float:
        """Of the sample's scopes that fill it."""
        return sum(map(bool, self.values)) / len(self.values)

    @cached_property
    def said(self) -> list[str]:
        """Its values, in a form to compare."""
        return ["\n".join(comparable(text) for text in texts) for texts in self.values]

    @cached_property
    def texts(self) -> list[str]:
        return [text for texts in self.values for text in texts]

    @cached_property
    def pieces(self) -> set[Piece]:
        return {piece for run in self.part.found.values() for piece in run} if self.part else set()

    @cached_property
    def inside(self) -> set[Piece]:
        return {each for piece in self.pieces for each in piece.walk()}

    @property
    def varies(self) -> bool:
        return len(set(self.said) if self.is_flag else set(self.said) - {""}) > 1


def page_holes(template: Part) -> list[Hole]:
    """Those that aligning finds, then those that only names do, then the structured data."""
    roots = template.examples
    holes = _holes_in(template)
    known = {(frozenset(each.pieces), each.attribute) for each in holes if not each.fields}
    # A record's field is no list of its own. But the items of all the groups in a list of groups are.
    records = [each for each in holes if (each.fields or each.is_map) and not _are_groups(each)]
    in_records = {piece for each in records for piece in each.inside}
    for part in named_parts(roots):
        if not (pieces := frozenset(part.examples)) <= in_records:
            own = _own_holes(part, roots, part.repeats)
            holes += [hole for hole in own if (pieces, hole.attribute) not in known and hole.varies]
    return holes + [hole for hole in _stated(roots) if hole.varies]


def _are_groups(records: Hole) -> bool:
    """Whether most of their text is in a list of each one's own."""
    return any(each.is_list and 2 * len("".join(each.texts)) > len("".join(records.texts)) for each in records.fields)


def _holes_in(whole: Part) -> list[Hole]:
    scopes = whole.examples
    holes: list[Hole] = []
    for part in _parts_in(whole):
        if len(part.found) >= _RARE * len(scopes):
            holes += _holes_at(part, scopes)
    return [hole for hole in holes if hole.varies]


def _parts_in(whole: Part) -> Iterator[Part]:
    for child in whole.children:
        yield child
        if not child.repeats:
            yield from _parts_in(child)


def _holes_at(part: Part, scopes: list[Piece]) -> Iterator[Hole]:
    if part.is_constant:
        if part.optional and part.marks and part.examples[0].texts:
            yield Hole(part, [("there",) * (scope in part.found) for scope in scopes], is_flag=True)
    elif not part.repeats:
        yield from _own_holes(part, scopes, False)
    elif part.tag == "tr" and not (part.children or part.text_varies):
        yield Hole(part, _values(part, scopes, ""), is_list=True, is_map=True)
    elif fields := _fields(part):
        [first, *others] = fields
        is_all_text = first.texts == [each.text for each in part.examples if each.texts] and not first.is_list
        if not others and (first.source is part or is_all_text):
            yield Hole(part, _values(part, scopes, first.attribute), first.attribute, first.pattern, is_list=True)
        elif not others and first.is_list and first.part and not first.is_map and part.tag != RUN:
            # Rows of a grid, which hold nothing but the records.
            runs = first.part.found
            found = {scope: [each for row in rows for each in runs.get(row, ())] for scope, rows in part.found.items()}
            first.part.found = {scope: run for scope, run in found.items() if run}
            yield replace(first, values=_values(first.part, scopes, first.attribute))
        else:
            yield Hole(part, _values(part, scopes, ""), is_list=True, fields=fields)


def _fields(records: Part) -> list[Hole]:
    each_alone = {record: [record] for record in records.examples}
    itself = replace(records, found=each_alone, text_varies=records.text_varies or _is_phrase(records))
    own = [replace(hole, source=records) for hole in _own_holes(itself, records.examples, False) if hole.varies]
    return own + _holes_in(records)


def _is_phrase(records: Part) -> bool:
    """Whether a record reads as a line of which only some words are marked up, as `2 <b>cups</b> of flour` does."""
    if records.tag == RUN or any(each.tag in BLOCKS for each in list(records.walk())[1:] if each.text_varies):
        return False
    words = [each for each in records.walk() if each.text_varies]
    return len(words) > 1 and any(each.optional or each.tag == TEXT for each in words)


def _own_holes(part: Part, scopes: list[Piece], is_list: bool) -> Iterator[Hole]:
    if part.text_varies:
        yield Hole(part, _values(part, scopes, ""), is_list=is_list)
    for name in dict.fromkeys(name for piece in part.examples for name in piece.values):
        if re.fullmatch(r"[a-z0-9-]+", name) and not (is_list and any(name not in p.values for p in part.examples)):
            hole = Hole(part, _values(part, scopes, name), name, is_list=is_list)
            if name != "class" or (hole := _with_pattern(hole)).pattern:
                yield hole


def _with_pattern(hole: Hole) -> Hole:
    """Of `star-rating Three` and `star-rating One`, just the last word."""
    opening = re.sub(r"[^\W_]+$", "", os.path.commonprefix(hole.texts))  # noqa: RUF071
    rest = [tuple(text[len(opening) :].partition(" ")[0] for text in texts) for texts in hole.values]
    return replace(hole, values=rest, pattern=literal_pattern(opening) + r"(\S+)" if opening else "")


def _values(part: Part, scopes: list[Piece], attribute: str) -> list[Texts]:
    def read(piece: Piece) -> str:
        if attribute:
            return piece.values.get(attribute, "").strip()
        return " ".join(piece.texts) if piece.tag == RUN else piece.text

    return [tuple(filter(None, map(read, part.found.get(scope, ())[:_MOST_ITEMS]))) for scope in scopes]


def _stated(roots: list[Piece]) -> Iterator[Hole]:
    pages = [statements(root.page) for root in roots]
    for key in list(dict.fromkeys(key for page in pages for key in page))[:_MOST_KEYS]:
        values = [tuple(page.get(key, ())[:_MOST_ITEMS]) for page in pages]
        if (
            str(key).isprintable()
            and not _is_first_of_many(key, pages[0])
            and sum(map(bool, values)) >= _RARE * len(roots)
        ):
            is_list = any(len(set(texts)) > 1 for texts in values)
            if is_list:
                yield Hole(key, values, is_list=True)
            if not is_list or "image" in key_words(key):  # The others are mostly the same picture in other sizes.
                yield Hole(key, [texts[:1] for texts in values])


def _is_first_of_many(key: Key, stated: dict[Key, list[str]]) -> bool:
    """Whether it is about the first step of a recipe, say, and not about the recipe."""
    lists = (key._replace(path=key.path[:number]) for number, step in enumerate(key.path) if step == 0)
    return key.name in _ITEM_TYPES or any(len(set(stated.get(each, ()))) > 2 for each in lists)
