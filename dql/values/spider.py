"""CSS('…') and XPATH('…'): a spider's selectors, with parsel's answers."""

from __future__ import annotations

from functools import partial

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.syntax import Accessor
from dql.values.reader import CompileContext, Reader


def parsel_value(accessor: Accessor, _: CompileContext) -> Reader:
    from dql.dom.mirror import mirror_of  # Late, so that other queries do not wait for lxml.
    from dql.selectors import spider

    query, quantifier = accessor.arguments
    if accessor.name == "CSS":
        spider.check_css(query)
    else:
        spider.check_xpath(query)
    results = partial(spider.results, language=accessor.name, query=query.text)

    def get(page: Page, node: RawNode) -> str | None:
        text = results(page, node).get()
        return text and mirror_of(page).restore(text)

    def get_all(page: Page, node: RawNode) -> list[str]:
        return list(map(mirror_of(page).restore, results(page, node).getall()))

    return {
        "first": Reader(get),
        "all": Reader(get_all, "VARCHAR[]"),
        "count": Reader(lambda page, node: len(results(page, node)), "BIGINT"),
        "exists": Reader(lambda page, node: bool(results(page, node)), "BOOLEAN"),
    }[quantifier.text]
