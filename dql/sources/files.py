"""Finds the files that a path, folder or glob names."""

from __future__ import annotations

import fnmatch
import os
import re
import time
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dql.sources import listings, saved_pages
from dql.sources.measure import signature, tick_after
from dql.sources.screening import BACKUP, is_hidden_folder, may_be_page, reason_by_name
from dql.sources.signatures import extension_of, names_an_asset
from dql.util.text import os_cause

MANIFEST = ".dql-manifest.jsonl"
PLAIN_ENDINGS = (".html", ".htm")

_WILDCARD = re.compile(r"[*?\[]")
_WORTH_REMEMBERING = 5000


class Found(NamedTuple):
    """A file that needs a closer look, or a folder that could not be listed."""

    path: str  # Below the search's folder.
    real: str
    linked: bool = False
    problem: str | None = None
    named: bool = False  # By itself or by its extension, so it is never passed over.
    is_archive: bool = False  # Known once its bytes have been looked at.


class Listing(NamedTuple):
    plain: list[str]  # Ordinary pages, as sorted paths below the search's folder. Most sets have little else.
    others: list[Found]
    passed_over: set[str]


class FileWalk:
    """One pattern's walk. `start` is where a relative pattern starts."""

    def __init__(self, pattern: str, start: str, remembers: bool = False) -> None:
        self.start = start
        self._remembers = remembers
        literal = os.path.lexists(os.path.join(start, pattern)) or not _WILDCARD.search(pattern)
        parts = re.split(f"[/{re.escape(os.sep)}]", pattern)
        fixed = len(parts) if literal else next(n for n, part in enumerate(parts) if _WILDCARD.search(part))
        # The part before any wildcard, which is also what BASE stands for.
        self.folder = "/".join([*parts[:fixed], ""]) if not literal else pattern
        self.real_folder = os.path.realpath(os.path.join(start, self.folder))
        self._parts = [part for part in parts[fixed:] if part] or ["**"]
        if self._parts[-1] == "**" or (fixed < len(parts) and not parts[-1]):
            self._parts.append("*")
        self._fits = [_matcher(part, is_for_files=n == len(self._parts)) for n, part in enumerate(self._parts, 1)]
        # Someone who writes *.txt, *.orig, .* or *_files/* means those files.
        last = self._parts[-1]
        self._wanted = extension_of(last) if names_an_asset(last) else None
        self._wants_backups = reason_by_name(last) == BACKUP
        self._wants_hidden = last[0] == "."
        self._wants_parts = any(part.endswith(saved_pages.ENDINGS) for part in self._parts)
        self._listing = Listing([], [], set())
        self._companions: list[tuple[str, str]] = []  # Folders named after a page, each with that page's real path.
        self._folders: dict[str, int] = {}
        self._is_settled = remembers  # Whether those folders' signatures can vouch for the listing later.

    def files(self) -> Listing:
        listing = self._by_name()
        return _without_parts(listing, self._companions, self.real_folder) if self._companions else listing

    def _by_name(self) -> Listing:
        key = (self.real_folder, self._parts)
        if self._remembers and (kept := listings.recall(key)):
            self._companions = kept[3]
            return Listing(kept[0].split("\0"), [Found(*each) for each in kept[1]], kept[2])
        visited = set()
        pending = [("", self.real_folder, 0, False)]
        linked: list[tuple[str, str, int, bool]] = []
        # Links wait until the real folders are done, so that a file gets its real name.
        while pending or linked:
            below, real, level, is_linked = (pending or linked).pop()
            if (real, level) not in visited:
                visited.add((real, level))
                for name, next_level, is_link in self._visit(below, real, level, is_linked):
                    path = os.path.join(real, name)
                    path = os.path.realpath(path) if is_link else path
                    (linked if is_link else pending).append((f"{below}{name}/", path, next_level, is_linked or is_link))
        plain = self._listing.plain
        listing = self._listing._replace(plain=sorted(set(plain) if self._parts.count("**") > 1 else plain))
        if self._is_settled and len(listing.plain) > _WORTH_REMEMBERING:
            flat = ("\0".join(listing.plain), [tuple(each) for each in listing.others], listing.passed_over)
            listings.keep(key, self._folders, (*flat, self._companions))
        return listing

    def _visit(self, below: str, real: str, level: int, is_linked: bool) -> list[tuple[str, int, bool]]:
        """Take the folder's files. Returns the folders to go on to, with their level and whether each is a link."""
        try:
            status = os.stat(real)
            entries = list(os.scandir(real))
        except OSError as error:
            self._is_settled = False
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                self._listing.others.append(Found(below, real, problem=os_cause(error)))
            return []
        self._folders[real] = signature(status, 0)
        if self._is_settled:
            self._is_settled = (
                tick_after(status.st_ctime_ns) < time.time() and status.st_dev in listings.trusted_devices()
            )
        files, folders, links = [], [], set()
        for entry in entries:
            if entry.is_file(follow_symlinks=False):
                files.append(entry.name)
            elif entry.is_symlink():
                links.add(entry.name)
                self._is_settled = False  # What it leads to can change behind the folder's back.
                if os.path.isdir(entry.path):
                    folders.append(entry.name)
                elif os.path.isfile(entry.path) or not os.path.exists(entry.path):
                    files.append(entry.name)
            elif entry.is_dir():
                folders.append(entry.name)
        folders.sort(reverse=True)
        if not self._wants_parts and (likely := [name for name in folders if name.endswith(saved_pages.ENDINGS)]):
            beside = set(files)
            owners = ((name, saved_pages.owner(name, beside)) for name in likely)
            self._companions += [(f"{below}{name}/", os.path.join(real, page)) for name, page in owners if page]
        onward = []
        while self._parts[level] == "**":
            onward += [(name, level, name in links) for name in folders if not is_hidden_folder(name)]
            level += 1
        if level < len(self._parts) - 1:
            return onward + [(name, level + 1, name in links) for name in self._fits[level](folders)]
        self._take(self._fits[level](files), below, real, links, is_linked, files)
        return onward

    def _take(
        self, names: list[str], below: str, real: str, links: set[str], is_linked: bool, files: list[str]
    ) -> None:
        if not (is_linked or MANIFEST in files) and below.isascii():
            plain = [
                below + name
                for name in names
                if name.endswith(PLAIN_ENDINGS) and name.isascii() and name not in links and name[0] != "."
            ]
            self._listing.plain.extend(plain)
            if len(plain) == len(names):
                return
            taken = set(plain)
            names = [name for name in names if below + name not in taken]
        beside, folder = set(files), os.path.join(real, "")
        for name in names:
            path, reason = folder + name, reason_by_name(name, beside)
            named = self._is_named(name, reason)
            if reason and not named:
                self._listing.passed_over.add(path)
            else:
                is_link = name in links
                path = os.path.realpath(path) if is_link else path
                self._listing.others.append(Found(below + name, path, is_linked or is_link, named=named))

    def _is_named(self, name: str, reason: str | None) -> bool:
        if self._wanted:
            return extension_of(name) == self._wanted
        if reason:
            return reason == BACKUP and self._wants_backups
        return self._wants_hidden and not names_an_asset(name)


