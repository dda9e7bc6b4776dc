"""A node's text for reading figures from, with marks where its tags matter."""

from __future__ import annotations

import re
from collections.abc import Callable

from dql.dom.hidden import is_hidden
from dql.dom.page import Page
from dql.dom.text import BLOCKS, is_read
from dql.dom.tree import TEXT, RawNode, Tree

APART = "\0"  # Stands where tags part two runs of digits, as in <b>173</b><b>34</b>. No page text holds it.
SUP = "\1"  # Stands where a <sup> opens.

StandIn = Callable[[Tree, RawNode], str | None]  # What to read in place of an element's text.


def unmarked(text: str) -> str:
    return text.replace(APART, " ").replace(SUP, "")


def marked_text(page: Page, top: RawNode, stand_in: StandIn | None = None) -> str:
    """Hidden parts count only where no digit shows, and never in a table's cell, where they are sort keys."""
    tree = page.shown
    if not any(map(tree.is_element, tree.children(top))):
        return page.text(top)
    shown = _walk(tree, top, stand_in, with_hidden=False)
    if re.search(r"\d", shown) or tree.tag(top) in ("td", "th"):
        return shown
    return _walk(tree, top, stand_in, with_hidden=True)


def _walk(tree: Tree, top: RawNode, stand_in: StandIn | None, with_hidden: bool) -> str:
    pieces = []
    pending = list(reversed(tree.children(top)))
    while pending:
        node = pending.pop()
        if type(node) is str:
            pieces.append(node)
        elif (tag := tree.tag(node)) == TEXT:
            pieces.append(tree.raw_text(node))
        elif tag[0] != "#" and is_read(tree, node) and (with_hidden or not is_hidden(tree, node)):
            if tag == "sup" and re.fullmatch(r"\[[^\]]*\]", tree.raw_text(node).strip()):
                continue  # A footnote.
            if stand_in and (instead := stand_in(tree, node)):
                pieces.append(f"{APART} {instead}{APART} ")
                continue
            edge = f"{APART} " if tag in BLOCKS or tag in tree.data_tags else APART
            pending += [edge, *reversed(tree.children(node)), edge + SUP * (tag == "sup")]
    text = "".join(pieces)
    return re.sub(r"[\0\1\s]+", lambda edge: _edge(text, edge), text)


def _edge(text: str, edge: re.Match[str]) -> str:
    between_digits = text[edge.start() - 1 : edge.start()].isdecimal() and text[edge.end() : edge.end() + 1].isdecimal()
    gap = APART if between_digits and APART in edge[0] else " " * bool(edge[0].strip(APART + SUP))
    return gap + SUP * (SUP in edge[0])
