"""Documents' names below their set, by which two crawls of a site are paired."""

from __future__ import annotations

import os
import re
from collections.abc import Collection

from dql.sources.corpus import Corpus
from dql.sources.files import display_name
from dql.sources.urls import is_url

_ADDRESS = re.compile(r"(?is)(?:^|#)(https?://.*)")
_ARCHIVE = re.compile(r"\.\w+#")


class SetNames:
    def __init__(self, corpus: Corpus) -> None:
        self._entries = set(corpus.names)
        self._has_containers = corpus.has_containers
        folders, spelling = corpus.origin.folders, corpus.origin.spelling
        self._folder = display_name(os.path.commonpath(folders)).rstrip("/") + "/" if folders else ""
        is_one = len(corpus) == 1 and corpus.names[0] in (spelling, display_name(os.path.expanduser(spelling)))
        self._file = corpus.names[0] if is_one else None  # The set is this one page or archive.

    def __contains__(self, name: str) -> bool:
        if name in self._entries:
            return True
        holders = (name[: found.start()] for found in re.finditer("#", name))
        return self._has_containers and (is_url(name) or any(holder in self._entries for holder in holders))

    def is_one_page(self, names: Collection[str]) -> bool:
        """Whether it was named as one page, going by those of its documents that gave rows."""
        return set(names) == {self._file}

    def below(self, name: str) -> str:
        """A response goes by its address alone, as crawlers name their archives by the time."""
        if name not in self:
            return name
        if address := _ADDRESS.search(name):
            return address[1]
        if self._file and name.startswith(self._file + "#"):
            return name[len(self._file) + 1 :]
        if not self._folder or is_url(name):
            return name
        return display_name(os.path.abspath(name)).removeprefix(self._folder)

    def guess_below(self, saved: Collection[str], present: Collection[str]) -> dict[str, str]:
        """The same for the names in a saved result, which does not say where its set began. `present` are this set's.

        It began where this set does if it can have. Or else where the most names then agree.
        """
        found = {name: address[1] for name in saved if (address := _ADDRESS.search(name))}
        paths = [name for name in saved if name not in found]
        shared = os.path.commonprefix(paths)  # noqa: RUF071 - A set may also end at a #.
        shared = shared[: archive.end()] if (archive := _ARCHIVE.search(shared)) else shared
        starts = [shared[: mark.end()] for mark in re.finditer("[/#]", shared)][::-1]
        known = {name: self.below(name) for name in present}
        own = {name.removesuffix(below) for name, below in known.items()}
        names = set(known.values())
        start = max(
            [each for each in starts if each in own] or [*starts, ""],
            key=lambda start: sum(path[len(start) :] in names for path in paths),
        )
        return found | {path: path[len(start) :] for path in paths}
