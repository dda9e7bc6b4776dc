"""::texts: the texts in a part of JSON, where schema.org allows a string, an object or a list of either."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from dql.dom.text import BLOCKS, collapse, is_read
from dql.dom.tree import TEXT, RawNode, Tree
from dql.language.errors import QueryError
from dql.language.syntax import Accessor
from dql.values.json_fields import scalar_text
from dql.values.reader import CompileContext, Read, Reader

# What stands for an object: the first that has any text, in any case.
_PROPERTIES = ("itemlistelement", "steps", "text", "name", "@value", "@list", "item")
# Angle brackets alone, as in "<5 min" or "Ada <ada@example.org>", are no markup.
_MARKUP = re.compile(r"</[a-z][a-z0-9]*\s*>|<(?:br|hr|p|li)\s*/?>|<[a-z]+\s+[\w-]+=", re.IGNORECASE)


def read_texts(accessor: Accessor, _: CompileContext, source: Read | None = None) -> Reader:
    if source is None:
        hint = "write it as ::schema('Recipe').author::texts; for the text of each match, try: ALL {…}"
        raise QueryError("::texts follows a part of a JSON value", accessor.span, hint)

    return Reader(lambda page, node: texts_of(source(page, node)) or None, "VARCHAR[]")


def texts_of(value: Any) -> list[str]:
    while isinstance(value, list) and len(value) == 1:
        [value] = value
    return _lines_of(value) if isinstance(value, str) else list(_texts(value))


def lines(tree: Tree, top: RawNode) -> list[str]:
    """A node's text, with a line for each block."""
    pieces = []
    pending = list(reversed(tree.children(top)))
    while pending:
        if (node := pending.pop()) is None:
            pieces.append("\0")
        elif (tag := tree.tag(node)) == TEXT:
            pieces.append(tree.raw_text(node))
        elif tag[0] != "#" and is_read(tree, node):
            edge = [None] * (tag in BLOCKS)
            pending += [*edge, *reversed(tree.children(node)), *edge]
    return list(filter(None, map(collapse, "".join(pieces).split("\0"))))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _texts(each)
    elif isinstance(value, dict):
        parts = {key.lower(): part for key, part in value.items()}
        if parts.get("@type") in ("HowToSection", "ItemList"):
            parts.pop("name", None)  # A heading is none of the items.
        yield from next(filter(None, (list(_texts(parts.get(name))) for name in _PROPERTIES)), ())
    elif value is not None and (text := " ".join(_lines_of(scalar_text(value)))):
        yield text


def _lines_of(text: str) -> list[str]:
    if not _MARKUP.search(text):
        return list(filter(None, map(collapse, text.splitlines())))
    from dql.dom.browser import BrowserTree

    if BLOCKS.isdisjoint(re.findall(r"<(\w+)", text.lower())):
        text = re.sub(r"(<[^<>]*>)|\n", lambda found: found[1] or "<br>", text)
    tree = BrowserTree(scalar_text(text))
    return lines(tree, tree.root)
