"""Selectors and values given to nodes as text, compiled once."""

from __future__ import annotations

from functools import lru_cache

from dql.language import syntax
from dql.language.errors import QueryError
from dql.language.naming import column_names
from dql.language.parser import parse_expression, parse_selector
from dql.selectors.compile import compile_selectors
from dql.selectors.matcher import Matcher
from dql.values.compile import compile_value
from dql.values.diagnostics import Diagnostics
from dql.values.reader import CompileContext, Reader


@lru_cache(maxsize=1024)
def matcher_for(selector: str, dialect: str, relative: bool) -> Matcher:
    return compile_selectors(parse_selector(selector), dialect, relative)


@lru_cache(maxsize=1024)
def reader_for(expression: str, dialect: str) -> Reader:
    return compile_value(page_value(parse_expression(expression)), CompileContext(dialect, Diagnostics()))


def page_value(expression: syntax.Expression) -> syntax.PageValue:
    if isinstance(expression, syntax.Reference):
        return syntax.named_value(expression)
    if not isinstance(expression, syntax.PageValue):
        raise QueryError("this needs SQL, which only a query has", expression.span, "compute it in Python instead")
    named = zip(expression.fields, column_names(expression.fields), strict=True)
    fields = (syntax.Item(field.span, page_value(field.expression), name) for field, name in named)
    return expression.replace(fields=tuple(fields))
