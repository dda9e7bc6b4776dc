"""The pseudo-class :xpath()."""

from __future__ import annotations

from dql.language import css
from dql.language.errors import QueryError
from dql.selectors import xpath_text
from dql.selectors.filters import Context, Filter, Needs, Nodes
from dql.selectors.step import ELEMENTS
from dql.util.text import sql_string


def selected_by(part: css.PseudoClass, _: object) -> Filter:
    from dql.selectors import spider

    assert part.arguments
    argument = part.arguments[0]
    expression = argument.text
    as_value = f"to read it, select XPATH({sql_string(expression)})"
    if not isinstance(result := spider.check_xpath(argument), list):
        kind = "a boolean" if isinstance(result, bool) else "a number" if isinstance(result, float) else "a string"
        raise QueryError(f":xpath() must select nodes, and this gives {kind}", argument.span, as_value)
    if xpath_text.ends_in_attribute(expression):
        raise QueryError(":xpath() must select nodes, and this gives attributes", argument.span, as_value)
    absolute = xpath_text.is_absolute(expression)
    shared = spider.shared_start(expression)

    def run(context: Context, nodes: Nodes) -> Nodes:
        page = context.page
        start = page.tree.document if absolute else context.anchor
        key = shared(page, start) if shared else start
        is_selected = page.remember((":xpath", expression, key), lambda: spider.selected(page, start, expression))
        return list(filter(is_selected, nodes))

    # Opening the compound to text changes what + counts as a sibling, so do it only where needed.
    others = xpath_text.other_kinds(expression)
    return Filter(run, Needs.NODE if absolute else Needs.ANCHOR, ELEMENTS | others if others else frozenset())
