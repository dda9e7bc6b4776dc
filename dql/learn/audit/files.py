"""The Python files of a scraper, and which of them an import names."""

from __future__ import annotations

import ast
import os
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath

from dql.language.errors import Error, Source, Span
from dql.learn.audit.arrivals import Libraries
from dql.learn.audit.values import LIBRARIES


class File:
    def __init__(self, source: Source) -> None:
        self.source, self.tree = source, _parsed(source)
        self.nodes = list(ast.walk(self.tree))
        self.libraries = Libraries(self.tree)
        path = PurePath(os.path.abspath(source.name))
        self.folder = path.parent
        self.path = self.folder if path.stem == "__init__" else path.with_suffix("")  # As a module.
        self._starts = [
            int(source.text.startswith("\ufeff")),
            *(each.end() for each in re.finditer(r"\r\n?|\n", source.text)),
        ]

    def span(self, first: ast.expr | ast.keyword, last: ast.expr | ast.keyword | None = None) -> Span:
        last = last or first
        end = self._offset(last.end_lineno or last.lineno, last.end_col_offset or 0)
        return Span(self.source, self._offset(first.lineno, first.col_offset), end)

    def _offset(self, line: int, column: int) -> int:
        """Python counts columns in bytes."""
        start = self._starts[line - 1]
        return start + len(self.source.text[start : start + column].encode()[:column].decode(errors="ignore"))


class Project:
    """Only the files that were given. The disk is never searched."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.files = list(map(File, sources))
        # A package hides a module of the same name.
        self.modules = {each.path: each for each in sorted(self.files, key=lambda each: each.path == each.folder)}
        self.folders = {folder for each in self.files for folder in (each.folder, *each.folder.parents)}
        self._by_name: dict[str, list[PurePath]] = defaultdict(list)
        for path in self.modules:
            self._by_name[path.name].append(path)

    def root(self, importer: File, dotted: str) -> PurePath | None:
        """The folder from which an absolute import starts: the nearest above the importer, or else the only one."""
        parts = tuple(dotted.split("."))
        if parts[0] in LIBRARIES:
            return None
        paths = [each for each in self._by_name.get(parts[-1], ()) if each.parts[-len(parts) :] == parts]
        roots = [each.parents[len(parts) - 1] for each in paths if each != importer.path]
        above = [each for each in (importer.folder, *importer.folder.parents) if each in roots]
        if found := next((each for each in above if not self._is_package(each)), None):
            return found
        if parts[0] in sys.stdlib_module_names:
            return None
        if importer.folder in above:  # It is in a package, but is run as a script.
            return importer.folder
        elsewhere = [each for each in roots if not self._is_package(each)]
        return elsewhere[0] if len(elsewhere) == 1 else None

    def _is_package(self, folder: PurePath) -> bool:
        return folder in self.modules and self.modules[folder].folder == folder


def _parsed(source: Source) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as of "\d" in a plain string.
            return ast.parse(source.text.removeprefix("\ufeff"))
    except SyntaxError as error:
        lines = source.text.split("\n")
        line = min(error.lineno or 1, len(lines))
        start = sum(len(each) + 1 for each in lines[: line - 1]) + min((error.offset or 1) - 1, len(lines[line - 1]))
        raise Error(f"this is not valid Python: {error.msg}", Span(source, start, start + 1)) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise Error(f"cannot read {source.name} as Python: {error or 'it is nested too deeply'}") from None
