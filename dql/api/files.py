"""Script files."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from dql.language import syntax
from dql.language.errors import Error
from dql.language.parser import parse_script
from dql.util.text import os_cause


class Heading(NamedTuple):
    name: str
    line: int


def read_script(path: str | os.PathLike[str]) -> str:
    """`-` is standard input. The parser points at any byte that is not UTF-8."""
    try:
        if path != "-":
            return Path(path).read_bytes().decode("utf-8", "surrogateescape")
        with sys.stdin:  # Closed, so that FROM - does not take what is left for an empty page.
            return sys.stdin.buffer.read().decode("utf-8", "surrogateescape")
    except OSError as error:
        if path == "-":
            raise Error(f"cannot read standard input: {os_cause(error)}", None, "give -q or a script") from None
        hints = [f'to run it as a query, try: dql -q "{path}"'] if " " in os.fspath(path) else []
        if os.path.isdir(path):
            hints = ["name one .dql file; only dql check takes a folder of them"]
        raise Error(f"cannot read the script {os.fspath(path)}: {os_cause(error)}", None, *hints) from None


def script_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    return files_below(paths, ".dql")


def files_below(paths: Iterable[str | os.PathLike[str]], suffix: str) -> list[Path]:
    """The files themselves, and those of that kind below the folders, each once. Installed packages are left out."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        below = (each for each in sorted(path.rglob("*")) if each.suffix.lower() == suffix and not each.is_dir())
        visible = [each for each in below if not any(map(_is_foreign, each.relative_to(path).parts))]
        if path.is_dir() and not visible:
            raise Error(f"there are no {suffix} files in {path}", None, "to name the pages, use --from")
        for file in visible or [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _is_foreign(name: str) -> bool:
    return name.startswith(".") or name == "site-packages"


def assertions_in(path: str | os.PathLike[str], /, **parameters: object) -> list[Heading]:
    """A script's assertions, without running them."""
    statements = parse_script(read_script(path), parameters, os.fspath(path))
    return [Heading(each.name, each.span.line) for each in statements if isinstance(each, syntax.Assert)]
