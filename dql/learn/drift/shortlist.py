"""The nodes and lists on a new page that are worth a close look: those that share rare cues with the old matches."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from heapq import nlargest
from itertools import chain, islice, pairwise
from math import log, sqrt

from dql.dom.text import UNREAD
from dql.learn.drift.layout import Layout
from dql.learn.drift.likeness import Likeness
from dql.learn.drift.portrait import LONGEST_VALUE, Cue, name_words, said_on
from dql.learn.features.texts import folded
from dql.learn.features.topics import topics_of

Option = tuple[int, ...]  # The numbers of a node, or of a list's items.

_MOST = 36  # Of the sort that the matches were: single nodes, or lists.
_MOST_OTHERS = 10
_NUMERIC = 0.2  # The share of digits in the old values.
_DIGIT = re.compile(r"\d")
_HEIGHT = 5  # How far above its items a list's container may be.
_UNLIKELY = UNREAD | {"html", "head", "body", "title", "noscript"}


def shortlist(likeness: Likeness, old: frozenset[int], layout: Layout, top: int) -> list[Option]:
    """Of what is in the node `top`. `old` holds the addresses of everything on the old pages."""
    shared = _shared_cues(likeness, old, layout, _eligible(likeness, layout, top))
    counts = Counter(chain.from_iterable(shared.values()))
    length, count = likeness.measures["length"], likeness.measures["count"]
    stated_counts = {len(each.items) for each in said_on(layout).values()}

    def promise(option: Option) -> float:
        some = option[:: -(-len(option) // 3)]
        rarity = sum(sqrt(min(1, len(option) / counts[cue])) for number in some for cue in shared[number]) / len(some)
        size = sum(map(layout.size, some)) / len(some)
        is_whole = len(option) in stated_counts and all(("stated", "") in shared[number] for number in some)
        return rarity + is_whole - (abs(log(size + 3) - length) + abs(log(len(option)) - count) / 2) / 3

    singles, lists = (_MOST_OTHERS, _MOST) if likeness.is_plural else (_MOST, _MOST_OTHERS)
    options: list[Option] = nlargest(singles, ((number,) for number in shared), key=promise)
    # One paragraph may have been all of a short text, but one name or price is no list.
    if likeness.is_plural or length > log(100):
        options += nlargest(lists, lists_among(layout, list(shared), old), key=promise)
    return options


def could_be_value(likeness: Likeness, layout: Layout, number: int) -> bool:
    """Words such as `Sold out` only stand in for a number."""
    if not likeness.has_text or likeness.ranges["digits"][0] <= _NUMERIC:
        return True
    return layout.size(number) < LONGEST_VALUE and bool(_DIGIT.search(layout.text(number)))


def _eligible(likeness: Likeness, layout: Layout, top: int) -> list[int]:
    tags = likeness.tags
    numbers = [each for each in range(max(top, 1), layout.last[top] + 1) if each in layout.step]
    if not likeness.has_text:
        return [each for each in numbers if layout.tag[each] in tags]
    numbers = [each for each in numbers if could_be_value(likeness, layout, each)]
    return [
        each
        for each in numbers
        if ((tag := layout.tag[each]) in tags and (layout.size(each) or tag in _UNLIKELY))
        or (tag[0] != "#" and tag not in _UNLIKELY and layout.size(each))
    ]


def _shared_cues(likeness: Likeness, old: frozenset[int], layout: Layout, numbers: list[int]) -> dict[int, set[Cue]]:
    """Only those that cost little to find for every node."""
    theirs, said, tags = likeness.cues, said_on(layout), likeness.tags
    keys = [each for key, each in said.items() if key in likeness.stated or key in likeness.echoed]
    keys += [each for each in said.values() if any(("topic", topic) in theirs for topic in each.topics)]
    wanted = {item[:40] for each in keys for item in each.items} | {
        folded(each.value)[:40] for each in likeness.examples
    }
    headline = layout.texts_before(layout.headline)
    is_by_headline = likeness.measures["by the headline"] > 0

    @cache
    def named(names: tuple[str, ...], is_own: bool) -> list[Cue]:
        words = name_words(names)
        found = [("nearby word", word) for word in words] + [("topic", topic) for topic in topics_of(words)]
        if is_own:
            found += [("name", name) for name in names] + [("own topic", topic) for topic in topics_of(words)]
        return [cue for cue in found if cue in theirs]

    def shared(number: int) -> set[Cue]:
        tag, parent = layout.tag[number], layout.parent[number]
        found = {("tag", tag), ("text before", layout.before(number)), ("slot", f"{layout.path(parent)} {tag}")}
        found = {cue for cue in found if cue in theirs}
        found.update(named(layout.names[number], True), named(layout.names[parent], False))
        found.update(named(layout.names[max(layout.parent[parent], 0)], False))
        if layout.size(number) < 10 * LONGEST_VALUE and folded(layout.text(number)[:80])[:40] in wanted:
            found |= {("stated", ""), ("stated", tag)}
        if layout.path(number) not in old:
            found.add(("new", tag * (tag in tags)))
        if layout.locale(number) not in old and tag in tags:
            found.add(("new locale", ""))
        if number in layout.prose and likeness.measures["in the prose"]:
            found.add(("prose", ""))
        if layout.outline(number) in likeness.addresses:
            found.add(("route", ""))
        if is_by_headline and -3 <= layout.texts_before(number) - headline < 12:
            found.add(("by the headline", ""))
        return found

    return {number: shared(number) for number in numbers}


def lists_among(layout: Layout, numbers: list[int], old: frozenset[int] = frozenset()) -> Iterator[Option]:
    """Nodes with one tag, and perhaps one class: in one container, on the whole page, or in places that are new."""
    groups: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
    for number in numbers:
        tag, outline = layout.tag[number], layout.outline(number)
        classes = [name for name in layout.names[number] if name[0] == "."][:3]
        groups["locale", layout.locale(number)].append(number)
        groups["parent", layout.step[layout.parent[number]], tag].append(number)
        groups["path", layout.path(layout.parent[number]), tag].append(number)
        if layout.path(number) not in old:
            groups["new", layout.step[number]].append(number)
            groups["new", layout.step[layout.parent[number]], tag].append(number)
        for name in classes:
            groups[tag, name].append(number)
        for above in islice(layout.ancestors(number), _HEIGHT):
            groups[above, outline].append(number)
            groups[above, outline, *classes[:1], ""].append(number)
            if tag in ("li", "p"):
                groups[above, tag].append(number)
    for option in dict.fromkeys(tuple(group) for group in groups.values() if len(group) > 1):
        if not any(layout.holds(one, other) for one, other in pairwise(option)):
            yield option
