"""One description of a node, which every learner compares and scores."""

from __future__ import annotations

from functools import cached_property

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.features import labels, places, prominence, statements, wording
from dql.learn.features.statements import Key
from dql.learn.features.texts import shape


def describe(page: Page, node: RawNode) -> Description:
    return page.remember((Description, node), lambda: Description(page, node))


class Description:
    """Each part is worked out when it is first asked for. A text node goes by its element's names."""

    def __init__(self, page: Page, node: RawNode) -> None:
        self.page, self.node = page, node
        self.element = node if page.tree.is_element(node) else page.tree.parent(node)
        self.tag = page.tree.tag(self.element)

    @cached_property
    def text(self) -> str:
        return self.page.text(self.node)

    @cached_property
    def shape(self) -> str:
        return shape(self.text)

    @cached_property
    def marks(self) -> tuple[str, ...]:
        """Its id, classes and naming attributes as selectors, less those made by a tool or from its text."""
        return wording.marks(self.page, self.element)

    @cached_property
    def words(self) -> set[str]:
        """The words in its marks."""
        return wording.words_of(self.page, self.element)

    @cached_property
    def nearby_words(self) -> set[str]:
        """The same, with those of the three elements above it."""
        above = zip(self.page.tree.ancestors(self.element), range(3), strict=False)
        return self.words.union(*(wording.words_of(self.page, each) for each, _ in above))

    @cached_property
    def label(self) -> str:
        return labels.label_of(self.page, self.node)

    @cached_property
    def icon(self) -> str:
        return labels.icon_of(self.page, self.node)

    @cached_property
    def heading(self) -> str:
        """The text of the last heading before it."""
        heading = places.heading_before(self.page, self.node)
        return "" if heading is None else self.page.text(heading)

    @cached_property
    def keys(self) -> list[Key]:
        """Where the page's structured data has the same text."""
        return statements.keys_stating(self.page, self.text)

    @cached_property
    def is_shown(self) -> bool:
        return places.is_shown(self.page, self.node)

    @cached_property
    def is_in_frame(self) -> bool:
        """Whether it is in the site's menus, footer, adverts and the like."""
        return prominence.is_in_frame(self.page, self.element)

    @cached_property
    def is_headline(self) -> bool:
        return prominence.is_headline(self.page, self.element)
