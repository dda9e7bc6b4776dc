"""Whether a new page lacks an element in the way that some old pages did."""

from __future__ import annotations

from typing import NamedTuple

from dql.learn.drift.layout import Layout, dice
from dql.learn.drift.profile import Profile
from dql.util.text import plural

_SAME_TEMPLATE = 0.5  # The share of their structure that two pages must have in common.


class Absence(NamedTuple):
    is_familiar: bool
    reason: str


def absence(profile: Profile, layout: Layout) -> Absence:
    remaining = [said for mark, said in profile.companions.items() if mark in layout.marks]
    if not profile.lacks:
        had = "the one old page" if profile.having == 1 else f"all {plural(profile.having, 'old page')}"
        still = f"{remaining[0]} is still here" if remaining else "what stood round it is gone too"
        return Absence(False, f"{had} had it; {still}")
    lacked = f"{profile.lacking:,} of {plural(profile.having + profile.lacking, 'old page')} lacked it"
    share, nearest = max((dice(lack.locales, layout.locales), lack.name) for lack in profile.lacks)
    if remaining:
        return Absence(False, f"{lacked}, but without {remaining[0]}, which this page has")
    if share < _SAME_TEMPLATE:
        return Absence(False, f"{lacked}, but this page shares at most {share:.0%} of its structure with those")
    gone = [said for mark, said in profile.fixtures.items() if mark not in layout.marks]
    if 2 * len(gone) > len(profile.fixtures):
        return Absence(False, f"{lacked}, but kept {gone[0]}, which this page has not")
    if companion := next(iter(profile.companions.values()), None):
        return Absence(True, f"{lacked}, such as {nearest}; like them, this page also lacks {companion}")
    return Absence(True, f"{lacked}, such as {nearest}, which shares {share:.0%} of its structure with this page")
