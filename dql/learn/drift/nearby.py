"""Where a value has gone without leaving its record: a later match, a child, or another attribute."""

from __future__ import annotations

from statistics import fmean

from dql.dom.describe import extent, label
from dql.dom.page import Page
from dql.dom.text import collapse, own_text
from dql.dom.tree import RawNode
from dql.learn.drift.layout import Layout
from dql.learn.drift.meaning import Change, resemblance
from dql.learn.drift.profile import Profile
from dql.learn.drift.slots import FILLED, Slot, is_element, niche, slots
from dql.learn.drift.watch import attribute_read, records
from dql.util.text import clipped

_ALIKE = 0.75  # How like the old values a text must be, with nothing else to speak for it,
_FAIRLY = 0.5  # or with its name or place.
_MARGIN = 0.1
_MOST_SLOTS = 6


def displaced(profile: Profile, page: Page) -> Change | None:
    """The code takes a match of a new sort, and one that it passes over is of the sort that it took."""
    probe, niches = profile.probe, profile.habits.niches
    found, pairs = records(probe, page), []
    for slot in slots(probe, page) if probe.pick is not None else ():
        if slot.state == FILLED and found[slot.record].has_several and niche(page, slot.node) not in niches:
            usual = [each for each in found[slot.record].offered if each.value and niche(page, each.node) in niches]
            # Where there were always several, any of them may be first.
            if len(usual) == 1 and usual[0].value != slot.value and not profile.habits.tally.several:
                pairs.append((slot, usual[0]))
    if not pairs:
        return None
    slot, (_, value) = pairs[0]
    intruder = f"{label(page.tree, slot.node)} '{clipped(slot.value, 40)}'"
    reason = f"the code now takes a new match, {intruder}, in place of '{clipped(value, 40)}'"
    return Change(reason, [slot for slot, _ in pairs], [match.node for _, match in pairs])


def crowded(profile: Profile, page: Page) -> list[Slot]:
    """Where the code takes one of several matches that nothing tells apart, though it never had to choose."""
    probe, niches = profile.probe, profile.habits.niches
    if probe.pick is None or not profile.habits.was_single:
        return []

    def is_crowded(slot: Slot) -> bool:
        rivals = (each.node for each in records(probe, page)[slot.record].offered if each.value not in ("", slot.value))
        own = niche(page, slot.node)
        return any(own not in niches or niche(page, each) == own for each in rivals)

    return [slot for slot in slots(probe, page) if slot.state == FILLED and is_crowded(slot)]


def holder(profile: Profile, page: Page, node: RawNode) -> RawNode:
    """The element in `node` whose own text is the value, or else `node`. Of several texts, one must stand out."""
    if not is_element(page, node) or own_text(page.tree, node):
        return node
    first, last = extent(page, node)
    worded = [
        each for each in page.order.nodes[first : last + 1] if is_element(page, each) and own_text(page.tree, each)
    ]
    if not worded or page.text(worded[0]) == page.text(node):
        return worded[0] if worded else node
    fits = {each: resemblance(profile.meaning, page, page.text(each)) for each in (node, *worded)}
    best, second = sorted(fits, key=fits.__getitem__, reverse=True)[:2]
    return best if fits[best] >= max(_ALIKE, fits[second] + _MARGIN) else node


def in_old_place(profile: Profile, page: Page, slot: Slot) -> RawNode | None:
    """The one element of its record that stands where the matches did, with a text like theirs, under another name."""
    layout, scope = Layout.of(page), records(profile.probe, page)[slot.record].scope
    if not is_element(page, scope) or attribute_read(profile.probe):
        return None
    first, last = extent(page, scope)
    inside = (each for each in range(first, last + 1) if each in layout.step and layout.nodes[each] != slot.node)
    found = [each for each in inside if layout.address(each).ranked in profile.likeness.own_addresses]
    if len(found) != 1:
        return None
    fit, own = (resemblance(profile.meaning, page, text) for text in (layout.text(found[0]), slot.value))
    return layout.nodes[found[0]] if fit >= max(_FAIRLY, own + _MARGIN) else None


def moved_attribute(profile: Profile, page: Page, broken: list[Slot]) -> str:
    """The name of a new attribute of these matches that has values like the old, as when pictures load late."""
    if not (old := attribute_read(profile.probe)):
        return ""
    some = [slot for slot in broken if is_element(page, slot.node)][:_MOST_SLOTS]
    given = [(slot.value, page.tree.attributes(slot.node)) for slot in some]
    best = (0.0, "")
    for name in {name for _, each in given for name in each} - profile.meaning.attributes - {old}:
        values = [collapse(each.get(name, "")) for _, each in given]
        if all(value not in ("", was) for value, (was, _) in zip(values, given, strict=True)):
            is_named_so = old in name.replace("_", "-").split("-")
            fit = fmean(resemblance(profile.meaning, page, value) for value in values)
            if fit >= (_FAIRLY if is_named_so else _ALIKE) and (len(values) < 3 or len(set(values)) > 1):
                best = max(best, (fit - len(name) / 1000, name))  # So data-src comes before data-src-large.
    return best[1]


def now_in(attribute: str) -> str:
    return f"such values are now in the attribute {clipped(attribute, 40)}"
