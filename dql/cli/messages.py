"""Errors and notes, on standard error."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from dql.language.errors import Error, printable


def error(problem: Error) -> None:
    _say("error", "red", str(problem))


def note(text: str) -> None:
    _say("note", "yellow", printable(text))


@contextmanager
def despite_closed_pipe() -> Iterator[None]:
    """For verdicts: `dql check | head` must not turn a failure into a success."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        abandon_output()


def abandon_output() -> None:
    """Or Python would try again to flush standard output as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _say(label: str, style: str, text: str) -> None:
    from dql.output.screen import Screen

    screen = Screen(sys.stderr)
    screen.print(f"{screen.styled(label + ':', style)} {text}")
