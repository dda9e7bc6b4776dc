"""Where a node stands in its page's source."""

from __future__ import annotations

import re

from dql.dom.page import Page
from dql.dom.tree import RawNode


def source_lines(page: Page) -> list[str]:
    return page.remember(source_lines, lambda: re.split(r"\r\n?|\n", page.tree.source()))


def column_of(page: Page, node: RawNode, line: str) -> int:
    """Parsers give no column for text, and lxml none at all. Then it is found by counting its like on the line."""
    tree = page.tree
    tag = tree.tag(node)
    if not tree.is_element(node):
        start = (
            min(column_of(page, parent, line), len(line))
            if _shares_line(page, parent := tree.parent(node), node)
            else 0
        )
        return max(start, line.find(tree.raw_text(node).strip().partition("\n")[0][:40], start))
    if column := tree.column(node):
        return column
    alike = [each for each in tree.descendants() if tree.tag(each) == tag and _shares_line(page, each, node)]
    markup = rf"<!--.*?-->|<({re.escape(tag)})(?![^\s/>])(?:(?<=<script).*?</script)?|<script\b.*?</script"
    starts = [found.start() for found in re.finditer(markup, line, re.IGNORECASE) if found[1]]
    return dict(zip(alike, starts, strict=False)).get(node, 0)


def _shares_line(page: Page, other: RawNode, node: RawNode) -> bool:
    return page.tree.is_element(other) and page.tree.line(other) == page.tree.line(node)
