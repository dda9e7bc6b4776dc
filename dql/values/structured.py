"""::json and ::jsonld."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.values.basic import attribute
from dql.values.diagnostics import Diagnostics
from dql.values.js_literal import read_sequence, read_statement
from dql.values.linked_data import LinkedData, without_entities
from dql.values.reader import CompileContext, Read, Reader

# The comments that once hid a script from old browsers.
_OPENING = r"^(?:(?://|/\*)?\s*+(?:<!\[CDATA\[(?://>)?|<!--(?://-->)?)\s*+(?:\*/)?\s*+)+"
_CLOSING = r"(?:(?:(?://|/\*)\s*)?(?:(?:--><!)?\]\]>|-->)\s*(?:\*/)?\s*)+$"


def read_json(accessor: Accessor, context: CompileContext, source: Read | None = None) -> Reader:
    if accessor.arguments and source:
        raise QueryError("this ::json already has its text", accessor.span, "take the attribute out")
    text_of = source or (attribute(accessor, context).read if accessor.arguments else _raw_text)
    return Reader(lambda page, node: _parsed(text_of(page, node), read_statement, page, context.diagnostics), "JSON")


def read_jsonld(accessor: Accessor, context: CompileContext) -> Reader:
    wanted = accessor.arguments[0].text if accessor.arguments else None

    def find(page: Page) -> Any:
        return next(page.remember("json-ld", lambda: linked_data(page, context.diagnostics)).objects(wanted), None)

    return Reader(lambda page, _: page.remember(("json-ld", wanted), lambda: find(page)), "JSON")


def _raw_text(page: Page, node: RawNode) -> str:
    return page.tree.raw_text(node)


def _parsed(text: object, read: Callable[[str], Any], page: Page, diagnostics: Diagnostics) -> Any:
    if not isinstance(text, str) or not (body := text.strip()):
        return None
    if body[0] in "</":
        body = re.sub(_OPENING, "", body)
    if body.endswith((">", "/")):
        body = body[:-40] + re.sub(_CLOSING, "", body[-40:])
    try:
        try:
            return read(body)
        except ValueError:
            return read(without_entities(body))  # Templates escape quotes even in a script.
    except ValueError:
        diagnostics.malformed_json.append(page.document.name)
        return None


def linked_data(page: Page, diagnostics: Diagnostics) -> LinkedData:
    tree, data = page.tree, LinkedData()
    for node in tree.having("type"):
        media_type = (tree.attribute(node, "type") or "").partition(";")[0].strip().lower()
        if media_type == "application/ld+json" and tree.tag(node) == "script":
            _parsed(tree.raw_text(node), lambda text: data.add(read_sequence(text)), page, diagnostics)
    return data
