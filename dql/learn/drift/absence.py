"""Whether a new page lacks an element in the way that some old pages did."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from dql.dom.page import Page
from dql.learn.drift.layout import Layout, dice
from dql.learn.drift.profile import Profile
from dql.learn.drift.slots import MISSING, UNMATCHED, niche
from dql.learn.drift.watch import records, scope_of
from dql.util.text import plural

_SAME_TEMPLATE = 0.5  # The share of their structure that two pages must have in common.


class Absence(NamedTuple):
    is_familiar: bool
    reason: str


def absence(profile: Profile, layout: Layout) -> Absence:
    if by_record := _by_record(profile, layout):
        return by_record
    remaining = [said for mark, said in profile.companions.items() if mark in layout.marks]
    if remaining:
        return Absence(False, f"it is gone, but {remaining[0]} is still here")
    if not profile.lacks:
        return Absence(False, "it is gone, and so is what stood round it")
    share, nearest = max((dice(lack.locales, layout.locales), lack.name) for lack in profile.lacks)
    if share < _SAME_TEMPLATE:
        return Absence(False, "it is gone, and this page is unlike the old pages that lacked it")
    gone = [said for mark, said in profile.fixtures.items() if mark not in layout.marks]
    if 2 * len(gone) > len(profile.fixtures):
        return Absence(False, f"it is gone, and so is {gone[0]}")
    lacked = f"{profile.lacking:,} of {plural(profile.having + profile.lacking, 'old page')} lacked it"
    if companion := next(iter(profile.companions.values()), None):
        return Absence(True, f"{lacked}, such as {nearest}; like them, this page also lacks {companion}")
    return Absence(True, f"{lacked}, such as {nearest}, which shares {share:.0%} of its structure with this page")


def _by_record(profile: Profile, layout: Layout) -> Absence | None:
    """A field that some old records lacked may be missing from all of one page's."""
    habits, page = profile.habits, layout.page
    if not (count := vacancies(profile, page)) or habits.is_unusual(Counter({MISSING: count}), MISSING):
        return None
    old = habits.states.total() - habits.states[UNMATCHED]
    return Absence(True, f"{habits.states[MISSING]:,} of {plural(old, 'old record')} lacked it")


def vacancies(profile: Profile, page: Page) -> int:
    """How many records the page has of the sorts that sometimes lacked the element."""
    if not (known := profile.habits.vacancies):
        return 0
    if scope_of(profile.probe):
        return sum(niche(page, record.scope) in known for record in records(profile.probe, page))
    tags = {each.split()[-1].partition(".")[0] for each in known}
    return sum(page.tree.tag(each) in tags and niche(page, each) in known for each in page.tree.elements())
