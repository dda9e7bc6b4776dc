"""What has become of an element that a new page, or one of its records, no longer has."""

from __future__ import annotations

from typing import NamedTuple

from dql.checks.engines.matches import nodes_of
from dql.checks.engines.probes import Probe
from dql.dom.describe import label
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.css import PseudoClass
from dql.learn.drift.absence import absence
from dql.learn.drift.evidence import Comparison, Evidence
from dql.learn.drift.kinds import is_frame_only
from dql.learn.drift.layout import Layout, fingerprint
from dql.learn.drift.portrait import name_words
from dql.learn.drift.profile import Past, Profile
from dql.learn.drift.repair import repairs
from dql.learn.drift.search import Suspect, grounds, suspects, winner
from dql.learn.drift.slots import MISSING, Slot
from dql.util.text import clipped

_RIVAL = 0.2  # The confidence at which a reason names a candidate that is not offered.
_MOST_HOLDERS = 4  # Of one value, for which a selector is sought.

FRAME_ONLY = "the page has little but the site's frame, as an error or a login page has"


class Verdict(NamedTuple):
    verdict: str
    reason: str
    repairs: tuple[str, ...] = ()  # For this page, from the document.
    heirs: tuple[RawNode, ...] = ()
    confidence: float | None = None


class Heir(NamedTuple):
    """Where a slot's value now is."""

    slot: Slot
    node: RawNode
    confidence: float | None = None  # None if no search was needed.


def decide(past: Past, profile: Profile, layout: Layout) -> Verdict:
    is_familiar, reason = absence(profile, layout)
    if not is_familiar and (unread := _unread(profile.probe, layout.page)):
        reason = unread
    if not is_familiar and is_frame_only(past, layout):
        return Verdict("lost", FRAME_ONLY)
    comparison = Comparison(past, profile, layout, is_familiar)
    found = suspects(layout, comparison.evidence())
    if best := winner(layout, found):
        return _moved(past, profile, layout, best, reason)
    if (heir := comparison.places.relabelled()) is not None:
        doubt = f"stands in its place under the new label '{layout.before(heir)}', which may mean something else"
        return Verdict("lost", f"its label is gone; {_named(layout, heir)} {doubt}")
    if is_familiar:
        return Verdict("optional", reason)
    rivals = " or ".join(_named(layout, each.holders[0].option[0]) for each in found[:2] if each.confidence >= _RIVAL)
    return Verdict(
        "lost", f"{reason}; " + (f"it may be {rivals}, but that is unsure" if rivals else "nothing new is like it")
    )


def _moved(past: Past, profile: Profile, layout: Layout, best: Suspect, absent: str) -> Verdict:
    for found in best.holders[:_MOST_HOLDERS]:
        if selectors := repairs(layout, found.option, profile.likeness.is_plural, past.template, profile.probe):
            first, *rest = found.option
            others = f" and {len(rest):,} more" if rest else ""
            reason = f"it is now {_named(layout, first)}{others}, known by {_grounds(found)}"
            heirs = tuple(layout.nodes[number] for number in found.option)
            return Verdict("moved", reason, tuple(selectors), heirs, best.confidence)
    option = best.holders[0].option
    lack = "no selector picks out just its kind" + " and reads it as before" * bool(profile.probe.call)
    heirs = tuple(layout.nodes[number] for number in option)
    return Verdict("lost", f"{absent}; {_named(layout, option[0])} is like it, but {lack}", (), heirs, best.confidence)


def _grounds(found: Evidence) -> str:
    """The two most telling, with its place said once, and last, as the words for that may run on."""
    said = grounds(found)[:3]
    places = sorted((each for each in said if each.startswith("its place")), key=len)[-1:]
    return ", and by ".join([each for each in said if not each.startswith("its place")][: 2 - len(places)] + places)


def heirs_within(past: Past, profile: Profile, page: Page, vacant: list[Slot], is_required: bool) -> list[Heir]:
    """The element under another name in the records that have no match. An optional one must keep part of its name."""
    if not vacant:
        return []
    layout, likeness = Layout.of(page), profile.likeness.in_one_record(bool(profile.habits.tally.several))
    comparison = Comparison(past, profile._replace(likeness=likeness), layout, False)
    searched: dict[tuple[str | None, ...], tuple[int, Suspect | None]] = {}  # Records of one form share a search.
    found = []
    for slot in vacant:
        top = page.order.number[slot.node]
        inside = range(top, layout.last[top] + 1)
        if not (is_required and slot.state == MISSING):
            novel = (each for each in inside if fingerprint(layout.step.get(each, "")) not in past.addresses)
            renamed = [each for each in novel if _is_renamed(profile, layout, each)]
            if len({layout.path(each) for each in renamed}) == 1:
                found += [Heir(slot, layout.nodes[number]) for number in renamed]
            continue
        if (form := tuple(map(layout.step.get, inside))) not in searched:
            searched[form] = top, winner(layout, suspects(layout, comparison.evidence(top)))
        start, best = searched[form]
        if best:
            found += [Heir(slot, layout.nodes[top + each - start], best.confidence) for each in best.holders[0].option]
    return found


def _is_renamed(profile: Profile, layout: Layout, number: int) -> bool:
    """It has the old matches' tag and parent, and every word that all their names had."""
    old = profile.likeness.cues
    if ("tag", layout.tag[number]) not in old or ("parent", layout.step[layout.parent[number]]) not in old:
        return False
    words = {word for (kind, word), share in old.items() if kind == "name word" and share == 1}
    is_named_so = bool(words) and words <= name_words(layout.names.get(number, ()))
    return is_named_so and (profile.is_marker or bool(layout.value(number)))


def _unread(probe: Probe, page: Page) -> str:
    """Words for a spider's selector that still finds its element, but no longer the text or attribute."""
    if not (call := probe.call):
        return ""
    from dql.checks.spider_miss import unread  # Late, as it loads parsel.

    scopes = nodes_of(probe, page)[:1] if probe.spider else [page.tree.document]
    hints = (unread(page, scope, PseudoClass(call.span, call.name, call.arguments)) for scope in scopes)
    return next((hint.text for hint in hints if hint), "")


def _named(layout: Layout, number: int) -> str:
    tree, node, value = layout.page.tree, layout.nodes[number], layout.value(number)
    name = label(tree, node) if tree.is_element(node) else f"the {layout.tag[number][1:]}"
    return f"{name} '{clipped(value, 40)}'" if value else name
