"""A file in a zip or tar."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import Any, NamedTuple

# Opens a file by its path from a HAR's folder.
Beside = Callable[[str], "io.BufferedReader[Any]"]


class Member(NamedTuple):
    path: str
    size: int  # As its header states.
    open: Callable[[], io.BufferedReader[Any]]  # Good only until the next member is asked for.
    transparent: bool = False  # Left out of the names of the documents that it holds.
    beside: Beside | None = None  # Where its archive can be read in any order.
