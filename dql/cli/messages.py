"""What a command says beside its results, and what it does when no one reads those."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from dql.language.errors import Error
from dql.output.messages import error as error
from dql.output.messages import note as note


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


def notes_and_errors(notes: Iterable[str], errors: Iterable[Error]) -> None:
    for text in notes:
        note(text)
    for problem in errors:
        error(problem)
