"""Says why a selector matches nothing on a page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from dql.checks.near_miss import Hint, NearMiss
from dql.dom.browser import BrowserTree
from dql.dom.page import Page
from dql.dom.strings import StringNode
from dql.dom.tree import COMMENT, RawNode
from dql.language import css
from dql.selectors.compile import compile_selectors
from dql.util.text import clipped

_TABLE_PART = r"(?i)<t[rdh][\s>]"
_FEW_ELEMENTS = 25  # A page this small that lacks what was sought is probably an error page or a captcha.
_NAVIGATION = 3  # With this many links, it is one of the site's own.


def diagnose(page: Page, scope: RawNode, selectors: css.Selectors) -> Hint:
    tree = page.tree
    if type(scope) is StringNode:
        return Hint("the row is a string, which has nothing inside")
    is_whole_page = scope is tree.document
    if is_whole_page and len(_elements(page, 4)) < 4 and not page.text(tree.root):
        return Hint("the page is empty")
    if call := selectors.spider:
        from dql.checks import spider_miss  # Late, as it loads parsel.

        if hint := spider_miss.unread(page, scope, call):
            return hint
        searches = spider_miss.searches(page, scope, call)
    else:
        searches = [NearMiss(page, scope, option) for option in selectors.options[:5]]
    for search in searches:
        if hint := _out_of_reach(page, scope, search.unmatched):
            return hint
    for search in searches:
        if hint := search.nearest():
            return hint._replace(text="; ".join(filter(None, [search.stopped(), hint.text])))
    parts = [max(searches, key=lambda search: search.step).stopped()] if searches else []
    is_small = is_whole_page and len(_elements(page, _FEW_ELEMENTS)) < _FEW_ELEMENTS
    if is_small and len(tree.having("href")) < _NAVIGATION and (text := page.text(tree.root)):
        parts.append(f"the page says only '{clipped(text, 60)}'" if len(text) < 300 else "")
    return Hint(
        "; ".join(filter(None, parts)) or f"nothing like {selectors} is {'on the page' if is_whole_page else 'inside'}"
    )


def _elements(page: Page, most: int) -> list[RawNode]:
    return list(islice(filter(page.tree.is_element, page.tree.descendants()), most))


def _out_of_reach(page: Page, scope: RawNode, lost: tuple[css.Compound, ...]) -> Hint | None:
    """Markup that would match, in a place where it is not part of the tree."""
    names = [part.name for part in lost[0].parts if isinstance(part, css.Id | css.Class | css.Attribute)]
    names += [f"<{part.name}" for part in lost[0].parts if isinstance(part, css.Tag) and part.name]
    source = page.remember("folded source", lambda: page.tree.source().lower())
    if not names or not all(name.lower() in source or name == "<tbody" for name in names):
        return None
    span = lost[0].span
    selectors = css.Selectors(span, (css.Selector(span, (lost[0].replace(combinator=" "), *lost[1:])),))
    matcher = compile_selectors(selectors, "browser")

    def matches(markup: str) -> bool:
        if not all(name.lower() in markup.lower() or name == "<tbody" for name in names):
            return False
        for wrapper in ("", "<table>") if re.search(_TABLE_PART, markup) else ("",):
            inner = Page(BrowserTree(wrapper + markup), page.document)
            if matcher.first(inner, inner.tree.document) is not None:
                return True
        return False

    for where, node, markup in page.remember(("hidden", scope), lambda: list(_hidden_markup(page, scope))):
        if matches(markup):
            return Hint(f"the match sits in {where}", node)
    if "<table" not in source and (row := re.search(_TABLE_PART, source)) and matches(page.tree.source()):
        line = source.count("\n", 0, row.start()) + 1
        return Hint("the page has table rows but no <table>, so a browser drops their tags", line=line)
    return None


def _hidden_markup(page: Page, scope: RawNode) -> Iterator[tuple[str, RawNode, str]]:
    tree = page.tree
    for node in tree.descendants():
        tag = tree.tag(node)
        if tag in (COMMENT, "template", "script") and (scope is tree.document or scope in tree.ancestors(node)):
            if tag == "template":
                yield "a <template>", node, tree.inner_html(node)
            elif tag == COMMENT:
                yield "a comment", node, tree.raw_text(node)
            elif re.search("template|html", tree.attribute(node, "type") or ""):
                yield "a <script> template", node, tree.raw_text(node)
