"""Where each node of a page stands, in terms that can be compared from page to page."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Set
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from dql.dom.page import Page
from dql.dom.text import UNREAD, collapse
from dql.dom.tree import TEXT
from dql.learn.features.names import NAMING_ATTRIBUTES

_NAMING_ATTRIBUTES = frozenset([*NAMING_ATTRIBUTES, "class", "id", "rel", "role"])
_VALUE_ATTRIBUTES = ("content", "src", "value", "href")
_UNWORDED = UNREAD | {"title", "noscript"}
_DIGITS = re.compile(r"\d+")
_WORDY = re.compile(r"\w")
_LONGEST_LABEL = 60


@lru_cache(maxsize=8192)
def fingerprint(text: str) -> int:
    """It is the same in every worker, which `hash` is only for numbers."""
    return crc32(text.encode(errors="replace"))


def dice(ours: Set[object], theirs: Set[object]) -> float:
    """The share of two sets that they have in common."""
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def unnumbered(names: str) -> str:
    """Without the numbers that tell one record from the next. Reasons may show it, so it must not look like a name."""
    return _DIGITS.sub("*", names)


@lru_cache(maxsize=8192)
def _named(tag: str, attributes: tuple[tuple[str, str], ...]) -> tuple[tuple[str, ...], str, int]:
    """Its names, then its step and the step's fingerprint. Names that a tool made count, as they tell places apart."""
    names: list[str] = []
    for name, value in attributes:
        if name == "class":
            names += ("." + each for each in value.split())
        elif value:
            names.append("#" + value if name == "id" else f'[{name}="{value}"]')
    step = tag + unnumbered("".join(sorted(names)))
    return tuple(sorted(names)), step, fingerprint(step)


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
        self.wording: dict[int, str] = {}  # The text nodes that hold a word.
        self._path, self._locale, self._outline = {0: 0}, {0: 0}, {0: 0}
        self._rank: dict[int, int] = {}  # Among the siblings with its tag.
        ranks: Counter[tuple[int, str]] = Counter()
        latest_child: dict[int, int] = {}
        sizes, unworded = [0] * len(self.tag), set()
        for number, tag in enumerate(self.tag[1:], 1):
            parent = self.parent[number]
            if tag in _UNWORDED or parent in unworded:
                unworded.add(number)
            if tag == TEXT:
                if not (text := collapse(page.tree.raw_text(self.nodes[number]))):
                    continue
                if number not in unworded:
                    sizes[number] = len(text) - text.count(" ")
                    if _WORDY.search(text):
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
        self._offset = [0, *accumulate(sizes)]

    @classmethod
    def of(cls, page: Page) -> Layout:
        return page.remember("layout", lambda: cls(page))

    def _place(self, number: int, parent: int) -> None:
        tag = self.tag[number]
        # The classes of html and body describe the page, and so differ from one to the next.
        attributes = {} if tag[0] == "#" or tag in ("html", "body") else self.page.tree.attributes(self.nodes[number])
        naming = tuple([pair for pair in attributes.items() if pair[0] in _NAMING_ATTRIBUTES]) if attributes else ()
        self.names[number], self.step[number], step = _named(tag, naming)
        self._path[number] = hash((self._path[parent], step))
        self._outline[number] = hash((self._outline[parent], fingerprint(tag), 1))
        above = fingerprint(self.step[parent]) if self.names[parent] else self._locale[parent]
        self._locale[number] = hash((above, step, 2))

    def path(self, number: int) -> int:
        return self._path[number]

    def outline(self, number: int) -> int:
        return self._outline[number]

    def locale(self, number: int) -> int:
        return self._locale[number]

    def address(self, number: int) -> Address:
        path, outline, worded = self._path[number], self._outline[number], self._worded
        index = bisect_left(worded, number)
        before = self._marked[index - 1][0]
        lead = self._marked[index][1] if index < len(worded) and worded[index] <= self.last[number] else 0
        return Address(
            path,
            self._locale[number],
            fingerprint(self.step[number]),
            hash((path, before, 3)),
            hash((path, lead, 4)),
            hash((path, fingerprint(self.step[self.previous.get(number, 0)]), 5)),
            hash((outline, before, 6)),
            outline,
            hash((outline, self._rank.get(self.parent[number], 0), self._rank[number], 7)),
        )

    @cached_property
    def _marked(self) -> list[tuple[int, int]]:
        """The fingerprints of each wording and of its lead, and lastly of none."""
        return [*((fingerprint(text), fingerprint(self.lead(each))) for each, text in self.wording.items()), (0, 0)]

    def ancestors(self, number: int) -> Iterator[int]:
        while (number := self.parent[number]) > 0:
            yield number

    def holds(self, outer: int, inner: int) -> bool:
        return outer <= inner <= self.last[outer]

    def text(self, number: int) -> str:
        return self.page.text(self.nodes[number])

    def size(self, number: int) -> int:
        """The length of its text, white space aside."""
        return self._offset[self.last[number] + 1] - self._offset[number]

    def size_between(self, first: int, last: int) -> int:
        return self._offset[self.last[last] + 1] - self._offset[first]

    def texts_before(self, number: int) -> int:
        return bisect_left(self._worded, number)

    def texts_in(self, number: int) -> int:
        return self.texts_before(self.last[number] + 1) - self.texts_before(number)

    def value(self, number: int) -> str:
        """Its text, or what an element with none carries instead."""
        if (text := self.text(number)) or self.tag[number][0] == "#":
            return text
        attributes = self.page.tree.attributes(self.nodes[number])
        return next(filter(None, map(attributes.get, _VALUE_ATTRIBUTES)), "")

    def before(self, number: int, distance: int = 1) -> str:
        return self._wording_at(bisect_left(self._worded, number) - distance)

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
    def alike(self) -> Counter[int]:
        """How many nodes with text have each locale."""
        return Counter(self._locale[number] for number in self.numbers if self.size(number))

    @cached_property
    def prose(self) -> frozenset[int]:
        """The paragraphs of its main text: those in the one kind of place where paragraphs hold most."""
        places = {
            each: self._path[self.parent[each]] for each in self.numbers if self.tag[each] == "p" and self.size(each)
        }
        sizes: Counter[int] = Counter()
        for number, place in places.items():
            sizes[place] += self.size(number)
        main = max(sizes, key=sizes.__getitem__, default=0)
        return frozenset(number for number, place in places.items() if place == main)

    @cached_property
    def title(self) -> str:
        return self.text(self.tag.index("title"))[:200] if "title" in self.tag else ""

    @cached_property
    def headline(self) -> int:
        """Of its h1 elements, or else its h2, the first that the title repeats, or else the first."""
        title = self.title.casefold()
        headings = [each for tag in ("h1", "h2") for each in self.numbers if self.tag[each] == tag and self.size(each)]
        titled = (
            each for each in headings[:20] if 3 * self.size(each) > len(title) and self.text(each).casefold() in title
        )
        return next(titled, headings[0] if headings else 0)
