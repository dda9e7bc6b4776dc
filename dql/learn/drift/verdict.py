"""What has become of an element that a new page, or one of its records, no longer has."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from dql.checks.engines.matches import nodes_of
from dql.checks.engines.probes import Probe
from dql.dom.describe import label
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.css import PseudoClass
from dql.learn.drift.absence import absence
from dql.learn.drift.layout import Layout, fingerprint
from dql.learn.drift.places import Places
from dql.learn.drift.profile import Past, Profile
from dql.learn.drift.repair import repair
from dql.learn.drift.search import Search, Suspect
from dql.learn.drift.slots import MISSING, Slot
from dql.learn.drift.traits import traits
from dql.util.text import clipped

_ENOUGH = 3.5  # The evidence that a repair needs.
_ENOUGH_IF_OPTIONAL = 5.0  # More, where the page looks like those that never had the element.
_CLOSE = 0.8  # The share of the best one's evidence that makes another a rival.
_KINDRED = 0.6  # The share of the best one's evidence that the rest of a list must have.
_FRAME_ONLY = 3  # A page with this many times fewer texts of its own than any old one holds nothing to find.


class Verdict(NamedTuple):
    verdict: str
    repair: str | None  # For this page alone, from the document.
    reason: str
    heirs: tuple[RawNode, ...] = ()


def decide(past: Past, profile: Profile, layout: Layout) -> Verdict:
    is_familiar, reason = absence(profile, layout)
    if not is_familiar and (unread := _unread(profile.probe, layout.page)):
        reason = f"{reason}; {unread}"
    if not is_familiar and is_frame_only(past, layout):
        return Verdict(
            "lost", None, f"{reason}; the page has little but the site's frame, as an error or a login page has"
        )
    places = Places(profile, past, layout)
    suspects = Search(profile.likeness, places, layout).suspects()
    if not suspects or suspects[0].evidence < _needed(suspects[0], is_familiar):
        if (heir := places.relabelled()) is not None:
            doubt = f"stands in its place under the new label '{layout.before(heir)}', which may mean something else"
            return Verdict("lost", None, f"its label is gone; {_named(layout, heir)} {doubt}")
        return (
            Verdict("optional", None, reason)
            if is_familiar
            else Verdict("lost", None, f"{reason}; nothing new is like it")
        )
    best, is_plural = _best(layout, suspects), profile.likeness.is_plural
    found = _list_of(layout, best, suspects) if is_plural else [best.number]
    named = _named(layout, best.number)
    if rival := _rival(layout, best, suspects, found):
        doubt = f"{named} and {_named(layout, rival.number)} are about as like it"
        return Verdict("optional" if is_familiar else "lost", None, f"{reason}; {doubt}")
    heirs = tuple(layout.nodes[number] for number in found)
    if (selector := repair(layout, found, is_plural, past.template, profile.probe)) is None:
        lack = "no selector picks out just its kind" + " and reads it as before" * bool(profile.probe.call)
        return Verdict("lost", None, f"{reason}; {named} is like it, but {lack}", heirs)
    others = f", with {len(found) - 1:,} more of its kind," if len(found) > 1 else ""
    return Verdict(
        "moved", selector, f"{named}{others} shares with the old match: {'; '.join(best.grounds[:3])}", heirs
    )


def heirs_within(
    past: Past, profile: Profile, page: Page, vacant: list[Slot], is_required: bool
) -> list[tuple[Slot, RawNode]]:
    """The element under another name in the records that have no match. An optional one must keep part of its name."""
    if not vacant:
        return []
    layout, likeness = Layout.of(page), profile.likeness
    suspects: list[Suspect] | None = None
    found = []
    for slot in vacant:
        top = page.order.number[slot.node]
        inside = [each for each in range(top, layout.last[top] + 1) if each in layout.step]
        if not (is_required and slot.state == MISSING):
            novel = (each for each in inside if fingerprint(layout.step[each]) not in past.addresses)
            renamed = [each for each in novel if _is_renamed(profile, layout, each)]
            if len(renamed) == 1 or len({layout.path(each) for each in renamed}) == 1:
                found += [(slot, layout.nodes[number]) for number in renamed]
            continue
        if suspects is None:
            suspects = Search(likeness, Places(profile, past, layout), layout).suspects()
        if (near := [each for each in suspects if each.number in inside]) and near[0].evidence >= _ENOUGH:
            best = _best(layout, near)
            kin = _list_of(layout, best, near) if profile.habits.tally.several else [best.number]
            if not _rival(layout, best, near, kin):
                found += [(slot, layout.nodes[number]) for number in kin]
    return found


def _is_renamed(profile: Profile, layout: Layout, number: int) -> bool:
    """It has the old matches' tag and parent, and every word that all their names had."""
    old = profile.likeness.traits
    words = {trait for trait, share in old.items() if trait[0] == "name word" and share == 1}
    if not words or ("tag", layout.tag[number]) not in old or ("parent", layout.step[layout.parent[number]]) not in old:
        return False
    return words <= traits(layout, number) and (profile.is_marker or bool(layout.value(number)))


