"""The lists that a node is an item of."""

from __future__ import annotations

from itertools import islice, pairwise
from statistics import mode

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.features.names import class_marks

_HEIGHT = 10
_WIDEST_GRID = 12
_ITEMS = ("li", "tr", "td", "th", "dd", "dt", "option")


def lists_holding(page: Page, node: RawNode) -> list[list[RawNode]]:
    """The nearest, as a post's tags are; then any wider one, as the tags of all posts are."""
    found: list[list[RawNode]] = []
    steps: list[tuple[RawNode, bool]] = []  # From the node up, each with whether it repeats.
    for branch in islice((node, *page.tree.ancestors(node)), _HEIGHT):
        if page.tree.tag(branch) in ("body", "html", "#document") or len(found) == 2:
            break
        level = _alike(page, page.tree.parent(branch), branch)
        for step, repeats in reversed(steps):
            place = _alike(page, page.tree.parent(step), step).index(step)
            below = [_alike(page, parent, step) for parent in level]
            level = [each for some in below for each in (some if repeats else some[place : place + 1])]
        # A row's cells are of different kinds, so a cell's list is its column.
        repeats = len(level) > len(found[-1] if found else [node]) and page.tree.tag(branch) not in ("td", "th")
        found += [level] * repeats
        steps.append((branch, repeats))
    return found


def nearest_like(page: Page, node: RawNode, other: RawNode) -> RawNode:
    """Of the node and its like, the one that shares the most ancestors with the other. A grid's row counts as one."""

    def above(start: RawNode) -> set[object]:
        lineage = [start, *page.tree.ancestors(start)]
        cells = ((parent, _grid(page, parent).get(child)) for child, parent in pairwise(lineage))
        return {*lineage[1:], *((parent, place[0]) for parent, place in cells if place)}

    shared = above(other)
    likes = [node, *(each for found in lists_holding(page, node) for each in found)]
    return max(likes, key=lambda each: len(shared & above(each)))


def _alike(page: Page, parent: RawNode, model: RawNode) -> list[RawNode]:
    """Its children with the model's tag and most of its classes. A list's items need share none."""
    tree, tag = page.tree, page.tree.tag(model)

    def find() -> list[RawNode]:
        same = [each for each in tree.children(parent) if tree.tag(each) == tag and (tag[0] != "#" or page.text(each))]
        if tag in _ITEMS:
            return same
        wanted, grid = _classes(page, model), _grid(page, parent)
        if model in grid:
            same = [each for each in same if each in grid and grid[each][1] == grid[model][1]]
        classes = ((each, _classes(page, each)) for each in same)
        return [each for each, own in classes if 2 * len(wanted & own) >= max(len(wanted), len(own))]

    return page.remember((_alike, parent, model), find)


def _grid(page: Page, parent: RawNode) -> dict[RawNode, tuple[int, int]]:
    """The row and column of each child, if they are a table's cells with no element round a row.

    Each column then has a class of its own. So may cards that are laid out in columns, but those are all built alike.
    """
    tree = page.tree

    def shape(cell: RawNode) -> str:
        return next((tree.tag(each) for each in tree.children(cell) if tree.is_element(each)), "")

    def find() -> dict[RawNode, tuple[int, int]]:
        cells = [each for each in tree.children(parent) if tree.is_element(each) and tree.tag(each) not in _ITEMS]
        classes = _without_stripes([_classes(page, each) for each in cells])
        for width in range(2, min(_WIDEST_GRID, len(cells) // 2) + 1):
            own = [set.intersection(*classes[column::width]) for column in range(width)]
            if all(own) and all(
                own[column].difference(*(each for number, each in enumerate(classes) if number % width != column))
                for column in range(width)
            ):
                shapes = {mode(map(shape, cells[column::width])) for column in range(width)}
                is_table = len(shapes) > 1 or shapes == {""}
                return {each: divmod(number, width) for number, each in enumerate(cells) if is_table}
        return {}

    return page.remember((_grid, parent), find)


def _without_stripes(classes: list[set[str]]) -> list[set[str]]:
    """A stripe has its twin among them, as `oddrow` has `evenrow`. `event-date` has none."""
    present = set().union(*classes)
    twins = ((name, name.replace("odd", "even")) for name in present if "odd" in name)
    stripes = {name for pair in twins if pair[1] in present for name in pair}
    return [each - stripes for each in classes]


def _classes(page: Page, node: RawNode) -> set[str]:
    return set(class_marks(page.tree.attribute(node, "class")))
