"""Selectors as Chromium answers them. Every departure of turbohtml's matcher is mended here."""

from __future__ import annotations

from collections.abc import Sequence

from dql.dom.page import Page
from dql.dom.tree import TEXT, RawNode
from dql.language import css
from dql.selectors.dialect import Dialect
from dql.selectors.filters import Filter, keep
from dql.selectors.registry import pseudo_classes


class BrowserDialect(Dialect):
    def is_native(self, part: css.Simple) -> bool:
        if not isinstance(part, css.PseudoClass):
            return True
        if not pseudo_classes()[part.name].standard or part.name in ("scope", "empty"):
            return False
        if part.name == "has" and part.selectors and any(len(each.compounds) > 2 for each in part.selectors.options):
            return False  # turbohtml takes time quadratic in the depth.
        return part.selectors is None or self.all_native(part.selectors)

    def query(self, options: Sequence[Sequence[css.Compound]], scoped: bool) -> str:
        return ", ".join(
            (":scope " if scoped or option[0].combinator != " " else "") + css.spell(option) for option in options
        )

    def filter(self, part: css.Simple) -> Filter:
        return keep(_is_empty)


def _is_empty(page: Page, node: RawNode) -> bool:
    tags = (page.tree.tag(child) for child in page.tree.children(node))
    return page.tree.is_element(node) and not any(tag == TEXT or tag[0] != "#" for tag in tags)
