"""What ::date, ::datetime and ::duration take from a node."""

from __future__ import annotations

import re

from dql.dom.page import Page
from dql.dom.tree import RawNode, Tree
from dql.values.marked_text import marked_text
from dql.values.reader import Read

_TIME_TAGS = frozenset(["time", "relative-time", "local-time", "time-ago"])


def time_text(useful: str) -> Read:
    """Reads a node's text, with each <time> as its `datetime` if that starts with a match of `useful`."""
    is_useful = re.compile(useful).match

    def stated(tree: Tree, node: RawNode) -> str | None:
        written = tree.attribute(node, "datetime") if tree.tag(node) in _TIME_TAGS else None
        return written if written and is_useful(written) else None

    return lambda page, node: stated(page.tree, node) or marked_text(page, node, stated)


def language_of(page: Page, node: RawNode | None) -> str:
    """The code of the language that is declared for the node, without its region."""
    tree, below = page.tree, []
    known: dict[RawNode, str] = page.remember(language_of, lambda: {None: ""})  # Nodes share their ancestors.
    while node not in known:
        if tree.is_element(node) and (tag := tree.attribute(node, "lang")):
            known[node] = re.split("[-_]", tag.strip().lower())[0][:3]
        else:
            below.append(node)
            node = tree.parent(node)
    known.update(dict.fromkeys(below, known[node]))
    return known[node]
