"""The `table` format. Rich measures and clips the cells; its own Table takes seconds for 10,000 rows."""

from __future__ import annotations

from collections import Counter

from rich.cells import cell_len

from dql.execution.results import Prose, Rows
from dql.output.cells import text_batches
from dql.output.screen import Screen, clip, clip_middle, shown
from dql.planner.sql import is_number_type
from dql.util.text import plural, printable

_NARROWEST = 6
_SPREAD_ENTRIES = 8


def write_table(stream: Rows, screen: Screen, numbered: bool = False) -> str:
    """Returns a line that sums the result up."""
    if isinstance(stream, Prose):
        for (text,) in stream:
            screen.print(printable(text))
        return ""
    width = screen.width
    keep = [4096 if name == "doc" else width for name in stream.columns]
    rows = [
        [None if cell is None else shown(cell, most) for cell, most in zip(row, keep, strict=True)]
        for batch in text_batches(stream)
        for row in batch
    ]
    numbers = [is_number_type(type_) for type_ in stream.types]
    if numbered:
        write_grid(["#", *stream.columns], [True, *numbers], [[str(n), *row] for n, row in enumerate(rows, 1)], screen)
    else:
        write_grid(stream.columns, numbers, rows, screen)
    if stream.shape.count_column is None or not rows:
        return plural(len(rows), "row")
    return spread(Counter(int(row[stream.shape.count_column] or 0) for row in rows))


def write_grid(columns: list[str], numbers: list[bool], rows: list[list[str | None]], screen: Screen) -> None:
    """The cells must be printable. `numbers` says which columns hold numbers."""
    width = screen.width
    headings = [shown(name, width) for name in columns]
    wanted = [
        max(cell_len(heading), max((4 if row[n] is None else cell_len(row[n] or "") for row in rows), default=0))
        for n, heading in enumerate(headings)
    ]
    widths = _fitted(wanted, numbers, width - 3 * len(wanted) - 1)
    clippers = [clip_middle if name == "doc" else clip for name in columns]
    bar = screen.styled("│", "dim")

    def cell(text: str | None, n: int, style: str | None) -> str:
        fitted = clippers[n]("NULL" if text is None else text, widths[n])
        padding = " " * (widths[n] - cell_len(fitted))
        if style := "dim" if text is None else style:
            fitted = screen.styled(fitted, style)
        return padding + fitted if numbers[n] else fitted + padding

    def line(cells: list[str | None], style: str | None = None) -> None:
        screen.print(f"{bar} " + f" {bar} ".join(cell(text, n, style) for n, text in enumerate(cells)) + f" {bar}")

    def rule(left: str, middle: str, right: str) -> None:
        screen.print(screen.styled(left + middle.join("─" * (each + 2) for each in widths) + right, "dim"))

    rule(*"┌┬┐")
    line([*headings], "bold")
    rule(*"├┼┤")
    for row in rows:
        line(row)
    rule(*"└┴┘")


def spread(documents_by_count: Counter[int]) -> str:
    """As in "1 match: 117 documents, 0: 2, 2: 1"."""
    (usual, documents), *others = sorted(documents_by_count.items(), key=lambda pair: (-pair[1], pair[0]))
    parts = [f"{plural(usual, 'match', 'matches')}: {plural(documents, 'document')}"]
    parts += [f"{count:,}: {documents:,}" for count, documents in others[: _SPREAD_ENTRIES - 1]]
    if rest := others[_SPREAD_ENTRIES - 1 :]:
        counts = [count for count, _ in rest]
        span = f"others from {min(counts):,} to {max(counts):,}" if len(rest) > 1 else f"{counts[0]:,}"
        parts.append(f"{span}: {sum(documents for _, documents in rest):,}")
    return ", ".join(parts)


def _fitted(wanted: list[int], numbers: list[bool], room: int) -> list[int]:
    """Narrow the widest columns until the table fits. A clipped number would mislead, so none is."""
    for most in range(min(max(wanted), room), _NARROWEST, -1):
        widths = [width if number else min(width, most) for width, number in zip(wanted, numbers, strict=True)]
        if sum(widths) <= room:
            return widths
    return [width if number else min(width, _NARROWEST) for width, number in zip(wanted, numbers, strict=True)]
