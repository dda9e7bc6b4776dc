"""What the names in markup say of an element: that it holds data, or is layout, or the site's frame."""

from __future__ import annotations

import re
from functools import lru_cache

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.features.names import is_utility, marks_of
from dql.learn.matching import matches

# Every page or record of its kind has these.
ESSENTIAL = frozenset("title headline heading name price sku fn".split())
DATA = ESSENTIAL | frozenset(
    """amount article author availability brand byline category count date description excerpt ingredient
    instruction intro isbn lead location model number paragraph product published quantity rating ref salary score
    standfirst step stock subtitle summary time total unit""".split()
)
# What people take from pages about a thing, in the words of schema.org, of labels and of style sheets.
FIELDS = frozenset(
    """address author authors brand byline calories category company cook cuisine date description directed director
    genre gtin headline image ingredient ingredients instruction instructions isbn keywords location manufacturer model
    mpn phone prep price published publisher rating serves servings sku summary tags title total yield""".split()
)
PLUMBING = frozenset("best caption card height id modified position target type width worst".split())
GRADES = frozenset("rating rated star stars score".split())
OPTIONAL = frozenset("faq review reviews note notes offer bid".split())  # Even where one page is full of them.
LABEL = frozenset("label legend header".split())
FRAME = frozenset(
    """ad ads advert also banner breadcrumb breadcrumbs btn button carousel comment comments consent cookie crumb dialog
    disclosure dropdown footer login menu more modal nav navbar navigation newsletter pager pagination popular
    popup promo recommendations related respond screen search seo share sidebar signup skip social sr subscribe teaser
    toc toolbar trending""".split()
)
_LONGEST_ANCHOR = 150
_LAYOUT = frozenset(
    """active align alignwide alignfull black block body bold bottom box center centre clear clearfix col column
    container content dark even first flex fluid font full grid has hidden inline inner is italic js large last left lg
    light link md medium middle muted no none normal odd order outer outline primary pull red right row secondary
    section selected size sm small span style text top u uppercase visible white wp wrap wrapper xl xs""".split()
)


@lru_cache(maxsize=4096)
def words_in(mark: str) -> tuple[str, ...]:
    """`.listPrice` and `[itemprop="list-price"]` give list and price."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", mark.rpartition("=")[2])
    return tuple(re.findall(r"[^\W\d_]+", spaced.lower()))


def marks(page: Page, node: RawNode) -> tuple[str, ...]:
    def read() -> tuple[str, ...]:
        return tuple(mark for mark in marks_of(page.tree.attributes(node)) if not _is_anchor(page, node, mark))

    return page.remember(("marks", node), read)


def _is_anchor(page: Page, node: RawNode, mark: str) -> bool:
    """An id made from the text, which the next page will not have."""
    if mark[0] != "#" or len(text := page.text(node)) > _LONGEST_ANCHOR:
        return False
    named, said = set(words_in(mark)) - {"h"}, set(words_in(text))
    return named == said or (named <= said and len(named) > 1)


def words_of(page: Page, node: RawNode) -> set[str]:
    return {word for mark in marks(page, node) for word in words_in(mark)}


def found(page: Page, selector: str) -> list[RawNode]:
    return page.remember(("found", selector), lambda: list(matches(page, selector)))


def best_mark(page: Page, node: RawNode, *, repeated: bool = False) -> str:
    """The one that says what the element is, if any does. A `repeated` one names other elements too."""

    def preference(mark: str) -> tuple[bool, bool, bool, int]:
        is_variant = any(mark.startswith(f"{other}-") for other in meant)  # As .price-large is of .price.
        return is_variant, DATA.isdisjoint(words_in(mark)), mark[0] == "[", len(found(page, mark))

    meant = [mark for mark in marks(page, node) if has_meaning(mark) and len(found(page, mark)) > repeated]
    return min(meant, key=preference, default="")


@lru_cache(maxsize=4096)
def has_meaning(mark: str) -> bool:
    """Whether it says what an element is, and not how it looks or what state it is in."""
    words = {word for word in words_in(mark) if len(word) > 1}
    is_passing = (mark[0] == "#" and mark[-1].isdigit()) or mark.startswith((".is-", ".has-", ".wp-block-"))
    return not (
        words <= _LAYOUT
        or is_passing
        or _is_scrambled(mark)
        or "\\" in mark
        or (is_utility(mark) and words.isdisjoint(DATA))
    )


def _is_scrambled(mark: str) -> bool:
    """A short name that a tool made of letters in both cases, such as `.BlrbhB`."""
    is_mixed = len(mark) < 9 and not mark[2:].islower() and not mark.isupper()
    return is_mixed and not all(
        word == "id" or (len(word) > 2 and re.search("[aeiouy]", word)) for word in words_in(mark)
    )
