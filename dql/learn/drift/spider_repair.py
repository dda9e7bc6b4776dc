"""The repair of a spider's selector: in its language, with its ending, and tried with parsel."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from dql.dom.page import Page
from dql.dom.text import own_text
from dql.dom.tree import RawNode
from dql.language.bare import spider_call
from dql.language.css import Argument
from dql.language.errors import QueryError
from dql.language.parser import parse_selector
from dql.language.syntax import NOWHERE, Accessor
from dql.selectors import spider
from dql.selectors.spider_rows import nodes_read
from dql.selectors.spider_text import Path, anatomy
from dql.selectors.translation import as_xpath

_ATTRIBUTE = r"(?i)(?:(?<=::attr\()|(?<=@)|(?<=attribute::))[^)\[]+"
_CLASS_TESTS = ("@class={}", "contains(@class, {})")


def to_read(page: Page, nodes: list[RawNode], old: Accessor) -> list[RawNode]:
    """::text reads only an element's own text, so it must follow the text into a wrapper. Empty if it cannot."""
    paths = anatomy(old.name, old.arguments[0].text).paths
    if any(path.attribute or path.is_deep or not path.ending for path in paths):
        return nodes
    found = []
    for node in nodes:
        while page.text(node) and not own_text(page.tree, node):
            inner = [each for each in page.tree.children(node) if page.tree.is_element(each) and page.text(each)]
            if len(inner) != 1:
                return []
            [node] = inner
        found.append(node)
    return found


def respelt(page: Page, nodes: list[RawNode], selectors: list[str], old: Accessor, is_bare: bool) -> Iterator[str]:
    """Those of DQL's `selectors` that, put in place of the old one's steps, read just these nodes."""
    language = old.name
    paths, before, after = anatomy(language, old.arguments[0].text)
    endings = dict.fromkeys(map(_ending, paths))
    for subject in (each for selector in selectors for each in _spellings(language, selector)):
        for path in (subject + ending for ending in endings):
            with suppress(QueryError):  # parsel lacks some of DQL's pseudo-classes.
                spider.check(language, Argument(NOWHERE, query := before + path + after))
                read, given = (nodes_read(page, page.tree.document, language, each) for each in (path, query))
                if given and read == nodes:
                    yield query if is_bare else spider_call(language, query)


def spellings(selectors: list[str], old: Accessor, is_scoped: bool) -> Iterator[str]:
    """DQL's `selectors`, each put in place of the old one's steps. They have not been tried."""
    paths, before, after = anatomy(old.name, old.arguments[0].text)
    start = "." if is_scoped and old.name != "CSS" else ""
    for subject in (each for selector in selectors for each in _spellings(old.name, selector)):
        yield from (before + start + subject + ending + after for ending in dict.fromkeys(map(_ending, paths)))


def deepened(old: Accessor, children: list[str]) -> Iterator[str]:
    """The old selector, reading the text at any depth, or in what one of DQL's selectors finds inside its match."""
    paths, before, after = anatomy(old.name, old.arguments[0].text)
    inner = [each for child in children for each in _spellings(old.name, child)]
    if old.name == "CSS":
        endings = [" ::text", *(f" {each}::text" for each in inner)]
    else:
        endings = ["//text()", *(f"{each}/text()" for each in inner), "//text()[normalize-space()]"]
    for ending in endings:
        sides = ((path.subject or ("" if old.name == "CSS" else ".")) + ending for path in paths)
        yield before + (", " if old.name == "CSS" else " | ").join(sides).strip() + after


def reading(old: Accessor, attribute: str) -> str:
    """The old selector, ending in another attribute."""
    paths, before, after = anatomy(old.name, old.arguments[0].text)
    sides = (each.subject + re.sub(_ATTRIBUTE, lambda _: attribute, each.ending, count=1) for each in paths)
    return before + (", " if old.name == "CSS" else " | ").join(sides) + after


def _ending(path: Path) -> str:
    """As it is spelt after a step, which the old selector may not have had."""
    if path.language == "CSS":
        return " " + path.ending if path.ending.startswith("*") else path.ending
    return "/" + path.ending if path.ending[:1] not in ("", "/") else path.ending


def _spellings(language: str, selector: str) -> Iterator[str]:
    if language == "CSS":
        yield selector
    else:
        [parsed] = parse_selector(selector).options
        yield from filter(None, dict.fromkeys(as_xpath(parsed, test) for test in _CLASS_TESTS))
