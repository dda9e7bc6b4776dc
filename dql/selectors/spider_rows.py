"""The results of a spider's selector as nodes of the page, and the nodes that it reads."""

from __future__ import annotations

from collections import Counter
from functools import partial

from parsel import Selector

from dql.dom.mirror import mirror_of
from dql.dom.page import Page
from dql.dom.strings import StringNode, StringPage
from dql.dom.tree import TEXT, RawNode, Tree
from dql.language import css
from dql.selectors import spider
from dql.selectors.filters import Needs, Nodes
from dql.selectors.matcher import Matcher
from dql.selectors.spider_text import Path, anatomy
from dql.selectors.xpath_native import ATTRIBUTES, ELEMENTS, TEXTS


class SpiderMatcher(Matcher):
    """WHERE CSS(…) and WHERE XPATH(…). Some of its matches may be string nodes."""

    def __init__(self, call: css.PseudoClass) -> None:
        assert call.arguments
        spider.check(call.name, call.arguments[0])
        self._language, self._query = call.name, call.arguments[0].text
        self.chains, self.needs = [], Needs.ANCHOR

    def all(self, page: Page, scope: RawNode) -> Nodes:
        return results(page, scope, self._language, self._query)

    def first(self, page: Page, scope: RawNode) -> RawNode | None:
        return next(iter(self.all(page, scope)), None)

    def reading(self, page: Page) -> Page:
        if page.tree.has_own_xpath:  # It has no strays.
            return page.remember(StringPage, lambda: StringPage(page))
        return page.remember(StringPage, lambda: StringPage(page, mirror_of(page).strays(page.tree)))


def results(page: Page, scope: RawNode, language: str, query: str) -> list[RawNode]:
    """A node for each result that parsel gives from `scope`, which may be the document."""
    start = page.tree.root if scope is page.tree.document else scope
    if type(start) is StringNode or not page.tree.is_element(start):
        return []
    if (elements := spider.natively(page, start, language, query, ELEMENTS)) is not None:
        return elements
    if (strings := _native_strings(page, start, language, query)) is not None:
        return strings
    return [_as_node(page, each) for each in spider.evaluated(page, start, language, query)]


def _native_strings(page: Page, start: RawNode, language: str, query: str) -> list[RawNode] | None:
    """turbohtml gives a text's element but not its node. None unless its words tell which child that is."""
    found = spider.natively(page, start, language, query, TEXTS + ATTRIBUTES, with_places=True)
    if found is None or not all(each.is_text or each.attrname.islower() for each in found):
        return None
    tree, places = page.tree, {}
    for (holder, text), number in Counter((each.getparent(), str(each)) for each in found if each.is_text).items():
        alike = page.remember((_texts_in, holder), partial(_texts_in, tree, holder))[text]
        if len(alike) != number:
            return None
        places[holder, text] = iter(alike)
    return [
        StringNode(text, holder, next(places[holder, text]))
        if each.is_text
        else StringNode(text, holder, holder, each.attrname)
        for each in found
        for holder, text in [(each.getparent(), str(each))]
    ]


def _texts_in(tree: Tree, element: RawNode) -> dict[str, list[RawNode]]:
    texts: dict[str, list[RawNode]] = {}
    for child in tree.children(element):
        if tree.tag(child) == TEXT:
            texts.setdefault(tree.raw_text(child), []).append(child)
    return texts


def _as_node(page: Page, result: RawNode) -> RawNode:
    mirror = mirror_of(page)
    if hasattr(result, "tag"):
        return mirror.original(result)
    if not isinstance(result, str):
        return StringNode(Selector(root=result, type=mirror.syntax).get())
    text, owner = mirror.restore(str(result)), getattr(result, "getparent", lambda: None)()
    if owner is None:
        return StringNode(text)
    if name := getattr(result, "attrname", None):
        element = mirror.original(owner)
        return StringNode(text, element, element, mirror.restore(name))
    place = mirror.original(spider.as_node(result))
    return StringNode(text, page.tree.parent(place), place)


def nodes_read(page: Page, scope: RawNode, language: str, query: str) -> list[RawNode]:
    """The nodes from which a spider's selector gets its results. `language` is CSS or XPATH.

    For `h1::text`, `div ::text` and `//a/@href` these are the h1, div and a elements that give a string. For
    `count(//a)` they are the nodes that it counts.
    """
    paths, before, after = anatomy(language, query)
    whole = results(page, scope, language, query)
    is_computed = any(type(each) is StringNode and each.holder is None for each in whole)
    kept = None if is_computed or not before + after else set(map(_place, whole))
    found: list[RawNode] = []
    for path in paths:
        given = results(page, scope, language, path.subject + path.ending) if before or paths[1:] else whole
        found += _givers(page, scope, path, [each for each in given if kept is None or _place(each) in kept])
    return list(dict.fromkeys(each for each in found if each is not None))


def _place(result: RawNode) -> RawNode:
    return result.place if type(result) is StringNode else result


def _givers(page: Page, scope: RawNode, path: Path, given: list[RawNode]) -> list[RawNode]:
    if not path.ending:
        return list(map(_place, given))
    holders = [each.holder for each in given if type(each) is StringNode]
    if not (path.is_deep and path.subject):
        return holders
    above = {each for holder in set(holders) for each in (holder, *page.tree.ancestors(holder))}
    return [each for each in results(page, scope, path.language, path.subject) if each in above]
