"""What one new page shows of each selector. This is what workers run."""

from __future__ import annotations

from typing import NamedTuple

from dql.dom.describe import label
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.drift import kinds
from dql.learn.drift.findings import PageFinding
from dql.learn.drift.layout import Layout
from dql.learn.drift.meaning import change
from dql.learn.drift.mending import Cure, cure
from dql.learn.drift.profile import Past, Profile, is_at_home
from dql.learn.drift.slots import BLANK, FILLED, MISSING, UNMATCHED, WRAPPED, Slot, is_element, slots, states
from dql.learn.drift.verdict import Heir, decide, heirs_within, is_frame_only
from dql.learn.drift.watch import Tally, reads_attribute, records, scope_of, tally
from dql.util.text import clipped, plural

OURS, OTHER, UNKNOWN, BLOCK = "ours", "other", "unknown", "block"

# Where no search is needed, the confidence is the share of such repairs that benchmarks/audit.py finds right.
_RENAMED_OR_WRAPPED = 0.9
_SWAPPED = 0.9


class Examined(NamedTuple):
    tally: Tally
    kind: str = OURS  # Or that of other old pages, or of none, or a block page.
    finding: PageFinding | None = None
    cure: Cure | None = None
    is_certain: bool = True
    repairs: tuple[str, ...] = ()  # For this page, from the document, if the element has moved.


def examine(past: Past, page: Page) -> list[Examined]:
    tallies = [tally(records(probe, page)) for probe in past.probes]
    blocked = kinds.block(past, page)
    found = []
    for profile, counts, mates in zip(past.profiles, tallies, past.mates, strict=True):
        if profile is None:
            found.append(Examined(counts))
        elif blocked:
            verdict = "changed" if counts.filled else "lost"
            found.append(Examined(counts, BLOCK, PageFinding(page.document.name, verdict, None, blocked)))
        else:
            is_away = not is_at_home(mates, [bool(each.matched) for each in tallies])
            found.append(_examine(past, profile, page, counts, is_away))
    return found


def _examine(past: Past, profile: Profile, page: Page, counts: Tally, is_away: bool) -> Examined:
    # An element that lacks its attribute is lost, and one whose text is in a new wrapper has moved.
    now = states(profile.probe, page)
    is_blank = now[BLANK] and not reads_attribute(profile.probe) and not profile.is_marker
    is_absent = not counts.matched and not is_blank
    found = None if is_absent else _amiss(past, profile, page, counts)
    if not (is_absent or found or is_away):
        return Examined(counts)
    doc, layout = page.document.name, Layout.of(page)
    if (is_absent or is_away) and kinds.is_other_old_kind(profile, layout):
        reason = "the page is like old pages of another kind, which lacked it"
        return Examined(counts, OTHER, PageFinding(doc, "optional", None, reason) if is_absent else None)
    is_new = kinds.is_new_kind(past, profile, layout) and not is_frame_only(past, layout)
    kind = UNKNOWN if is_new else OURS
    if not is_absent:
        return found._replace(kind=kind) if found else Examined(counts, kind)
    verdict, reason, repairs, heirs, confidence = decide(past, profile, layout)
    empty = slots(profile.probe, page)
    if now[WRAPPED] and verdict != "moved" and (found := _amiss(past, profile, page, counts)):
        return found._replace(kind=kind)
    line = _line(page, heirs[0]) if heirs else None
    finding = PageFinding(doc, verdict, None, reason, counts.total or 1, line, confidence=confidence)
    if verdict == "optional":
        return Examined(counts, kind, finding)
    holders = {slot.node: slot for slot in empty}
    placed = [(holders[each], node) for node in heirs for each in _lineage(page, node) if each in holders]
    if wrapped := [(slot, slot.node) for slot in empty if slot.state == WRAPPED]:
        # Heirs elsewhere mean that more has changed than a wrapper, and reading deeper would not reach them.
        wrappers = {node for _, node in wrapped}
        is_all = not any(wrappers.isdisjoint(_lineage(page, heir)) for heir in heirs)
        placed = wrapped if is_all else []
    needed = [slot for slot in empty if not profile.habits.states[slot.state] or not placed]
    known = () if profile.probe.call or scope_of(profile.probe) else repairs
    return Examined(counts, kind, finding, cure(past, profile, page, needed, placed, known), repairs=repairs)


def _amiss(past: Past, profile: Profile, page: Page, counts: Tally) -> Examined | None:
    """Of a selector that still matches."""
    probe, habits, doc = profile.probe, profile.habits, page.document.name
    found, now = slots(probe, page), states(probe, page)
    watched = (MISSING,) if profile.is_marker else (MISSING, BLANK, WRAPPED)
    unusual = [state for state in watched if habits.is_unusual(now, state)]
    empty = [slot for slot in found if slot.state in unusual]
    vacant = [slot for slot in found if slot.state in (MISSING, UNMATCHED) and is_element(page, slot.node)]
    heirs = heirs_within(past, profile, page, vacant, MISSING in unusual)
    heirs += [Heir(slot, slot.node) for slot in empty if slot.state == WRAPPED]
    placed = [(heir.slot, heir.node) for heir in heirs]
    if empty := list(dict.fromkeys([*empty, *(slot for slot, _ in placed)])):
        total = len(found) - now[UNMATCHED] + sum(slot.state == UNMATCHED for slot in empty)
        reason = _emptied(profile, page, empty, total, placed)
        confidence = min((heir.confidence or _RENAMED_OR_WRAPPED for heir in heirs), default=None)
        line = _line(page, empty[0].node)
        finding = PageFinding(doc, "emptied", None, reason, len(empty), line, confidence=confidence)
        return Examined(counts, OURS, finding, cure(past, profile, page, empty, placed))
    if now[FILLED] and not profile.is_marker and (changed := change(profile.meaning, probe, page)):
        line, confidence = _line(page, changed.slots[0].node), _SWAPPED if changed.heirs else None
        finding = PageFinding(doc, "changed", None, changed.reason, len(changed.slots), line, confidence=confidence)
        placed = list(zip(changed.slots, changed.heirs, strict=False))
        return Examined(counts, OURS, finding, cure(past, profile, page, changed.slots, placed), changed.is_certain)
    return None


def _emptied(profile: Profile, page: Page, empty: list[Slot], total: int, placed: list[tuple[Slot, RawNode]]) -> str:
    slot, heir = placed[0] if placed else (empty[0], None)
    fault = "is missing from" if slot.state in (MISSING, UNMATCHED) else "is blank in"
    said = f"it {fault} {len(empty):,} of {plural(total, 'record')} on the page"
    if heir is not None:
        place = "a child of its match" if slot.state == WRAPPED else label(page.tree, heir)
        return f"{said}, where {place} now has '{clipped(page.text(heir), 40)}'"
    if profile.is_marker or not profile.meaning.examples:
        return f"{said}, though the old records had it"
    return f"{said}, though old ones had values such as '{clipped(profile.meaning.examples[0].text, 40)}'"


def _lineage(page: Page, node: RawNode) -> list[RawNode]:
    return [node, *page.tree.ancestors(node), page.tree.document]


def _line(page: Page, node: RawNode) -> int | None:
    return page.tree.line(node) if is_element(page, node) else None
