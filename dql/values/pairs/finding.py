"""Every label inside a node, with its value."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from dql.dom.hidden import is_hidden
from dql.dom.page import Page
from dql.dom.text import is_read
from dql.dom.tree import RawNode
from dql.values.pairs.marks import COLONS, key_of, near_marks
from dql.values.pairs.pair import Pair
from dql.values.pairs.rows import pairs_by_row
from dql.values.pairs.siblings import pairs_among

_UNLABELLED = frozenset(["head", "select", "textarea", "button", "svg", "math", "pre", "code"])
_TITLES = frozenset(["a", "h1", "h2", "h3", "h4", "h5", "h6", "title", "caption", "cite"])  # "Dune: Part Two"
_LARGE = 1000  # In characters. In more text, it pays to find first where labels can be.
_TABLE_PARTS = frozenset(["table", "thead", "tbody", "tfoot"])


def pairs_in(page: Page, top: RawNode, clue: str = "") -> dict[str, list[Pair]]:
    """By `key_of` the label, in the page's order. Several under one key have different values.

    A label gives way to the same one where that is surer, or shown, or not inside some other label's value.
    With a `clue`, in lower case, only the parts of the page whose text has it are searched.
    """
    return page.remember((pairs_in, top, clue), lambda: _grouped(page, _walk(page, top, clue)))


def pairs_at(page: Page, parent: RawNode) -> list[Pair]:
    """Those whose label is one of its children."""
    return page.remember((pairs_at, parent), lambda: _among_children(page, parent, page.tree.tag(parent), True))


def _among_children(page: Page, parent: RawNode, tag: str, in_plain_text: bool) -> list[Pair]:
    if tag == "tr":
        return _in_row(page, parent)
    return [] if tag in _TABLE_PARTS else pairs_among(page, parent, in_plain_text)


def _walk(page: Page, top: RawNode, clue: str) -> Iterable[tuple[Pair, int]]:
    """Each pair, with the number of values that it is inside."""
    tree = page.tree
    is_large = len(page.text(top)) > _LARGE  # This one walk also reads everything below.
    marked = (
        page.remember(near_marks, lambda: near_marks(tree)) if is_large and not clue and page.whole is page else None
    )
    pending: list[tuple[RawNode, int, bool, Pair | None]] = [(top, 0, False, None)]
    while pending:
        node, depth, in_title, pair = pending.pop()
        if pair:
            yield pair, depth
            continue
        if not tree.is_element(node) or not (text := page.text(node)) or (clue and clue not in text.casefold()):
            continue
        if marked is not None and node not in marked and not any(map(text.__contains__, COLONS)):
            continue
        tag = tree.tag(node)
        if node != top and (tag in _UNLABELLED or not is_read(tree, node)):
            continue
        in_title = in_title or (tag in _TITLES and node != top)
        pairs = _among_children(page, node, tag, not (depth or in_title))
        labels = {each.node: each for each in pairs}
        values = {piece for each in pairs if not each.doubt for piece in each.pieces}
        pending += [
            (child, depth + (child in values), in_title, labels.get(child))
            for child in reversed(tree.children(node))
            if child in labels or tree.is_element(child)
        ]


def _in_row(page: Page, row: RawNode) -> list[Pair]:
    table = next((each for each in page.tree.ancestors(row) if page.tree.tag(each) == "table"), None)
    if table is None:
        return []
    return page.remember((pairs_by_row, table), partial(pairs_by_row, page, table)).get(row, [])


def _grouped(page: Page, found: Iterable[tuple[Pair, int]]) -> dict[str, list[Pair]]:
    groups: dict[str, list[tuple[Pair, int]]] = {}
    for pair, depth in found:
        groups.setdefault(key_of(pair.label), []).append((pair, depth))
    return {key: _rivals(page, group) if len(group) > 1 else [group[0][0]] for key, group in groups.items()}


def _rivals(page: Page, group: list[tuple[Pair, int]]) -> list[Pair]:
    tree = page.tree

    def rank(pair: Pair, depth: int) -> tuple[bool, bool, int]:
        around = filter(tree.is_element, (pair.node, *tree.ancestors(pair.node)))
        return bool(pair.doubt), any(is_hidden(tree, each) for each in around), depth

    ranks = [rank(*each) for each in group]
    best = min(ranks)
    by_value: dict[str | None, Pair] = {}
    for (pair, _), own in zip(group, ranks, strict=True):
        if own == best:
            text = pair.text(page)
            if text == "" and (value := pair.value(page)):  # Pictures differ only in their markup.
                text = value[0].tree.html(value[1])
            by_value.setdefault(text, pair)
    return list(by_value.values())
