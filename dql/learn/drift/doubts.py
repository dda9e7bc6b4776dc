"""Faults that no one page shows: a value may repeat, or a match have a rival, but not in most records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from dql.dom.page import Page
from dql.learn.drift.findings import UNSEARCHED, PageFinding
from dql.learn.drift.habits import is_many
from dql.learn.drift.mending import Cure, attribute_cure
from dql.learn.drift.nearby import crowded, moved_attribute, now_in
from dql.learn.drift.profile import Past, Profile
from dql.learn.drift.slots import FILLED, in_state, line_of
from dql.util.text import clipped

_LONGEST = 200  # A longer value is content, and no placeholder.
_NEARLY_ALL = 0.9


class Doubt(NamedTuple):
    value: str
    records: int
    line: int | None
    is_crowded: bool = False  # The value has a rival. Otherwise most of the page's records give it.
    attribute: str = ""  # Where the values now are.
    cure: Cure | None = None


def doubts(past: Past, profile: Profile, page: Page) -> tuple[Doubt, ...]:
    if profile.is_marker or not (filled := in_state(profile.probe, page, FILLED)):
        return ()
    found = []
    if crowd := crowded(profile, page):
        found.append(Doubt(clipped(crowd[0].value, 40), len(crowd), line_of(page, crowd[0].node), is_crowded=True))
    [(value, count)] = Counter(slot.value for slot in filled).most_common(1)
    if 2 * count > len(filled) and len(value) <= _LONGEST and profile.habits.was_varied:
        same = [slot for slot in filled if slot.value == value]
        attribute = moved_attribute(profile, page, same)
        mending = attribute_cure(past, profile, page, same, attribute) if attribute else None
        found.append(Doubt(value, count, line_of(page, same[0].node), False, attribute, mending))
    return tuple(found)


def confirmed(
    profile: Profile, pages: Mapping[str, tuple[Doubt, ...]], total: int
) -> dict[str, tuple[PageFinding, Cure | None]]:
    """`total` counts the values that the pages give."""
    counts: Counter[str | None] = Counter()
    for doubt in (each for some in pages.values() for each in some):
        counts[None if doubt.is_crowded else doubt.value] += doubt.records

    def reason(doubt: Doubt) -> str:
        if doubt.is_crowded:
            is_sure = is_many(counts[None]) and counts[None] >= _NEARLY_ALL * total
            return f"it had one match and now has several, of which the code takes '{doubt.value}'" * is_sure
        count = counts[doubt.value]
        if not (profile.habits.is_collapsed(doubt.value, count, total) or (doubt.attribute and is_many(count))):
            return ""
        was = clipped(profile.meaning.examples[0].text, 40)
        said = f"{count:,} of its {total:,} values are now '{clipped(doubt.value, 40)}', but they varied, as in '{was}'"
        return f"{said}; {now_in(doubt.attribute)}" if doubt.attribute else said

    found = {}
    for name, some in pages.items():
        for doubt in reversed(some):
            if said := reason(doubt):
                confidence = UNSEARCHED if doubt.attribute else None
                finding = PageFinding(name, "changed", None, said, doubt.records, doubt.line, confidence=confidence)
                found[name] = finding, doubt.cure
    return found
