"""Notices braces that name the row's own node again, as {li > a} does under WHERE li."""

from __future__ import annotations

from functools import cache

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language import css
from dql.language.syntax import Hop
from dql.selectors.compile import compile_selectors
from dql.selectors.filters import Nodes
from dql.selectors.matcher import Matcher
from dql.values.hops import Finder
from dql.values.reader import CompileContext


def watched(finder: Finder, hop: Hop, context: CompileContext) -> Finder:
    """The same finder, leaving a note if it never finds anything where the shorter selector does."""
    if not context.selectors or hop.axis != "inside" or len(hop.selectors.options) > 1:
        return finder
    own = {part for option in context.selectors.options for part in option.compounds[-1].parts}
    [option] = hop.selectors.options
    cut = next((n for n, each in enumerate(option.compounds, 1) if own.intersection(each.parts)), 0)
    rest = option.compounds[cut:]
    if not cut or option.compounds[0].combinator != " " or (not rest and hop.quantifier in ("count", "exists")):
        return finder
    written, sought = f"{{{hop.selectors}}}", context.diagnostics.braces
    meant = f"{{{css.spell(rest)}}}" if rest else "no braces, as in ::text or @href"

    @cache
    def matcher(compounds: tuple[css.Compound, ...]) -> Matcher:
        selectors = css.Selectors(hop.span, (option.replace(compounds=compounds),))
        return compile_selectors(selectors, context.dialect, relative=True)

    def is_meant(page: Page, node: RawNode) -> bool:
        is_named = node in matcher(option.compounds[:cut]).members(page)
        return is_named and (not rest or matcher(rest).first(page, node) is not None)

    def record(page: Page, node: RawNode, is_found: bool) -> None:
        if is_found:
            sought.found.add(written)
        elif written not in sought.found and sought.is_sampling(written):
            sought.miss(written, [meant] * is_meant(page, node))

    def first(page: Page, node: RawNode) -> RawNode | None:
        found = finder.first(page, node)
        record(page, node, found is not None)
        return found

    def every(page: Page, node: RawNode) -> Nodes:
        found = finder.all(page, node)
        record(page, node, bool(found))
        return found

    return Finder(first, every)
