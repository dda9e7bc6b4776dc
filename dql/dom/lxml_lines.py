"""Source lines for lxml's HTML tree.

libxml2's own stop at 65,535, give the end of a start tag, and leave out text. So each line number is
written into a copy of the source, and read back from the same node of that copy's tree.
"""

from __future__ import annotations

import re

from dql.dom.tree import TEXT, RawNode, Tree

_ATTRIBUTE = "dql-source-line"
_FENCE = "\ue000"
_MARK = re.compile(rf"\s*{_FENCE}([0-9]{{1,12}}){_FENCE}")
# A mark at one of these places changes no structure, even inside a script, a comment or an attribute.
_PLACES = re.compile(
    r"(?P<tag><[a-zA-Z][^\s/<>]*(?<![-!])(?=[\s/>]))|<!--(?!-?>)|(?:>|\A)\s*+(?=[^\s<\x00])",
    re.ASCII,
)


def marked(markup: str) -> str:
    line, counted = 1, 0

    def mark(place: re.Match[str]) -> str:
        nonlocal line, counted
        line += markup.count("\n", counted, place.end())
        counted = place.end()
        return place[0] + (f" {_ATTRIBUTE}={line} " if place["tag"] else f"{_FENCE}{line}{_FENCE}")

    return _PLACES.sub(mark, markup)


def source_lines(tree: Tree, marked_tree: Tree) -> dict[RawNode, int]:
    lines: dict[RawNode, int] = {}
    line = 1  # Counted on from the last mark, for text and comments that have none.
    for node, twin in zip(tree.descendants(), marked_tree.descendants(), strict=False):
        if tree.tag(node) != marked_tree.tag(twin):
            break  # The marks did change the structure: no line is better than a wrong one.
        if tree.is_element(node):
            if (written := marked_tree.attribute(twin, _ATTRIBUTE) or "").isdecimal():
                lines[node] = line = int(written)
            continue
        data = tree.raw_text(node)
        blank_lines = data.count("\n", 0, len(data) - len(data.lstrip())) if tree.tag(node) == TEXT else 0
        mark = _MARK.match(marked_tree.raw_text(twin))
        lines[node] = int(mark[1]) if mark else line + blank_lines
        line = lines[node] + data.count("\n") - blank_lines
    return lines
