"""What `dql untemplate` and `dql suggest` share."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar

import dql
from dql.cli import messages
from dql.cli.options import given
from dql.cli.progress import ProgressBar
from dql.util.text import plural

T = TypeVar("T")


def read_with(function: Callable[..., T], options: dict[str, Any]) -> T:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="surrogateescape")  # USE must name a path as it is, UTF-8 or not.
    with closing(ProgressBar()) as bar:
        return function(**given(options), on_progress=bar if sys.stderr.isatty() else None)


def report(found: dql.Templates | dql.Suggestions, lack: dql.Error | None) -> int:
    """Say what was left out, and give the exit status. `lack` is the error if nothing was found."""
    sys.stdout.flush()
    messages.notes_and_errors(found.notes, found.errors)
    if lack:
        raise lack
    if found.strays:
        messages.note(f"set aside {plural(len(found.strays), 'page')} of no type")
    return 2 if found.errors else 0
