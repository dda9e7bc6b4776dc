"""One move of a scraper through a page, as a hop."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from parsel import css2xpath

from dql.checks.engines.probes import every_match
from dql.language import css
from dql.language.errors import QueryError, Source, Span
from dql.language.parser import parse_selector
from dql.language.syntax import Hop
from dql.selectors.compile import compile_selectors
from dql.selectors.spider import try_out
from dql.selectors.spider_text import anatomy
from dql.selectors.xpath_text import by_written_names
from dql.util.text import sql_string


class Unfollowed(Exception):
    """Holds the reason why a call is skipped."""


class Step(NamedTuple):
    hop: Hop
    label: str  # As the code has it.
    xpath: str = ""  # The same matches in the same order, where XPath can say so.
    gives_strings: bool = False

    def first(self) -> Step:
        return self._replace(hop=self.hop.replace(quantifier="first"))

    def where(self, predicate: str, label: str) -> Step:
        """Some of its matches, by position."""
        if not self.xpath:
            raise Unfollowed(f"a position among the matches of {self.label} is not followed")
        step = spider_step("XPATH", f"({self.xpath})[{predicate}]")
        return step._replace(label=f"{self.label} → {label}", gives_strings=self.gives_strings)


@contextmanager
def compiling() -> Iterator[None]:
    try:
        yield
    except QueryError as error:
        raise Unfollowed(error.message) from None


@lru_cache(maxsize=1024)
def spider_step(language: str, query: str) -> Step:
    span = Span(Source(query, "selector"), 0, len(query))
    selectors = css.of_one(css.PseudoClass(span, language, (css.Argument(span, query, True),)))
    with compiling():
        compile_selectors(selectors, "lxml")
    xpath = css2xpath(query) if language == "CSS" else query
    if not isinstance(try_out(by_written_names(xpath)), list):
        return Step(every_match(selectors), query, gives_strings=True)
    return Step(every_match(selectors), query, xpath, any(path.ending for path in anatomy(language, query).paths))


@lru_cache(maxsize=1024)
def css_step(selector: str, engine: str, xpath: str = "") -> Step:
    with compiling():
        selectors = parse_selector(selector)
        compile_selectors(selectors, engine, relative=True)
    return Step(every_match(selectors), selector, xpath)


def narrowed_step(selector: str, xpath: str, engine: str) -> Step:
    """For what CSS can only say in part. It stays a hop in CSS, so that its repair is in CSS too."""
    return css_step(f"{selector}:xpath({sql_string(xpath)})", engine, xpath)
