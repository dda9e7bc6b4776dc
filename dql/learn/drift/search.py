"""Looks on a new page for the element that the old pages had."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import chain
from math import sqrt
from typing import NamedTuple

from dql.learn.drift.layout import Layout, dice
from dql.learn.drift.places import Places
from dql.learn.drift.profile import Likeness
from dql.learn.drift.study import LONGEST_VALUE
from dql.learn.drift.traits import KINDS, Trait, traits
from dql.util.text import clipped

_SAME_TEXT = 3.5  # Evidence, on the scale of the traits' weights.
_ONE_EDIT = 3.0
_ONLY_NEWCOMER = 1.0  # Up to three times this, on a site where new elements are rare.
_DOUBT = 1.5  # What each sign of being something else takes away.
_ALIKE = 0.6
_LENGTH_SLACK = 4
_DIGIT = re.compile(r"\d")


class Suspect(NamedTuple):
    number: int
    evidence: float
    grounds: list[str]  # What it shares with the old matches, the most telling first.
    is_in_place: bool  # It stands where they did, but for one edit.
    has_own_name: bool  # Its tag and names are those that only they had.
    has_old_tag: bool


class Search:
    """An element that the old pages had beside the match is something else, however alike. The rest are weighed."""

    def __init__(self, likeness: Likeness, places: Places, layout: Layout) -> None:
        self._likeness = likeness
        self._places = places
        self._layout = layout
        self._tags = self._places.tags
        values = [example.value for example in likeness.examples]
        self._has_digits = bool(values) and all(len(_DIGIT.findall(value)) > len(value) / 5 for value in values)
        title = _pairs(layout.summaries.get("<title>", ""))
        # On another page than its own, an old value may well turn up as something else.
        self._examples = [
            (_pairs(value), value, 1.0 if dice(title, _pairs(old_title)) >= _ALIKE else 0.5)
            for value, old_title in likeness.examples
        ]
        self._totals: defaultdict[str, float] = defaultdict(float)
        for (kind, _), share in likeness.traits.items():
            self._totals[kind] += share * share

    def suspects(self) -> list[Suspect]:
        """The likeliest first."""
        layout = self._layout
        numbers = [each for each in layout.numbers if self._could_hold_value(each) and self._places.is_new(each)]
        if not numbers:
            return []
        on_page, _ = layout.page.remember("traits", self._all_traits)
        among_new = self._count({number: on_page[number] & self._likeness.traits.keys() for number in numbers})
        return sorted((self._weigh(number, among_new) for number in numbers), key=lambda each: -each.evidence)

    def _could_hold_value(self, number: int) -> bool:
        layout, tag = self._layout, self._layout.tag[number]
        if tag not in self._tags and (tag[0] == "#" or tag in ("html", "body")):
            return False
        if self._likeness.is_seen and number in layout.unseen:
            return False
        shortest, longest = self._likeness.lengths
        if not longest:
            return tag in self._tags
        text = layout.text(number)
        return not shortest or (bool(text) and (not self._has_digits or bool(_DIGIT.search(text))))

    def _weigh(self, number: int, among_new: Counter[Trait]) -> Suspect:
        on_page, counts = self._layout.page.remember("traits", self._all_traits)
        shared: defaultdict[str, list[tuple[float, float, str]]] = defaultdict(list)
        for trait in on_page[number] & self._likeness.traits.keys():
            share = self._likeness.traits[trait]
            # A trait says less the more nodes have it, on the page and among the suspects.
            rarity = min(1, self._likeness.usual_count / sqrt(counts[trait] * among_new[trait])) ** 0.5
            shared[trait[0]].append((share * rarity, share * share, trait[1]))
        if "name" in shared:  # Its words are no further evidence.
            shared.pop("name word", None)
            shared.pop("nearby word", None)
        edit = self._places.kept(number)
        grounds = [self._text_evidence(number), (_ONE_EDIT if edit else 0, edit)]
        if (tag := self._layout.tag[number]) in self._tags and among_new["tag", tag] == 1:
            grounds.append((_ONLY_NEWCOMER * (1 + 2 * self._likeness.steadiness), f"its tag, as the only new {tag}"))
        for kind, found in shared.items():
            strength, _, value = max(found)
            coverage = sum(each[1] for each in found) / self._totals[kind]
            grounds.append((KINDS[kind].weight * strength * (1 + coverage) / 2, KINDS[kind].words.format(value)))
        grounds.sort(reverse=True)
        evidence = sum(weight for weight, _ in grounds) - _DOUBT * self._doubts(number)
        said = [words for weight, words in grounds if weight]
        has_own_name = self._layout.address(number).step in self._likeness.own_addresses
        return Suspect(number, evidence, said, bool(edit), has_own_name, tag in self._tags)

    def _all_traits(self) -> tuple[dict[int, set[Trait]], Counter[Trait]]:
        layout = self._layout
        on_page = {number: traits(layout, number) for number in layout.numbers}
        return on_page, self._count(on_page)

    def _count(self, by_node: dict[int, set[Trait]]) -> Counter[Trait]:
        """Nodes that wrap one another share their neighbours and their text, and count as one."""
        places: defaultdict[int, set[Trait]] = defaultdict(set)
        for number, found in by_node.items():
            places[self._layout.first_word(number)] |= found
        return Counter(chain.from_iterable(places.values()))

    def _text_evidence(self, number: int) -> tuple[float, str]:
        value = self._layout.value(number)[:LONGEST_VALUE]
        pairs = _pairs(value)
        best = (0.0, "")
        for old_pairs, old_value, trust in self._examples:
            if len(old_pairs) <= 3 * len(pairs) <= 9 * len(old_pairs) and (alike := dice(pairs, old_pairs)) >= _ALIKE:
                weight = _SAME_TEXT * trust * alike**2 * min(1, len(value) / 8)
                words = "the text" if value == old_value else "text close to"
                best = max(best, (weight, f"{words} '{clipped(old_value, 40)}'"))
        return best

    def _doubts(self, number: int) -> int:
        layout = self._layout
        shortest, longest = self._likeness.lengths
        length = len(layout.text(number))
        is_named_as_another = self._places.is_named_as_another(number)
        return is_named_as_another + (not shortest / _LENGTH_SLACK <= length <= (longest + 3) * _LENGTH_SLACK)


def _pairs(text: str) -> set[str]:
    """Neighbouring letters, which compare texts in any script, whatever their spacing and punctuation."""
    letters = re.sub(r"\W+", "", text.casefold())
    return {letters[start : start + 2] for start in range(max(1, len(letters) - 1))}
