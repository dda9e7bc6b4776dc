"""Whether an element heads its page, or is in the site's frame, going by its own page alone."""

from __future__ import annotations

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.features.places import is_within
from dql.learn.features.statements import is_stated
from dql.learn.features.wording import FRAME, found, words_of

_FRAME_TAGS = frozenset("nav footer aside button select label dialog svg".split())


def is_headline(page: Page, node: RawNode) -> bool:
    """It says what the page is about."""
    headings = page.remember(is_headline, lambda: [each for each in found(page, "h1") if page.text(each)][:1])
    text = page.text(node).lower()
    if headings in ([node], [page.tree.parent(node)]):
        return True
    titles = [page.text(each).lower() for each in found(page, "title")[:1] + headings]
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
    return is_within(page, node, "frame", is_frame)
