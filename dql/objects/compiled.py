"""Selectors and values given to nodes as text, compiled once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language import syntax
from dql.language.errors import DataError, QueryError
from dql.language.naming import column_names
from dql.language.parser import parse_expression, parse_selector
from dql.language.syntax import Call, Literal, Operation
from dql.selectors.compile import compile_selectors
from dql.selectors.matcher import Matcher
from dql.values.compile import compile_value
from dql.values.diagnostics import Diagnostics
from dql.values.reader import CompileContext, Read, Reader

_EMPTY = {("string", ""): "VARCHAR", ("number", "0"): "BIGINT"}  # The literals that NULLIF may take, and their types.


@lru_cache(maxsize=1024)
def matcher_for(selector: str, dialect: str, relative: bool) -> Matcher:
    return compile_selectors(parse_selector(selector), dialect, relative)


@lru_cache(maxsize=1024)
def reader_for(expression: str, dialect: str) -> Reader:
    return _reader(parse_expression(expression), CompileContext(dialect, Diagnostics()))


def _reader(expression: syntax.Expression, context: CompileContext) -> Reader:
    """Besides page values, it takes those forms of SQL that only choose among them."""
    match expression:
        case Call(name="try", arguments=[inner]):
            read, type_ = _reader(inner, context)
            return Reader(partial(_tried, read), type_)
        case Call(name="coalesce", arguments=[_, *_] as options):
            reads, types = zip(*(_reader(each, context) for each in options), strict=True)
            if len(set(types)) == 1:
                return Reader(partial(_first_found, reads), types[0])
        case Call(name="nullif", arguments=[inner, Literal() | Operation(operator="LIST", operands=[]) as empty]):
            read, type_ = _reader(inner, context)
            if type_ == _EMPTY.get((empty.kind, empty.text)) if isinstance(empty, Literal) else type_.endswith("[]"):
                return Reader(lambda page, node: read(page, node) or None, type_)
        case Operation(operator="[]", operands=[inner, Literal(kind="number", text=place)]) if place.isdigit() and int(
            place
        ):
            read, type_ = _reader(inner, context)
            if type_.endswith("[]"):
                return Reader(partial(_item, read, int(place)), type_[:-2])
    return compile_value(page_value(expression), context)


def _tried(read: Read, page: Page, node: RawNode) -> Any:
    try:
        return read(page, node)
    except DataError:
        return None


def _first_found(reads: Sequence[Read], page: Page, node: RawNode) -> Any:
    return next((value for read in reads if (value := read(page, node)) is not None), None)


def _item(read: Read, place: int, page: Page, node: RawNode) -> Any:
    """From 1, as in SQL."""
    items = read(page, node) or ()
    return items[place - 1] if place <= len(items) else None


def page_value(expression: syntax.Expression) -> syntax.PageValue:
    if isinstance(expression, syntax.Reference):
        return syntax.named_value(expression)
    if not isinstance(expression, syntax.PageValue):
        raise QueryError("this needs SQL, which only a query has", expression.span, "compute it in Python instead")
    named = zip(expression.fields, column_names(expression.fields), strict=True)
    fields = (syntax.Item(field.span, page_value(field.expression), name) for field, name in named)
    return expression.replace(fields=tuple(fields))
