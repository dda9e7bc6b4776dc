"""A probe's matches, in a form that can be compared across trees."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from dql.checks.engines.probes import Probe
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.syntax import PageValue
from dql.objects import plugins
from dql.selectors.compile import compile_selectors
from dql.values.compile import compile_value
from dql.values.diagnostics import Diagnostics
from dql.values.hops import Finder, compile_hop
from dql.values.reader import CompileContext, Reader


class Match(NamedTuple):
    """What is left of a node without the parsers' habits of spelling: case in names, and white space."""

    tag: str
    attributes: frozenset[tuple[str, str]]
    text: str


class Comparison(NamedTuple):
    browser: list[Match]
    lxml: list[Match]

    @property
    def distance(self) -> int:
        """How many matches only one side has; 1 where only their order differs."""
        ours, theirs = Counter(self.browser), Counter(self.lxml)
        return (ours - theirs).total() + (theirs - ours).total() or int(self.browser != self.lxml)

    @property
    def kind(self) -> str:
        if len(self.browser) != len(self.lxml):
            return "count"
        if Counter(self.browser) == Counter(self.lxml):
            return "order"
        pairs = list(zip(self.browser, self.lxml, strict=True))
        return "text" if all(ours[:2] == theirs[:2] for ours, theirs in pairs) else "elements"


@lru_cache(maxsize=1024)
def compiled(probe: Probe, dialect: str) -> tuple[list[Finder], Reader | None]:
    finders = [compile_hop(hop, dialect) for hop in probe.hops]
    if not probe.spider:
        return finders, None
    every = probe.spider.replace(quantifier="all")
    return finders, compile_value(PageValue(every.span, (), (every,)), CompileContext(dialect, Diagnostics()))


def nodes_of(probe: Probe, page: Page) -> list[RawNode]:
    """Where its moves end."""
    finders, spider = compiled(probe, page.tree.dialect)
    page, nodes = _reading(probe, page), [page.tree.document]
    for number, (hop, finder) in enumerate(zip(probe.hops, finders, strict=True), 1):
        is_scope = spider or number < len(finders)
        if hop.quantifier == "first" and (is_scope or hop.axis != "inside"):
            nodes = [found for node in nodes if (found := finder.first(page, node)) is not None]
        else:
            nodes = [found for node in nodes for found in finder.all(page, node)]
    return nodes


def _reading(probe: Probe, page: Page) -> Page:
    """Only the first move can be a spider's."""
    rows = probe.hops[0].selectors if probe.hops else None
    return compile_selectors(rows, page.tree.dialect).reading(page) if rows and rows.spider else page


def matches(probe: Probe, page: Page) -> list[Match]:
    nodes, (_, spider) = nodes_of(probe, page), compiled(probe, page.tree.dialect)
    page = _reading(probe, page)
    if spider:
        return [Match("", frozenset(), _squeezed(text)) for node in nodes for text in spider.read(page, node)]
    return [_match(page, node) for node in nodes]


def _match(page: Page, node: RawNode) -> Match:
    # lxml gives a bare `disabled` its own name as its value.
    attributes = frozenset(
        (name.lower(), "" if value.lower() == name.lower() else _squeezed(value))
        for name, value in page.tree.attributes(node).items()
    )
    return Match(page.tree.tag(node).lower(), attributes, _squeezed(page.text(node)))


def _squeezed(text: str) -> str:
    return "".join(text.split())


plugins.ON_CHANGE.append(compiled.cache_clear)
