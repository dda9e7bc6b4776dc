"""CSS('…') and XPATH('…'): a spider's selectors, with parsel's answers."""

from __future__ import annotations

from functools import partial

from dql.dom.mirror import mirror_of
from dql.language.syntax import Accessor
from dql.selectors import spider
from dql.values.reader import CompileContext, Many


def parsel_value(accessor: Accessor, _: CompileContext) -> Many:
    [query] = accessor.arguments
    if accessor.name == "CSS":
        spider.check_css(query)
    else:
        spider.check_xpath(query)
    results = partial(spider.results, language=accessor.name, query=query.text)
    return Many(results, finish=lambda page, result: mirror_of(page).restore(result.get()))
