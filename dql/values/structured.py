"""::json and ::jsonld."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import tee
from typing import Any

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.values.basic import attribute
from dql.values.diagnostics import Diagnostics
from dql.values.js_literal import read_sequence, read_statement
from dql.values.linked_data import Item, LinkedData, without_entities
from dql.values.reader import CompileContext, Many, Read, Reader, whole_page

# The comments that once hid a script from old browsers.
_OPENING = r"^(?:(?://|/\*)?\s*+(?:<!\[CDATA\[(?://>)?|<!--(?://-->)?)\s*+(?:\*/)?\s*+)+"
_CLOSING = r"(?:(?:(?://|/\*)\s*)?(?:(?:--><!)?\]\]>|-->)\s*(?:\*/)?\s*)+$"


def read_json(accessor: Accessor, context: CompileContext, source: Read | None = None) -> Reader:
    if accessor.arguments and source:
        raise QueryError("this ::json already has its text", accessor.span, "take the attribute out")
    text_of = source or (attribute(accessor, context).read if accessor.arguments else _raw_text)

    def read(page: Page, node: RawNode) -> Any:
        text = text_of(page, node)  # Or a part of other JSON.
        return parsed_json(text, page, context.diagnostics) if isinstance(text, str) else text

    return Reader(read, "JSON")


def read_jsonld(accessor: Accessor, context: CompileContext) -> Many:
    return typed_objects(accessor, context, [json_ld])


def typed_objects(
    accessor: Accessor, context: CompileContext, syntaxes: Sequence[Callable[[Page, Diagnostics], LinkedData]]
) -> Many:
    """From the first syntax that has any, as a page often says the same in several."""
    wanted = accessor.arguments[0].text if accessor.arguments else None

    def search(page: Page) -> Iterator[Item]:
        for syntax in syntaxes:
            objects = page.remember(syntax, partial(syntax, page, context.diagnostics)).objects(wanted)
            if first := next(objects, None):
                yield first
                yield from objects
                return

    def find(page: Page, _: RawNode) -> Iterator[Item]:
        # Copies of a tee share one search, so that many rows do not repeat it.
        return copy(page.remember((wanted, *syntaxes), lambda: tee(search(page), 1)[0]))

    return Many(find, "JSON", shared=whole_page)


def _raw_text(page: Page, node: RawNode) -> str:
    return page.tree.raw_text(node)


def parsed_json(text: str, page: Page, diagnostics: Diagnostics) -> Any:
    return _parsed(text, read_statement, page, diagnostics)


def _parsed(text: str, read: Callable[[str], Any], page: Page, diagnostics: Diagnostics) -> Any:
    if not (body := text.strip()):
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


def json_ld(page: Page, diagnostics: Diagnostics) -> LinkedData:
    tree, data = page.tree, LinkedData()
    for node in tree.having("type", "script"):
        media_type = (tree.attribute(node, "type") or "").partition(";")[0].strip().lower()
        if media_type == "application/ld+json":
            _parsed(tree.raw_text(node), lambda text: data.add(read_sequence(text)), page, diagnostics)
    return data