def _matcher(part: str, is_for_files: bool) -> Callable[[list[str]], list[str]]:
    shows = may_be_page if is_for_files else lambda name: not is_hidden_folder(name)
    if re.fullmatch(r"\*[^*?\[]*", part):  # The usual patterns, at a third of the cost.
        ending = part[1:]
        return lambda names: [name for name in names if name.endswith(ending) and (name[0] != "." or shows(name))]
    fits = re.compile(fnmatch.translate(part)).match
    return lambda names: [name for name in filter(fits, names) if name[0] != "." or part[0] == "." or shows(name)]


def _without_parts(listing: Listing, companions: list[tuple[str, str]], real_folder: str) -> Listing:
    """Less the frames and the like that a browser saved beside a page."""
    paths = sorted([*listing.plain, *(file.path for file in listing.others if not file.named)])
    parts: set[str] = set()
    for folder, page in companions:
        if inside := paths[bisect_left(paths, folder) : bisect_left(paths, folder[:-1] + "0")]:  # 0 follows /.
            with suppress(OSError):
                is_part = saved_pages.parts_of(Path(page).read_bytes(), folder[:-1])
                parts.update(path for path in inside if is_part(path[len(folder) :]))
    return Listing(
        [path for path in listing.plain if path not in parts],
        [file for file in listing.others if file.path not in parts],
        listing.passed_over | {os.path.join(real_folder, path) for path in parts},
    )


def display_name(path: str) -> str:
    name = os.path.normpath(path).replace(os.sep, "/")
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")
