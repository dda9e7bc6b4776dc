"""Whether a new page is of the kind that a selector is for, of another kind, or no real page at all."""

from __future__ import annotations

import re

from dql.dom.page import Page
from dql.learn.drift.layout import Layout, dice
from dql.learn.drift.places import is_restyled
from dql.learn.drift.profile import Past, Profile
from dql.learn.matching import matches
from dql.util.text import clipped

_REFUSAL = re.compile(
    r"(?i)just a moment|checking your browser|access (?:is |has been )?denied|attention required|captcha"
    r"|are you (?:a )?(?:human|robot)|verify (?:that )?you are|too many requests|unusual traffic|403 forbidden"
    r"|(?:been|are|request) blocked|pardon our interruption|service unavailable"
)
_SHORT = 1500  # Characters. An article may have such words in its title.
_TINY = 3  # A page with this many times fewer elements than any old one may be a block page.
_NOTHING_SHARED = 0.25
_NEARER = 0.1  # How much more a page must share with one set of old pages than with another.
_REGION_GONE = 0.35  # The share of what stood round the matches that a page of another kind may have.
_NOVEL = 0.1  # The share of its structure that no old page had, on a page of a new kind.


def block(past: Past, page: Page) -> str:
    """Words for a page that a site sends in place of the one asked for."""
    headings = [text for node in matches(page, "title, h1")[:3] if (text := page.text(node))]
    said = next(filter(_REFUSAL.search, headings), "")
    if not said or len(page.text(page.tree.root)) > _SHORT:
        if _TINY * len(page.tree.elements()) > past.fewest_elements:
            return ""
        layout = Layout.of(page)
        named = {layout.address(number).step for number in layout.numbers if layout.names[number]}
        if len(named & past.addresses) > _NOTHING_SHARED * len(named):
            return ""
        said = headings[0] if headings else page.text(page.tree.root)
    shown = f"says '{clipped(said, 40)}'" if said else "has no text"
    return f"the page {shown} and has none of the old pages' structure, as with a block page"


def is_other_old_kind(profile: Profile, layout: Layout) -> bool:
    """It is like old pages that the selector is not for, and unlike those that it is for."""
    ours = max(dice(each, layout.locales) for each in profile.homes)
    theirs = max((dice(lack.locales, layout.locales) for lack in profile.lacks), default=0)
    is_nearer = theirs > ours + _NEARER or (theirs > ours and _is_region_gone(profile, layout))
    return theirs >= 0.5 and is_nearer and theirs - ours > (1 - theirs) / 2


def is_new_kind(past: Past, profile: Profile, layout: Layout) -> bool:
    """What stood round the matches has given way to something that no old page had."""
    is_novel = len(layout.locales - past.addresses) >= max(2, _NOVEL * len(layout.locales))
    return is_novel and _is_region_gone(profile, layout) and not is_restyled(layout, past.addresses)


def _is_region_gone(profile: Profile, layout: Layout) -> bool:
    return len(profile.region & layout.locales) <= _REGION_GONE * len(profile.region)
