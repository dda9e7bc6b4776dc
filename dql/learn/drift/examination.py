"""What one new page shows of each selector. This is what workers run."""

from __future__ import annotations

from typing import NamedTuple

from dql.dom.describe import label
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.drift import kinds
from dql.learn.drift.absence import vacancies
from dql.learn.drift.doubts import Doubt, doubts
from dql.learn.drift.findings import UNSEARCHED, PageFinding
from dql.learn.drift.layout import Layout
from dql.learn.drift.meaning import Change, change
from dql.learn.drift.mending import Cure, attribute_cure, cure
from dql.learn.drift.nearby import displaced, holder, in_old_place, moved_attribute, now_in
from dql.learn.drift.profile import Past, Profile, is_at_home
from dql.learn.drift.slots import (
    BLANK,
    FILLED,
    MISSING,
    UNMATCHED,
    WRAPPED,
    Slot,
    in_state,
    is_element,
    line_of,
    slots,
    states,
)
from dql.learn.drift.verdict import FRAME_ONLY, Heir, decide, heirs_within
from dql.learn.drift.watch import Tally, attribute_read, records, scope_of, tally
from dql.util.text import clipped, plural

OURS, OTHER, UNKNOWN, BLOCK = "ours", "other", "unknown", "block"


class Examined(NamedTuple):
    tally: Tally
    kind: str = OURS  # Or that of other old pages, or of none, or a block page.
    finding: PageFinding | None = None
    cure: Cure | None = None
    is_certain: bool = True
    repairs: tuple[str, ...] = ()  # For this page, from the document, if the element has moved.
    doubts: tuple[Doubt, ...] = ()
    slots: int = 0  # That are filled, or where it matches nothing, that could be.


def examine(past: Past, page: Page) -> list[Examined]:
    tallies = [tally(records(probe, page)) for probe in past.probes]
    blocked = kinds.block(past, page)
    found = []
    for profile, counts, mates in zip(past.profiles, tallies, past.mates, strict=True):
        if profile is None:
            found.append(Examined(counts))
        elif blocked:
            verdict = "changed" if counts.filled else "lost"
            found.append(
                Examined(counts, BLOCK, PageFinding(page.document.name, verdict, None, blocked, is_of_page=True))
            )
        else:
            is_away = not is_at_home(mates, [bool(each.matched) for each in tallies])
            found.append(_examine(past, profile, page, counts, is_away))
    return found


