"""Finds the files that a path, folder or glob names."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from dql.sources.document import os_cause
from dql.sources.signatures import extension_of, names_an_asset

_WILDCARD = re.compile(r"[*?\[]")


class Found(NamedTuple):
    """A file, or a folder that could not be listed."""

    path: str  # Spelt as the pattern spells it.
    real: str
    size: int = 0
    linked: bool = False
    problem: str | None = None


class Search:
    """One pattern's walk. `start` is where a relative pattern starts."""

    def __init__(self, pattern: str, start: str) -> None:
        self.start = start
        self.passed_over: set[str] = set()
        literal = os.path.lexists(os.path.join(start, pattern)) or not _WILDCARD.search(pattern)
        parts = re.split(f"[/{re.escape(os.sep)}]", pattern)
        fixed = len(parts) if literal else next(n for n, part in enumerate(parts) if _WILDCARD.search(part))
        # The part before any wildcard, which is also what BASE stands for.
        self.folder = "/".join([*parts[:fixed], ""]) if not literal else pattern
        self._parts = [part for part in parts[fixed:] if part] or ["**"]
        if self._parts[-1] == "**" or (fixed < len(parts) and not parts[-1]):
            self._parts.append("*")
        # Someone who writes *.txt means those files.
        self._wanted = extension_of(self._parts[-1])
        self._visited: set[tuple[str, int]] = set()

    def files(self) -> list[Found]:
        real = os.path.realpath(os.path.join(self.start, self.folder))
        found: list[Found] = []
        pending = [(self.folder, real, 0)]
        linked: list[tuple[str, str, int]] = []
        # Links wait until the real folders are done, so that a file gets its real name.
        while pending or linked:
            folder, real, level = (pending or linked).pop()
            for entry, next_level in self._entries(folder, real, level, found):
                path = os.path.join(folder, entry.name)
                if next_level is None:
                    found += self._file(entry, path)
                elif entry.is_symlink():
                    linked.append((path, os.path.realpath(entry.path), next_level))
                else:
                    pending.append((path, entry.path, next_level))
        return found

    def _entries(
        self, folder: str, real: str, level: int, found: list[Found]
    ) -> Iterator[tuple[os.DirEntry[str], int | None]]:
        """Each entry that fits, with the pattern's next level for a folder and None for a file."""
        if (real, level) in self._visited:
            return
        self._visited.add((real, level))
        try:
            entries = sorted(os.scandir(real), key=lambda entry: entry.name, reverse=True)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            found.append(Found(folder or ".", real, problem=os_cause(error)))
            return
        folders = {entry.name for entry in entries if _is_folder(entry)}
        while self._parts[level] == "**":
            yield from ((entry, level) for entry in entries if entry.name in folders and entry.name[0] != ".")
            level += 1
        part, last = self._parts[level], level == len(self._parts) - 1
        fits = re.compile(("" if part[0] == "." else r"(?!\.)") + fnmatch.translate(part)).match
        for entry in entries:
            if (entry.name in folders) != last and fits(entry.name):
                yield entry, None if last else level + 1

    def _file(self, entry: os.DirEntry[str], path: str) -> list[Found]:
        if names_an_asset(entry.name) and extension_of(entry.name) != self._wanted:
            self.passed_over.add(entry.path)
            return []
        linked = entry.is_symlink()
        real = os.path.realpath(entry.path) if linked else entry.path
        try:
            size = entry.stat().st_size
        except OSError as error:
            return [Found(path, real, 0, linked, os_cause(error))]
        return [Found(path, real, size, linked)] if entry.is_file() else []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads to itself; reading it reports that.
        return False


def display_name(path: str) -> str:
    name = os.path.normpath(path).replace(os.sep, "/")
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")