def _unread(probe: Probe, page: Page) -> str:
    """Words for a spider's selector that still finds its element, but no longer the text or attribute."""
    if not (call := probe.call):
        return ""
    from dql.checks.spider_miss import unread  # Late, as it loads parsel.

    scopes = nodes_of(probe, page)[:1] if probe.spider else [page.tree.document]
    hints = (unread(page, scope, PseudoClass(call.span, call.name, call.arguments)) for scope in scopes)
    return next((hint.text for hint in hints if hint), "")


def is_frame_only(past: Past, layout: Layout) -> bool:
    has_frame = 4 * len(past.template & layout.marks) > len(past.template)
    return (
        has_frame
        and past.fewest_words > 0
        and _FRAME_ONLY * len(layout.marks - layout.locales - past.template) <= past.fewest_words
    )


def _needed(suspect: Suspect, is_familiar: bool) -> float:
    return _ENOUGH_IF_OPTIONAL if is_familiar and not (suspect.is_in_place or suspect.has_own_name) else _ENOUGH


def _best(layout: Layout, suspects: list[Suspect]) -> Suspect:
    """A new wrapper takes over the element's place and neighbours, so look inside the likeliest."""
    top = suspects[0]
    inner = (each for each in suspects if layout.holds(top.number, each.number))
    same = [each for each in inner if layout.text(each.number) == layout.text(top.number)]
    # Of two that are in place, the outer is a wrapper that passes for the element renamed.
    return max(same, key=lambda each: (each.has_old_tag, each.is_in_place, each.is_in_place * each.number))


def _list_of(layout: Layout, best: Suspect, suspects: list[Suspect]) -> list[int]:
    """Its like, less their wrappers."""
    kin = sorted(each.number for each in suspects if _is_kin(layout, best, each))
    return [number for number, following in pairwise([*kin, -1]) if not layout.holds(number, following)]


def _is_kin(layout: Layout, best: Suspect, other: Suspect) -> bool:
    """Whether they are items of one list."""
    ours, theirs = best.number, other.number
    if layout.path(ours) == layout.path(theirs):
        return True
    if layout.tag[ours] != layout.tag[theirs] or other.evidence < _KINDRED * best.evidence:
        return False
    if best.is_in_place:
        return other.is_in_place
    are_cousins = layout.path(layout.parent[ours]) == layout.path(layout.parent[theirs])
    return are_cousins or not set(layout.names[ours]).isdisjoint(layout.names[theirs])


def _rival(layout: Layout, best: Suspect, suspects: list[Suspect], found: list[int]) -> Suspect | None:
    """One nearly as likely as the best, which would give another value."""
    for other in suspects:
        if other.evidence < _CLOSE * suspects[0].evidence:
            break
        is_nested = any(layout.holds(each, other.number) or layout.holds(other.number, each) for each in found)
        if not is_nested and layout.value(other.number) != layout.value(best.number):
            return other
    return None


def _named(layout: Layout, number: int) -> str:
    tree, node, value = layout.page.tree, layout.nodes[number], layout.value(number)
    name = label(tree, node) if tree.is_element(node) else f"the {layout.tag[number][1:]}"
    return f"{name} '{clipped(value, 40)}'" if value else name
