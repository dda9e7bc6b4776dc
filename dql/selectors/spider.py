"""Runs and checks XPath and CSS in parsel's terms. Loading this loads lxml, so load it late."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from cssselect import SelectorError
from lxml import etree
from parsel import Selector, css2xpath
from parsel.csstranslator import GenericTranslator, HTMLTranslator

from dql.dom.lxml import TextNode
from dql.dom.mirror import mirror_of, partial_mirror
from dql.dom.page import Page
from dql.dom.strings import StringNode, StringPage
from dql.dom.tree import RawNode
from dql.language.css import Argument
from dql.language.errors import QueryError
from dql.selectors import xpath_text
from dql.selectors.xpath_native import BOOLEAN, ELEMENTS, NODES, NUMBER, STRING, native
from dql.sources.document import Unreadable

# The last four come from the Python behind has-class() and the re: functions, and from very long selectors.
FAILURES = (SelectorError, etree.XPathError, ValueError, TypeError, re.error, RecursionError)

_BLANK = Selector(text="<html></html>", type="html")
_TRANSLATORS = {"html": HTMLTranslator(), "xml": GenericTranslator()}


def cause(failure: Exception) -> str:
    if isinstance(failure, RecursionError):
        return "it is too long"
    text = str(failure).rstrip(".")
    return text[:1].lower() + text[1:]


def try_out(expression: str) -> object:
    """The result on a blank page. Raises one of FAILURES."""
    return _compiled(expression)(_BLANK.root)


def check(language: str, query: Argument) -> None:
    if language == "CSS":
        check_css(query)
    else:
        check_xpath(query)


def check_xpath(expression: Argument) -> object:
    """Gives the result on a blank page, whose type is the same on every page."""
    culprit = None
    try:
        _compiled(expression.text)
        for culprit in xpath_text.pieces(expression.text):
            try_out(xpath_text.by_written_names(f"self::*[{culprit}]"))
        culprit = None
        return try_out(xpath_text.by_written_names(expression.text))
    except FAILURES as failure:
        hints = [f"the fault is in {culprit}"] if culprit else []
        raise QueryError(f"this is not valid XPath 1.0: {cause(failure)}", expression.span, *hints) from None


def check_css(selector: Argument) -> None:
    try:
        try_out(css2xpath(selector.text))
    except FAILURES as failure:
        hint = "CSS() takes what parsel takes; for DQL's own selectors, use braces: {…}"
        raise QueryError(f"parsel cannot run this selector: {cause(failure)}", selector.span, hint) from None


def results(page: Page, node: RawNode, language: str, query: str) -> Sequence[Any]:
    """What parsel's `css` or `xpath` gives from that node, for `as_text` to read."""
    if (found := natively(page, node, language, query, NODES + STRING + NUMBER + BOOLEAN)) is not None:
        return found
    mirror = mirror_of(page)
    twin = mirror.twin(node)
    if type(node) is StringNode:
        twin = node.text
    elif not page.tree.is_element(node):  # parsel goes nowhere from a string, and refuses to start at a comment.
        twin = twin.data if type(twin) is TextNode else Selector(root=twin).get()
    start = Selector(root=twin, type=mirror.syntax)
    with _failing_the_page(query):
        return start.css(query) if language == "CSS" else start.xpath(_for_page(page, query))


def as_text(page: Page, result: Any) -> str:
    """What parsel's `get` gives for one of the `results`."""
    if type(result) is str:
        return result
    if type(result) is Selector:
        return mirror_of(page).restore(result.get())
    if isinstance(result, bool | float):
        return str(Selector(root=result, type="html").get())
    mirror = partial_mirror(page, result)
    return mirror.restore(Selector(root=mirror.twin(result), type="html").get())


