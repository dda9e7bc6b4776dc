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


def report(found: dql.Templates | dql.Suggestions, is_empty: bool) -> int:
    """Say what was left out, and give the exit status."""
    sys.stdout.flush()
    messages.notes_and_errors(found.notes, found.errors)
    if is_empty:
        raise dql.Error(
            "found nothing to learn from", None, "it takes two or more pages that share a template and differ"
        )
    if found.strays:
        messages.note(f"set aside {plural(len(found.strays), 'page')} of no type")
    return 2 if found.errors else 0
