"""`.outline`: a corpus's merged structure, cut down to what is most stable."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from itertools import count

from rich.cells import cell_len

from dql.index.statistics import Outline
from dql.output.chart import percent
from dql.output.screen import Screen, clip
from dql.util.text import printable

_DEPTH_DISCOUNT = 0.93
_SIBLING_DISCOUNT = 0.97


def write_outline(roots: Sequence[Outline], screen: Screen, most: int) -> bool:
    """Shows at most that many branches. Returns whether some were left out."""
    chosen = _most_stable(roots, most)
    width = screen.width
    screen.print(screen.styled("share per doc", "bold"))
    pending = [(root, "", "") for root in reversed(roots) if id(root) in chosen]
    is_cut = len(pending) < len(roots)
    while pending:
        branch, lead, indent = pending.pop()
        children = [child for child in branch.children if id(child) in chosen]
        hidden = len(branch.children) - len(children)
        is_cut |= hidden > 0
        each = f"{branch.per_document:,.1f}".removesuffix(".0")
        figures = f"{percent(branch.share):>5} {'' if each == '1' else '×' + each:>7}  "
        more = f"  +{hidden:,}" * (hidden > 0)
        label = clip(printable(branch.label), max(20, width - cell_len(figures + lead + more)))
        style = "cyan" if branch.share >= 0.9 else "dim"
        screen.print(figures + screen.styled(lead, "dim") + screen.styled(label, style) + screen.styled(more, "dim"))
        for place, child in enumerate(reversed(children)):
            pending.append((child, indent + ("├ " if place else "└ "), indent + ("│ " if place else "  ")))
    return is_cut


def _most_stable(roots: Sequence[Outline], most: int) -> set[int]:
    """Common branches first. Depth and a long run of siblings count against one, so no corner takes all the room."""
    chosen: set[int] = set()
    waiting: list[tuple[float, int, float, Outline]] = []
    serial = count()

    def offer(branches: Sequence[Outline], weight: float) -> None:
        for place, branch in enumerate(branches):
            # A leaf says less about the structure than a branch that holds others.
            worth = branch.share * weight * _SIBLING_DISCOUNT**place * (1 if branch.children else 0.7)
            heapq.heappush(waiting, (-worth, next(serial), weight, branch))

    offer(roots, 1)
    while waiting and len(chosen) < most:
        *_, weight, branch = heapq.heappop(waiting)
        chosen.add(id(branch))
        offer(branch.children, weight * _DEPTH_DISCOUNT)
    return chosen
