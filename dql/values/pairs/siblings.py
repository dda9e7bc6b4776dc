"""The labels among an element's children: <dt>, <b>UPC:</b>, <span class=label> and the like."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from dql.dom.page import Page
from dql.dom.text import BLOCKS, collapse, is_read
from dql.dom.tree import TEXT, RawNode
from dql.values.cells import without_hidden
from dql.values.pairs.marks import (
    COLONS,
    CONTROLS,
    PICTURES,
    Mark,
    first_with_text,
    holds,
    is_unit,
    is_value,
    is_wordy,
    mark_of,
    name_of,
    opens_with_label,
)
from dql.values.pairs.pair import Pair, Words, listed

_PLAIN_LABEL = re.compile(r"\s*((?:[^\s:：.,!?\"“]+\s+){0,3}[^\s:：,!?\"“]+\s*(?::(?!\S)|：))")
_LONGEST_PLAIN = 80  # After a label that little marks, more than this is prose.
_BARS = "|·• \t\r\n\xa0"
_SEPARATORS = _BARS + ",;/–—-("
_STACKED = "is one of several labels that come before several values; pick its value with a selector"


@dataclass(slots=True)
class _Part:
    """A child, or a part of a text node."""

    node: RawNode
    piece: RawNode | Words
    tag: str
    text: str
    mark: Mark = Mark.NONE
    is_value: bool = False  # Its markup says so.


def pairs_among(page: Page, parent: RawNode, in_plain_text: bool) -> list[Pair]:
    """`in_plain_text` takes `UPC: 123` for a pair, where it opens a line."""
    parts = list(_parts(page, parent, in_plain_text))
    said = [each for each in parts if each.text]
    _settle_marks(page, parts, said)
    if not any(each.mark for each in said):
        return []
    if len(said) == 1 and all(each.tag == TEXT for each in parts):  # Its value would be beside the parent.
        return []
    if not said[0].mark and said[-1].mark in (Mark.CLASS, Mark.TAG) and said[-1].text[-1] not in COLONS:
        # Each label may follow its value: 3 Beds 2 Baths.
        if len(said) % 2 == 0 and all(each.mark for each in said[1::2]) and all(each.is_value for each in said[::2]):
            return [_pair(page, label, [value.piece]) for value, label in pairwise(said) if label.mark]
        if not any(each.is_value for each in said[1:]) or said[0].is_value:
            return []
    return list(_Siblings(page, parts, said).pairs())


def _parts(page: Page, parent: RawNode, in_plain_text: bool) -> Iterator[_Part]:
    tree, opens_line = page.tree, True
    for child in tree.children(parent):
        tag = tree.tag(child)
        if tag == TEXT:
            raw = tree.raw_text(child)
            found = in_plain_text and opens_line and _PLAIN_LABEL.match(raw)
            if found and is_wordy(label := collapse(found[1])) and len(raw[found.end() :].strip()) <= _LONGEST_PLAIN:
                yield _Part(child, Words(found[1]), TEXT, label, Mark.COLON)
                yield _Part(child, Words(raw[found.end() :]), TEXT, collapse(raw[found.end() :]))
            else:
                yield _Part(child, child, TEXT, collapse(raw))
            opens_line = opens_line and not raw.strip()
        elif tag[0] != "#" and is_read(tree, child):
            text = page.text(child)
            yield _Part(child, child, tag, text, mark_of(page, child), is_value(tree, child))
            opens_line = tag in BLOCKS or (opens_line and not text)


def _settle_marks(page: Page, parts: list[_Part], said: list[_Part]) -> None:
    """What is round a part can make a label of it, or show that it is none."""
    following = {id(each): after for each, after in pairwise(said)}
    opener = previous = None  # The line's first part with text, and the last part with text.
    for part in parts:
        if part.tag in BLOCKS:
            opener = None
            previous = None if part.tag in ("br", "hr") else previous
        if not part.text:
            continue
        after = following.get(id(part))
        is_due = previous is not None and previous.mark > Mark.BOLD  # A value comes next.
        if after and part.tag != TEXT and not part.is_value and is_wordy(part.text):
            is_in_place = opener is None or (opener.mark and opener.tag == part.tag) or part.mark > Mark.BOLD
            if after.text[0] in COLONS and (after.tag == TEXT or len(after.text) == 1):
                if is_in_place:
                    part.mark, after.text = max(part.mark, Mark.COLON), after.text[1:].lstrip()
                    rest = page.tree.raw_text(after.node).lstrip()[1:] if after.tag == TEXT else ""
                    after.piece, after.tag = Words(rest), TEXT
            elif after.is_value and after.tag != "dd" and not is_due and not opens_with_label(page, after.node):
                is_heading = not part.mark and (last := following.get(id(after))) and last.mark == Mark.CLASS
                if not (is_heading and said[-1].mark) and not opens_with_label(page, part.node):
                    part.mark = max(part.mark, Mark.CLASS)
        if part.mark == Mark.CLASS and previous and previous.mark == Mark.COLON and previous.tag != TEXT:
            # Some sites call the value a label. A real one would look like the last, or have something after it.
            classes = {page.tree.attribute(each.node, "class") for each in (previous, part)}
            part.mark = Mark.NONE if len(classes) > 1 and (not after or after.mark == Mark.COLON) else part.mark
        if part.mark == Mark.BOLD and (is_due or (opener and opener.mark != Mark.BOLD)):
            part.mark = Mark.NONE
        opener, previous = None if part.tag in BLOCKS else opener or part, part
    said[:] = [each for each in said if each.text]


class _Siblings:
    def __init__(self, page: Page, parts: list[_Part], said: list[_Part]) -> None:
        self._page, self._parts = page, parts
        labels = [place for place, each in enumerate(parts) if each.mark]
        self._stretches = list(pairwise([*labels, len(parts)]))
        self._lines = {start: self._line(parts[start + 1 : end]) for start, end in self._stretches}
        # Only then is what stands below a label its value, and not the next thing after an empty one.
        self._values_go_below = not any(each.text for line in self._lines.values() for each in line)
        self._alternates = len(said) % 2 == 0 and all(bool(each.mark) != n % 2 for n, each in enumerate(said))
        self._values_go_below &= not any(
            each.tag in BLOCKS and not each.mark and opens_with_label(page, each.node) for each in said
        )

    def pairs(self) -> Iterator[Pair]:
        is_stacked = False  # The label before had nothing after it.
        for start, end in self._stretches:
            label, rest = self._parts[start], self._parts[start + 1 : end]
            if self._is_of_form(label, rest):
                continue
            pieces = self._definitions(rest) if label.mark == Mark.TAG else self._value(start, rest)
            many = sum(bool(each.text) and (each.is_value or each.tag in BLOCKS) for each in rest) > 1
            if pieces or label.mark > Mark.CLASS or any(each.is_value for each in rest):
                yield _pair(self._page, label, pieces)._replace(doubt=_STACKED * (is_stacked and many))
            is_stacked = not any(each.tag != TEXT or each.text for each in rest)

    def _is_of_form(self, label: _Part, rest: list[_Part]) -> bool:
        """A form's label is for what the reader will enter, so the text beside it is no value."""
        tree = self._page.tree
        if label.tag == "label" and (target := tree.attribute(label.node, "for")):
            controls = self._page.remember(
                CONTROLS,
                lambda: {tree.attribute(each, "id") for each in tree.having("id") if tree.tag(each) in CONTROLS},
            )
            if target in controls:
                return True
        first = next((n for n, each in enumerate(rest) if each.text), len(rest))
        return any(each.tag != TEXT and holds(tree, each.node, CONTROLS) for each in [label, *rest[: first + 1]])

    def _line(self, rest: list[_Part]) -> list[_Part]:
        for place, each in enumerate(rest):
            if each.tag in BLOCKS or (each.tag != TEXT and opens_with_label(self._page, each.node)):
                return rest[:place]
        return rest

    def _definitions(self, rest: list[_Part]) -> list[RawNode | Words]:
        page, found = self._page, []
        for each in rest:
            inner = first_with_text(page, each.node) if each.tag == "div" else None
            if each.tag == "dd":
                found.append(each.node)
            elif inner is not None and page.tree.tag(inner) == "dd":
                found += [child for child in page.tree.children(each.node) if page.tree.tag(child) == "dd"]
            elif each.text:
                break
        return listed(page, found)

    def _value(self, start: int, rest: list[_Part]) -> list[RawNode | Words]:
        label, line = self._parts[start], self._lines[start]
        if named := [each for each in line if each.is_value]:
            if sum(bool(each.text) for each in line) == sum(bool(each.text) for each in named):
                return listed(self._page, [each.node for each in named])
            if not named[0].text:
                return []
        if text := " ".join(each.text for each in line).strip():
            if label.mark == Mark.BOLD and (
                len(text) > _LONGEST_PLAIN or not re.match(r"[-–—]? ?[^\s.,;!?'’]", text) or text[0].islower()
            ):
                return []  # A sentence that opens in bold.
            ending = self._parts[start + 1 + len(line) : start + 2 + len(line)]
            return _trimmed(self._page, line, is_cut=any(each.tag not in BLOCKS for each in ending))
        if pictures := [
            each.piece for each in line if each.tag != TEXT and holds(self._page.tree, each.node, PICTURES)
        ]:
            return pictures
        below = rest[len(line) :]
        if not below:
            return []
        return self._lines_below(label, below[1:]) if below[0].tag == "br" else self._block(label, below)

    def _lines_below(self, label: _Part, rest: list[_Part]) -> list[RawNode | Words]:
        """Up to a blank line."""
        taken: list[_Part] = []
        while self._values_go_below and (line := self._line(rest)) and any(each.text for each in line):
            taken += line
            rest = rest[len(line) :]
            if not rest or rest[0].tag != "br":
                break
            taken.append(rest.pop(0))
        is_prose = label.mark == Mark.BOLD and sum(len(each.text) for each in taken) > _LONGEST_PLAIN
        return [] if is_prose else _trimmed(self._page, taken, is_cut=False)

    def _block(self, label: _Part, rest: list[_Part]) -> list[RawNode | Words]:
        page, block = self._page, rest[0]
        end = next((n for n, each in enumerate(rest) if each.text and not each.is_value), len(rest))
        if values := listed(page, [each.node for each in rest[:end] if each.is_value]):
            units = [each.node for each in rest[end : end + 1] if each.tag != TEXT and is_unit(page.tree, each.node)]
            return [*values, Words(" "), *units] if units else values
        if block.tag not in BLOCKS or re.fullmatch("h[1-6r]|form", block.tag) or opens_with_label(page, block.node):
            return []
        if label.mark == Mark.BOLD:
            is_plain = self._alternates and len(block.text) <= _LONGEST_PLAIN
        else:
            is_named = label.tag != block.tag or page.tree.attribute(label.node, "class") != page.tree.attribute(
                block.node, "class"
            )
            is_plain = self._alternates or block.tag in ("ul", "ol") or (is_named and self._values_go_below)
            is_plain |= bool(re.fullmatch("h[1-6]", label.tag))
        has_own_label = _PLAIN_LABEL.match(block.text) and label.tag == block.tag
        is_plain &= not has_own_label and not (block.tag == "li" and not page.tree.attribute(label.node, "class"))
        return listed(page, [block.node]) if is_plain else []


def _trimmed(page: Page, parts: list[_Part], is_cut: bool) -> list[RawNode | Words]:
    """`is_cut` where another label follows on the line, so that what parts the two is dropped."""
    start = next((n for n, each in enumerate(parts) if each.text), 0)
    cut = _SEPARATORS if is_cut else _BARS
    end = max((n + 1 for n, each in enumerate(parts) if each.text.strip(cut)), default=0)
    parts = parts[start:end]
    pieces = [each.piece for each in parts]
    if parts and parts[-1].tag == TEXT:
        last = pieces[-1]
        pieces[-1] = Words((last.text if isinstance(last, Words) else page.tree.raw_text(last)).rstrip(cut))
    return pieces


def _pair(page: Page, label: _Part, pieces: list[RawNode | Words]) -> Pair:
    shown = "" if label.tag == TEXT else without_hidden(page, label.node).text(label.node)
    return Pair(name_of(shown) or name_of(label.text), label.node, pieces)
