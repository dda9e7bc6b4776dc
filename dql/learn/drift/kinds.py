"""Whether a new page is of the kind that a selector is for, of another kind, or no real page at all."""

from __future__ import annotations

import re

from dql.dom.page import Page
from dql.learn.drift.layout import Layout, dice, fingerprint
from dql.learn.drift.places import is_restyled
from dql.learn.drift.profile import Past, Profile
from dql.learn.matching import matches
from dql.util.text import clipped

_REFUSAL = re.compile(
    r"(?i)just a moment|checking your browser|access (?:is |has been )?denied|attention required|captcha"
    r"|are you (?:a )?(?:human|robot)|verify (?:that )?you are|too many requests|unusual traffic|403 forbidden"
    r"|(?:been|are|request) blocked|pardon our interruption|service unavailable"
)
_APOLOGY = re.compile(
    r"(?i)\b(?:error|not found|40[134]|410|50[023]|sorry|oops|unavailable|maintenance|(?:log|sign) ?in)\b"
)
_FRAME_ONLY = 3  # A page with this many times fewer texts of its own than any old one may hold nothing to find,
_FEW_TEXTS = 10  # if they are fewer than this too, or it says that something is wrong.
_SHORT = 1500  # Characters. An article may have such words in its title.
_TINY = 3  # A page with this many times fewer elements than any old one may be a block page.
_BARE = 5  # Any two pages share some marks: html, head, title and the like.
_NOTHING_SHARED = 0.25
_NEARER = 0.1  # How much more a page must share with one set of old pages than with another.
_REGION_GONE = 0.35  # The share of what stood round the matches that a page of another kind may have.
_KEPT = 0.8  # The share of that which keeps its tags when only the names have changed.
_NOVEL = 0.1  # The share of its structure that no old page had, on a page of a new kind.


def refusal(page: Page) -> str:
    """The words with which a short page turns a scraper away."""
    said = next(filter(_REFUSAL.search, _headings(page)), "")
    return said if said and _is_short(page) else ""


def block(past: Past, page: Page) -> str:
    """Words for a page that a site sends in place of the one asked for."""
    if said := refusal(page):
        return f"the page is short and says '{clipped(said, 40)}', as a block page does"
    if _TINY * len(page.tree.elements()) > past.fewest_elements or _is_of_site(past, Layout.of(page)):
        return ""
    said = next(iter(_headings(page)), "") or page.text(page.tree.root)
    shown = f"says '{clipped(said, 40)}'" if said else "has no text"
    return f"the page {shown} and has none of the old pages' structure, as with a block page"


def is_frame_only(past: Past, layout: Layout) -> bool:
    """As with an error page, a login page, or the shell of an app."""
    # Where the old pages are all of one kind, the frame may be a small part of what they share.
    has_frame = len(past.template & layout.marks) > min(_BARE, _NOTHING_SHARED * len(past.template))
    own, page = len(layout.marks - layout.locales - past.template), layout.page
    if not (has_frame and past.fewest_words and _FRAME_ONLY * own <= past.fewest_words):
        return False
    return own < _FEW_TEXTS or any(map(_APOLOGY.search, _headings(page))) or _asks_to_log_in(past, layout)


def _asks_to_log_in(past: Past, layout: Layout) -> bool:
    fields = (layout.page.order.number[each] for each in matches(layout.page, "input[type=password]"))
    return any(layout.locale(each) not in past.template for each in fields)


def _headings(page: Page) -> list[str]:
    return [text for node in matches(page, "title, h1")[:3] if (text := page.text(node))]


def is_other_old_kind(profile: Profile, layout: Layout) -> bool:
    """It is like old pages that the selector is not for, and unlike those that it is for."""
    unlike_ours = 1 - max(dice(each, layout.locales) for each in profile.homes)
    unlike_theirs = 1 - max((dice(lack.locales, layout.locales) for lack in profile.lacks), default=0)
    margin = 0 if _is_region_gone(profile, layout) else _NEARER
    return unlike_ours > 2 * unlike_theirs + margin


def is_new_kind(past: Past, profile: Profile, layout: Layout) -> bool:
    """What stood round the matches has given way to something that no old page had, and that is a real page."""
    is_novel = len(layout.locales - past.addresses) >= max(2, _NOVEL * len(layout.locales))
    if not is_novel or not _is_region_gone(profile, layout):
        return False
    outlines = set(map(layout.outline, layout.numbers))
    if is_restyled(layout, past.addresses) and len(profile.outlines & outlines) >= _KEPT * len(profile.outlines):
        return False
    return _is_of_site(past, layout) or not _is_short(layout.page)


def _is_short(page: Page) -> bool:
    return len(page.text(page.tree.root)) <= _SHORT


def _is_of_site(past: Past, layout: Layout) -> bool:
    """It has a fair part of the old pages' frame, or they had a fair part of its names."""
    named = {fingerprint(layout.step[number]) for number in layout.numbers if layout.names[number]}
    has_frame = len(past.template & layout.marks) > max(_BARE, _NOTHING_SHARED * len(past.template))
    return has_frame or len(named & past.addresses) > _NOTHING_SHARED * len(named)


def _is_region_gone(profile: Profile, layout: Layout) -> bool:
    return len(profile.region & layout.locales) <= _REGION_GONE * len(profile.region)
