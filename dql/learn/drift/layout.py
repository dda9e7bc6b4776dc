"""Where each node of a page stands, in terms that can be compared from page to page."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Set
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

from dql.dom.page import Page
from dql.dom.text import UNREAD, collapse
from dql.dom.tree import COMMENT, TEXT

_NAMING_ATTRIBUTE = re.compile(r"itemprop|property|name|rel|role|data-(test|qa|cy|component).*")
_VALUE_ATTRIBUTES = ("content", "src", "value", "href")
_METADATA = ("title", "meta", "link", "base", "noscript")
_DIGITS = re.compile(r"\d+")
_WORDY = re.compile(r"\w")
_LONGEST_LABEL = 60


def fingerprint(text: str, start: int = 0) -> int:
    """Unlike `hash`, it is the same in every worker."""
    return crc32(text.encode(errors="replace"), start)


def dice(ours: Set[object], theirs: Set[object]) -> float:
    """The share of two sets that they have in common."""
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


class Address(NamedTuple):
    """Fingerprints of a node's place."""

    path: int  # The tags and names from the root down.
    locale: int  # The same, from the nearest named ancestor.
    step: int  # Its own tag and names.
    labelled: int  # The path, and the text before it.
    led: int  # The path, and the text that it opens with.
    follows: int  # The path, and the element before it.
    introduced: int  # The outline, and the text before it.
    outline: int  # The tags alone from the root down, which stay when every class is renamed.
    ranked: int  # The outline, and where it and its parent stand among their siblings.


class Layout:
    """Nodes go by their numbers in `page.order`. Blank text is left out."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.nodes, self.parent, self.last = page.order.nodes, page.order.parent, page.order.last
        self.tag = [page.tree.tag(node) for node in self.nodes]
        self.names: dict[int, tuple[str, ...]] = {0: ()}
        self.step = {0: ""}
        self.previous: dict[int, int] = {}  # Sibling elements.
        self.next: dict[int, int] = {}
        self.unseen: set[int] = set()  # What a reader is not shown.
        self.wording: dict[int, str] = {}  # The text nodes that hold a word.
        self._path, self._locale, self._outline = {0: 0}, {0: 0}, {0: 0}
        self._rank: dict[int, int] = {}  # Among the siblings with its tag.
        ranks: Counter[tuple[int, str]] = Counter()
        latest_child: dict[int, int] = {}
        for number, tag in enumerate(self.tag[1:], 1):
            parent = self.parent[number]
            # lxml leaves in the head what follows it on a page with no <body> tag.
            is_hidden = tag in _METADATA if self.tag[parent] == "head" else parent in self.unseen
            if tag in UNREAD or tag in ("head", COMMENT) or is_hidden:
                self.unseen.add(number)
            if tag == TEXT:
                if not (text := collapse(page.tree.raw_text(self.nodes[number]))):
                    continue
                if number not in self.unseen and _WORDY.search(text):
                    self.wording[number] = text[:_LONGEST_LABEL]
            elif tag[0] != "#":
                if sibling := latest_child.get(parent):
                    self.previous[number], self.next[sibling] = sibling, number
                latest_child[parent] = number
            ranks[parent, tag] += 1
            self._rank[number] = ranks[parent, tag]
            self._place(number, parent)
        self.numbers = list(self.step)[1:]
        self._worded = list(self.wording)

    @classmethod
    def of(cls, page: Page) -> Layout:
        return page.remember("layout", lambda: cls(page))

    def _place(self, number: int, parent: int) -> None:
        tag = self.tag[number]
        # The classes of html and body describe the page, and so differ from one to the next.
        self.names[number] = () if tag[0] == "#" or tag in ("html", "body") else self._names_of(number)
        self.step[number] = step = tag + _DIGITS.sub("0", "".join(self.names[number]))
        self._path[number] = fingerprint(">" + step, self._path[parent])
        self._outline[number] = fingerprint("/" + tag, self._outline[parent])
        above = fingerprint(self.step[parent]) if self.names[parent] else self._locale[parent]
        self._locale[number] = fingerprint(" " + step, above)

    def _names_of(self, number: int) -> tuple[str, ...]:
        names: list[str] = []
        for name, value in self.page.tree.attributes(self.nodes[number]).items():
            if name == "class":
                names += ("." + each for each in value.split())
            elif name == "id" and value:
                names.append("#" + value)
            elif _NAMING_ATTRIBUTE.fullmatch(name):
                names.append(f'[{name}="{value}"]')
        return tuple(sorted(names))

    def path(self, number: int) -> int:
        return self._path[number]

    def outline(self, number: int) -> int:
        return self._outline[number]

    def locale(self, number: int) -> int:
        return self._locale[number]

    def address(self, number: int) -> Address:
        path, outline, before = self._path[number], self._outline[number], self.before(number)
        return Address(
            path,
            self._locale[number],
            fingerprint(self.step[number]),
            fingerprint("<" + before, path),
            fingerprint("^" + self.lead(number), path),
            fingerprint("+" + self.step[self.previous.get(number, 0)], path),
            fingerprint("<" + before, outline),
            outline,
            fingerprint(f"{self._rank.get(self.parent[number])} {self._rank[number]}", outline),
        )

    def ancestors(self, number: int) -> Iterator[int]:
        while (number := self.parent[number]) > 0:
            yield number

    def holds(self, outer: int, inner: int) -> bool:
        return outer <= inner <= self.last[outer]

    def text(self, number: int) -> str:
        return self.page.text(self.nodes[number])

    def value(self, number: int) -> str:
        """Its text, or what an element with none carries instead."""
        if (text := self.text(number)) or self.tag[number][0] == "#":
            return text
        attributes = self.page.tree.attributes(self.nodes[number])
        return next(filter(None, map(attributes.get, _VALUE_ATTRIBUTES)), "")

    def before(self, number: int) -> str:
        return self._wording_at(bisect_left(self._worded, number) - 1)

    def after(self, number: int) -> str:
        return self._wording_at(bisect_right(self._worded, self.last[number]))

    def first_word(self, number: int) -> int:
        """The first text node inside that holds a word, or else the node itself."""
        index = bisect_left(self._worded, number)
        return self._worded[index] if index < len(self._worded) and self.holds(number, self._worded[index]) else number

    def lead(self, number: int) -> str:
        """The text that it opens with, up to any colon: a label may be inside."""
        return self.wording.get(self.first_word(number), "").partition(": ")[0].removesuffix(":")

    def _wording_at(self, index: int) -> str:
        return self.wording[self._worded[index]] if 0 <= index < len(self._worded) else ""

    @cached_property
    def marks(self) -> frozenset[int]:
        """What the page has, wherever that is: its elements' locales, and its wording."""
        return self.locales | frozenset(map(fingerprint, self.wording.values()))

    @cached_property
    def locales(self) -> frozenset[int]:
        return frozenset(self._locale[number] for number in self.numbers if self.tag[number][0] != "#")

    @cached_property
    def summaries(self) -> dict[str, str]:
        """What the page says of itself, in its title and metadata."""
        found: dict[str, str] = {}
        for number, tag in enumerate(self.tag):
            if tag in ("title", "meta") and (value := self.value(number)):
                found.setdefault("".join(self.names[number]).join(("<" + tag, ">")), value.casefold())
        return found
