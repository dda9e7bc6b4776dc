"""How likely an element is to hold data that a scraper reads, going by its own page alone."""

from __future__ import annotations

import re
from functools import partial

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.features.labels import label_of, looks_like_label
from dql.learn.features.statements import is_stated
from dql.learn.features.wording import DATA, FRAME, best_mark, found, words_in, words_of

_MONEY_OR_CODE = re.compile(r"[$£€¥₹] ?[0-9][0-9.,]*|[0-9][0-9., ]* ?[$£€¥₹]|[0-9]{6,}")
_PROSE = 120
_FRAME_TAGS = frozenset("nav footer aside button select label dialog svg".split())


def prominence(page: Page, node: RawNode) -> float:
    """About 2 or more for data. It is stated in the page's title or metadata too, or is named as data is."""
    tree, text = page.tree, page.text(node)
    if not tree.is_element(node):
        node = tree.parent(node)
    words = set(words_in(best_mark(page, node) or best_mark(page, tree.parent(node))))
    heads = is_headline(page, node)
    return (
        3 * heads
        + 2 * (is_stated(page, text) or tree.attribute(node, "itemprop") is not None)
        + (bool(words & DATA) or tree.tag(node) == "time")
        + (("price" in words and any(map(str.isdigit, text))) or bool(words & {"author", "byline"}))
        + 1.5 * bool(_MONEY_OR_CODE.fullmatch(text))
        + (len(text) >= _PROSE and tree.tag(node) == "p")
        + bool(label_of(page, node)) / 2
        - 4 * is_in_frame(page, node)
        - 3 * (not heads and looks_like_label(page, node))
    )


def is_headline(page: Page, node: RawNode) -> bool:
    """It says what the page is about."""
    headings, text = [each for each in found(page, "h1") if page.text(each)], page.text(node).lower()
    if headings[:1] in ([node], [page.tree.parent(node)]):
        return True
    titles = [page.text(each).lower() for each in found(page, "title")[:1] + headings[:1]]
    is_heading = page.tree.tag(node) in ("h1", "h2", "h3", "h4", "caption")
    if not (is_heading and text):
        return False
    words = set(text.split())
    is_reworded = is_stated(page, text) and any(2 * len(words & set(each.split())) > len(words) for each in titles)
    return is_reworded or any(text in title and 3 * len(text) > len(title) for title in titles)


def is_in_frame(page: Page, node: RawNode) -> bool:
    """A name such as `has-sidebar` is also given to what holds the content."""

    def is_frame(each: RawNode) -> bool:
        is_named_so = page.tree.tag(each) in _FRAME_TAGS or not FRAME.isdisjoint(words_of(page, each))
        return is_named_so and each not in main and 2 * len(page.text(each)) < len(page.text(page.tree.root))

    def round_headlines() -> set[RawNode]:
        headlines = (each for each in found(page, "h1, h2") if is_headline(page, each))
        return {above for each in headlines for above in page.tree.ancestors(each)}

    main = page.remember("main", round_headlines)
    lineage = filter(page.tree.is_element, [node, *page.tree.ancestors(node)])
    return any(page.remember(("frame", each), partial(is_frame, each)) for each in lineage)
