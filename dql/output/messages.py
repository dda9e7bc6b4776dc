"""Errors and notes, on standard error."""

from __future__ import annotations

import sys

from dql.language.errors import Error
from dql.util.credentials import masked
from dql.util.text import printable


def error(problem: Error) -> None:
    _say("error", "red", str(problem))


def note(text: str) -> None:
    _say("note", "yellow", printable(masked(text)))


def _say(label: str, style: str, text: str) -> None:
    from dql.output.screen import Screen

    screen = Screen(sys.stderr)
    screen.print(f"{screen.styled(label + ':', style)} {text}")
