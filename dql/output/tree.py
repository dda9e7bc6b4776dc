"""The `tree` format."""

from __future__ import annotations

from collections import Counter

from rich.cells import cell_len

from dql.execution.results import Branch, Prose, Rows, Tree
from dql.output.screen import Screen, clip, shown
from dql.output.table import spread, write_table


def write_tree(stream: Rows | Tree, screen: Screen) -> str:
    """Returns a line that sums the result up."""
    if isinstance(stream, Rows):
        if not isinstance(stream, Prose):
            stream.notes.append("these rows belong to no single document, so they are shown as a table")
        return write_table(stream, screen)
    width = screen.width
    pending = [(document, "", "") for document in reversed(stream.branches)]
    while pending:
        branch, lead, indent = pending.pop()
        screen.print(screen.styled(lead, "dim") + _line(branch, screen, max(40, width - len(lead)), not lead))
        for place, child in enumerate(reversed(branch.children)):
            pending.append((child, indent + ("├─ " if place else "└─ "), indent + ("│  " if place else "   ")))
    if stream.shape.count_column is None or not stream.branches:
        return ""
    name = stream.columns[stream.shape.count_column]
    totals = (branch if branch.values else branch.children[0] for branch in stream.branches)
    return spread(Counter(dict(branch.values).get(name) or 0 for branch in totals))


def _line(branch: Branch, screen: Screen, width: int, is_document: bool) -> str:
    place = f"  line {branch.line}" if branch.line else ""
    values = "".join(f"  {shown(name, width)}: {shown(value, width)}" for name, value in branch.values)
    room = width - len(place)
    label = shown(branch.label, 4096)
    if not is_document:
        label = clip(label, max(room // 2, room - cell_len(values)))
    values = clip(values, max(20, room - cell_len(label)))
    return screen.styled(label, "bold" if is_document else "cyan") + screen.styled(place, "dim") + values