def _examine(past: Past, profile: Profile, page: Page, counts: Tally, is_away: bool) -> Examined:
    # An element that lacks its attribute is lost, and one whose text is in a new wrapper has moved.
    now, is_attribute = states(profile.probe, page), attribute_read(profile.probe)
    is_blank = now[BLANK] and not profile.is_marker
    if is_blank and is_attribute:
        is_blank = bool(moved_attribute(profile, page, in_state(profile.probe, page, BLANK)))
    is_absent = not counts.matched and not is_blank
    found = None if is_absent else _amiss(past, profile, page, counts)
    if not (is_absent or found or is_away):
        return Examined(counts, doubts=doubts(past, profile, page), slots=now[FILLED])
    doc, layout = page.document.name, Layout.of(page)
    if (is_absent or is_away) and kinds.is_other_old_kind(profile, layout):
        reason = "the page is like old pages of another kind, which lacked it"
        return Examined(counts, OTHER, PageFinding(doc, "optional", None, reason) if is_absent else None)
    is_new = kinds.is_new_kind(past, profile, layout) and not kinds.is_frame_only(past, layout)
    kind = UNKNOWN if is_new else OURS
    if not is_absent:
        return found._replace(kind=kind) if found else Examined(counts, kind)
    verdict, reason, repairs, heirs, confidence = decide(past, profile, layout)
    empty = slots(profile.probe, page)
    if now[WRAPPED] and verdict != "moved" and (found := _amiss(past, profile, page, counts)):
        return found._replace(kind=kind)
    line = line_of(page, heirs[0]) if heirs else None
    finding = PageFinding(doc, verdict, None, reason, counts.total or 1, line, confidence=confidence)
    finding = finding._replace(is_of_page=reason == FRAME_ONLY)
    if verdict == "optional":
        return Examined(counts, kind, finding, slots=vacancies(profile, page))
    holders = {slot.node: slot for slot in empty}
    placed = [(holders[each], node) for node in heirs for each in _lineage(page, node) if each in holders]
    if wrapped := [(slot, slot.node) for slot in empty if slot.state == WRAPPED]:
        # Heirs elsewhere mean that more has changed than a wrapper, and reading deeper would not reach them.
        wrappers = {node for _, node in wrapped}
        is_all = not any(wrappers.isdisjoint(_lineage(page, heir)) for heir in heirs)
        placed = wrapped if is_all else []
    needed = [slot for slot in empty if not profile.habits.states[slot.state] or not placed]
    known = () if profile.probe.call or scope_of(profile.probe) or profile.probe.pick else repairs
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
        confidence = min((heir.confidence or UNSEARCHED for heir in heirs), default=None)
        line = line_of(page, empty[0].node)
        finding = PageFinding(doc, "emptied", None, reason, len(empty), line, confidence=confidence)
        return _with_cure(past, profile, page, Examined(counts, OURS, finding), empty, placed)
    if now[FILLED] and not profile.is_marker and (changed := _changed(profile, page)):
        line, confidence = line_of(page, changed.slots[0].node), UNSEARCHED if changed.heirs else None
        finding = PageFinding(doc, "changed", None, changed.reason, len(changed.slots), line, confidence=confidence)
        placed = list(zip(changed.slots, changed.heirs, strict=False))
        examined = Examined(counts, OURS, finding, is_certain=changed.is_certain)
        return _with_cure(past, profile, page, examined, changed.slots, placed)
    return None


def _changed(profile: Profile, page: Page) -> Change | None:
    changed = displaced(profile, page) or change(profile.meaning, profile.probe, page)
    if not changed or changed.heirs:
        return changed
    heirs = [in_old_place(profile, page, slot) for slot in changed.slots]
    return changed if None in heirs else changed._replace(heirs=heirs)


def _with_cure(
    past: Past, profile: Profile, page: Page, found: Examined, broken: list[Slot], placed: list[tuple[Slot, RawNode]]
) -> Examined:
    if placed or not (attribute := moved_attribute(profile, page, broken)):
        return found._replace(cure=cure(past, profile, page, broken, placed))
    assert found.finding
    reason = f"{found.finding.reason}; {now_in(attribute)}"
    finding = found.finding._replace(reason=reason, confidence=UNSEARCHED)
    return found._replace(finding=finding, cure=attribute_cure(past, profile, page, broken, attribute))


def _emptied(profile: Profile, page: Page, empty: list[Slot], total: int, placed: list[tuple[Slot, RawNode]]) -> str:
    slot, heir = placed[0] if placed else (empty[0], None)
    fault = "is missing from" if slot.state in (MISSING, UNMATCHED) else "is blank in"
    said = f"it {fault} {len(empty):,} of {plural(total, 'record')} on the page"
    if heir is not None:
        heir = holder(profile, page, heir) if slot.state == WRAPPED else heir
        if heir == slot.node:
            return f"{said}, as the text in its {label(page.tree, heir)} is now where the code does not read it"
        return f"{said}, where the {label(page.tree, heir)} now has '{clipped(page.text(heir), 40)}'"
    if profile.is_marker or not profile.meaning.examples:
        return f"{said}, though the old records had it"
    return f"{said}, though old ones had values such as '{clipped(profile.meaning.examples[0].text, 40)}'"


def _lineage(page: Page, node: RawNode) -> list[RawNode]:
    return [node, *page.tree.ancestors(node), page.tree.document]