def natively(
    page: Page, node: RawNode, language: str, query: str, types: str, with_places: bool = False
) -> list[Any] | None:
    """The results on the page's own tree. None if they need lxml, or if their type is not among `types`."""
    page = page.plain if type(page) is StringPage else page
    tree = page.tree
    if not (tree.has_own_xpath and tree.is_element(node)):
        return None
    path = native(page, css2xpath(query) if language == "CSS" else query)
    if not path or path.type not in types:
        return None
    found = (path.run_with_places if with_places else path.run)(node)
    if not isinstance(found, list):
        return [found]
    return found[1:] if found and found[0] == tree.document else found  # lxml never gives the document.


def shared_start(expression: str) -> Callable[[Page, RawNode], Hashable] | None:
    """For XPath that leaves its start at once, a key that is equal for the nodes that have the same results."""
    ways = xpath_text.ways_out(expression)
    if ways is None:
        return None
    ways += tuple(f"count({way})" for way in ways if way.endswith(".."))  # No result tells of the document.

    def reached(page: Page, element: RawNode, way: str) -> tuple[Any, ...]:
        found = natively(page, element, "XPATH", way, ELEMENTS + NUMBER)
        return tuple(evaluated(page, element, "XPATH", way) if found is None else found)

    def key(page: Page, node: RawNode) -> Hashable:
        return tuple([reached(page, node, way) for way in ways]) if page.tree.is_element(node) else node

    return key


def evaluated(page: Page, element: RawNode, language: str, query: str) -> list[RawNode]:
    """The same results as lxml gives them, where a string still knows its place."""
    mirror = mirror_of(page)
    with _failing_the_page(query):
        path = _TRANSLATORS[mirror.syntax].css_to_xpath(query) if language == "CSS" else _for_page(page, query)
        found = _compiled(path)(mirror.twin(element))
    return found if isinstance(found, list) else [found]


def selected(page: Page, start: RawNode, expression: str) -> Callable[[RawNode], bool]:
    """The test of whether the expression selects a node."""
    if start is page.tree.document:
        start = page.tree.root
    if (elements := natively(page, start, "XPATH", expression, ELEMENTS)) is not None:
        return set(elements).__contains__
    twin = mirror_of(page).twin
    with _failing_the_page(expression):
        expression = _for_page(page, expression)
        if page.tree.is_element(start):
            found = _compiled(expression)(twin(start))
        else:
            found = _from_leaf(twin(page.tree.root), twin(start), expression)
    members = {as_node(each) for each in found}
    return lambda node: twin(node) in members


def _for_page(page: Page, expression: str) -> str:
    """Only XML has prefixes. On HTML one fails the page, as it fails a spider."""
    return xpath_text.by_written_names(expression) if page.tree.dialect == "xml" else expression


def as_node(result: RawNode) -> RawNode:
    """Text comes back from lxml as a string that knows its place."""
    if getattr(result, "is_text", False) or getattr(result, "is_tail", False):
        return TextNode(result.getparent(), result.is_tail)
    return result


def _from_leaf(root: RawNode, leaf: RawNode, expression: str) -> list[RawNode]:
    """lxml cannot start at text or a comment, but a predicate can: step there, and hand the result out."""
    found: list[RawNode] = []
    near, axis = leaf, "self"
    if type(leaf) is TextNode:
        near, axis = leaf.owner, "following-sibling" if leaf.is_tail else "child"
    root.xpath(
        f"$near/{axis}::node()[1][hand-out({expression})]",
        near=near,
        namespaces=_BLANK.namespaces,
        extensions={(None, "hand-out"): lambda _, nodes: found.extend(nodes)},
    )
    return found


@lru_cache(maxsize=1024)
def _compiled(expression: str) -> RawNode:
    # lxml registers a mapped namespace's functions on every call, so map only those in use.
    namespaces = {prefix: uri for prefix, uri in _BLANK.namespaces.items() if f"{prefix}:" in expression}
    return etree.XPath(expression, namespaces=namespaces)


@contextmanager
def _failing_the_page(query: str) -> Iterator[None]:
    """Some faults need a page to show, such as a regular expression taken from an attribute."""
    try:
        yield
    except FAILURES as failure:
        raise Unreadable(f"{query} failed on it: {cause(failure)}") from None
