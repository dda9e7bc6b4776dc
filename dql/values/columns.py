"""::column(name): another column of the row that PAGES(…) read the document from."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.language.tree import Syntax
from dql.sources.container import spelt_as
from dql.sources.corpus import Corpus
from dql.values.reader import CompileContext, Reader

_NUMBERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")


def column(accessor: Accessor, context: CompileContext) -> Reader:
    name, type_ = accessor.arguments[0].text, context.plugin_types.get(accessor, "VARCHAR")
    convert = {"BIGINT": int, "DOUBLE": float}.get(type_) if context.in_scan else None

    def read(page: Page, _: RawNode) -> Any:
        row = page.document.row or {}
        value = row.get(spelt_as(name, row) or name)
        return convert(value) if convert and value is not None else value

    return Reader(read, type_)


def column_accessors(roots: Iterable[Syntax]) -> list[Accessor]:
    found = (node for root in roots for node in root.walk() if isinstance(node, Accessor))
    return [each for each in found if each.name == "column" and len(each.arguments) == 1]


def column_types(statement: Syntax, corpus: Corpus) -> dict[Accessor, str]:
    """The type of each ::column in the statement, which every table among the documents must have."""
    return {accessor: _type_of(accessor, corpus) for accessor in column_accessors([statement])}


def _type_of(accessor: Accessor, corpus: Corpus) -> str:
    name, span = accessor.arguments[0].text, accessor.span
    if not (tables := [each for each in corpus.containers if each.has_columns]):
        hint = "it reads the rows of a table, as in FROM PAGES('crawl.parquet', html); for an HTML table, try ::cell(…)"
        raise QueryError("::column needs documents from PAGES(…)", span, hint)
    found = {type_: each.name for each in tables if (type_ := each.column_type(name, span))}
    if len(found) < 2:
        return next(iter(found), "VARCHAR")
    if found.keys() <= {*_NUMBERS, "FLOAT", "DOUBLE"}:
        return "BIGINT" if found.keys() <= set(_NUMBERS) else "DOUBLE"
    differences = " and ".join(f"{type_} in {table}" for type_, table in found.items())
    raise QueryError(f"the column {name} is {differences}", span, "read those files in separate selects")
