"""Values that are read from text, and fail where the text is ambiguous."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dql.dom.page import Page
from dql.dom.text import collapse
from dql.dom.tree import RawNode
from dql.language.errors import DataError
from dql.language.syntax import Accessor
from dql.util.text import clipped, sql_string
from dql.values.marked_text import unmarked
from dql.values.reader import FALLIBLE, REFUSABLE, CompileContext, Read, Reader

# Gives a value whose str() DuckDB can cast, or None. Its ValueError ends the sentence "'text' in page.html …".
Convert = Callable[[Page, RawNode, str], object]


def fallible(accessor: Accessor, context: CompileContext, type_: str, text_of: Read, convert: Convert) -> Reader:
    def read(page: Page, node: RawNode) -> object:
        text = text_of(page, node)
        try:
            found = None if text is None else convert(page, node, str(text))
        except ValueError as problem:
            message = f"{sql_string(clipped(collapse(unmarked(str(text)))))} in {page.document.name} {problem}"
            if context.in_scan:
                return "!" + message
            raise DataError(message, accessor.span) from None
        return str(found) if context.in_scan and found is not None else found

    return Reader(read, FALLIBLE[type_] if context.in_scan else type_)


class Refusal(DataError):
    """A step on the way to a value is ambiguous, whatever type the value has."""


def deferred(reader: Reader) -> Reader:
    """For the scan: the value, or why there is none, which DuckDB raises only for a row that uses it."""

    def read(page: Page, node: RawNode) -> dict[str, Any]:
        try:
            return {"refusal": None, "value": reader.read(page, node)}
        except Refusal as refusal:
            return {"refusal": "!" + refusal.message, "value": None}

    return Reader(read, f"{REFUSABLE}{reader.type})")
