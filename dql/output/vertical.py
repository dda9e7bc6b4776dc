"""Rows too wide for a table: a line a value, wrapped and not clipped."""

from __future__ import annotations

from itertools import chain

from rich.cells import cell_len, chop_cells, set_cell_size

from dql.execution.results import Rows
from dql.output.cells import text_batches
from dql.output.screen import Screen, clip
from dql.util.text import printable


def write_vertical(stream: Rows, screen: Screen) -> None:
    width = screen.width
    names = [clip(printable(name), width // 3) for name in stream.columns]
    margin = max(map(cell_len, names))
    room = max(2, width - margin - 3)
    bar = screen.styled("│", "dim")
    for number, row in enumerate(chain.from_iterable(text_batches(stream)), 1):
        screen.print(screen.styled(f"── row {number} ".ljust(min(width, 60), "─"), "dim"))
        for name, cell in zip(names, row, strict=True):
            lines = [screen.styled("NULL", "dim")] if cell is None else _wrapped(cell, room)
            for place, line in enumerate(lines):
                screen.print(f"{screen.styled(set_cell_size('' if place else name, margin), 'bold')} {bar} {line}")


def _wrapped(text: str, width: int) -> list[str]:
    return [piece for line in text.split("\n") for piece in chop_cells(printable(line), width) or [""]]
