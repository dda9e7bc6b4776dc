"""Text for people: fitted to a width, and harmless to a terminal."""

from __future__ import annotations

import os
from typing import Any, TextIO

from rich.cells import cell_len, set_cell_size

from dql.util.text import printable

_STYLES = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "1;33", "cyan": "36", "marked": "7"}
_WIDTH_OFF_TERMINAL = 160


class Screen:
    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.is_terminal = file.isatty()
        self.coloured = self.is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    @property
    def width(self) -> int:
        if (chosen := os.environ.get("COLUMNS", "")).isdecimal() and int(chosen):
            return int(chosen)
        return (os.get_terminal_size(self.file.fileno()).columns or 80) if self.is_terminal else _WIDTH_OFF_TERMINAL

    def styled(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.coloured and text else text

    def print(self, line: str = "") -> None:
        self.file.write(line + "\n")


def shown(value: Any, width: int) -> str:
    """A value on one line, not much longer than `width`."""
    if value is None:
        return "NULL"
    return printable((value if isinstance(value, str) else _nested(value))[: width * 2 + 1])


def _nested(value: Any) -> str:
    import json

    return json.dumps(value, ensure_ascii=False, default=str)


def clip(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)) + "…"


def clip_middle(text: str, width: int) -> str:
    """For paths, which differ at their ends."""
    if cell_len(text) <= width:
        return text
    start = clip(text, width // 3 + 1)
    return start + set_cell_size(text[::-1], width - cell_len(start))[::-1]
