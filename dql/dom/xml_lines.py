"""Where XML's nodes start. libxml2's own lines stop at 65,535, give the end of a start tag, and leave out text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lxml import etree

from dql.dom.lxml import TextNode
from dql.dom.tree import RawNode

Place = tuple[int, int]  # Line and column.

_QUOTED = r""""[^"]*"|'[^']*'"""
_MARKUP = re.compile(
    rf"""<!\[CDATA\[.*?\]\]>|<\?xml\s.*?\?>
    |<!DOCTYPE(?:{_QUOTED}|\[(?:<!--.*?-->|{_QUOTED}|[^\]])*+\]|[^>])*+>
    |(?P<node><!--.*?-->|<\?.*?\?>|<(?:{_QUOTED}|[^>])*+>)""",
    re.DOTALL | re.VERBOSE,
)


def _marks(source: str) -> Iterator[tuple[Place, Place]]:
    """Where each tag, comment and instruction starts and ends. An empty tag both opens and closes."""
    line, line_start, counted = 1, 0, 0

    def place(offset: int) -> Place:
        nonlocal line, line_start, counted
        line += source.count("\n", counted, offset)
        line_start = source.rfind("\n", counted, offset) + 1 or line_start
        counted = offset
        return line, offset - line_start

    for found in _MARKUP.finditer(source):
        if found["node"]:
            yield from [(place(found.start()), place(found.end()))] * (2 if found[0].endswith("/>") else 1)


def source_places(root: RawNode, source: str) -> dict[RawNode, Place]:
    events = list(etree.iterwalk(root.getroottree(), events=("start", "end", "comment", "pi")))
    marks = list(_marks(source))
    if len(marks) != len(events):  # An entity brought in elements of its own.
        return {node: (node.sourceline, 0) for _, node in events if node.sourceline}
    places: dict[RawNode, Place] = {}
    for (event, node), (start, (line, column)) in zip(events, marks, strict=True):
        places.setdefault(node, start)
        text = TextNode(node, event != "start")
        if data := text.data:
            blank_lines = data.count("\n", 0, len(data) - len(data.lstrip()))
            places[text] = (line + blank_lines, 0 if blank_lines else column)
    return places
