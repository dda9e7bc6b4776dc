"""CSS('…') and XPATH('…'): a spider's selectors, with parsel's answers."""

from __future__ import annotations

from functools import partial

from dql.dom.describe import extent
from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.syntax import Accessor
from dql.selectors import spider
from dql.selectors.spider_rows import nodes_read
from dql.values.reader import CompileContext, Many


def parsel_value(accessor: Accessor, _: CompileContext) -> Many:
    [query] = accessor.arguments
    spider.check(accessor.name, query)
    results = partial(spider.results, language=accessor.name, query=query.text)
    shared = spider.shared_start(query.text) if accessor.name == "XPATH" else None
    return Many(results, finish=spider.as_text, shared=shared)


def extents_read(accessor: Accessor, _: CompileContext) -> Many:
    """Its arguments are the language and the selector."""
    language, query = accessor.arguments
    spider.check(language.text, query)

    def find(page: Page, node: RawNode) -> list[RawNode]:
        return [each for each in nodes_read(page, node, language.text, query.text) if each in page.order.number]

    return Many(find, "BIGINT[]", extent)
