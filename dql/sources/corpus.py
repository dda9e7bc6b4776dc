"""Resolves what FROM names into a set of documents."""

from __future__ import annotations

import hashlib
import os
import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import count, groupby, islice
from typing import NamedTuple
from urllib.parse import quote, urljoin

from dql.language.errors import NoDocuments, QueryError, nearest, plural
from dql.language.syntax import Documents, Location
from dql.sources.archives.archive import Archive
from dql.sources.archives.scrapy_cache import ScrapyCache, is_cache_file
from dql.sources.compression import codings_named
from dql.sources.container import Container
from dql.sources.document import USUAL_RATIO, Document, Limits, os_cause
from dql.sources.files import Found, Search, display_name
from dql.sources.manifest import Manifests
from dql.sources.network import Network
from dql.sources.pipes import Pipes, Spool
from dql.sources.signatures import is_archive_file
from dql.sources.urls import is_url

_COUNTED_AS = {"other type": "of another type", "no body": "with no body"}


class Base(NamedTuple):
    """BASE: the address of a folder. Files below `folders` keep their address in any set."""

    url: str
    folders: tuple[str, ...] = ()

    def address(self, path: str, folder: str) -> str:
        folder = next((known for known in self.folders if path.startswith(os.path.join(known, ""))), folder)
        return self.address_below(os.path.relpath(path, folder))

    def address_below(self, path: str) -> str:
        below = os.fsencode(path.replace(os.sep, "/"))
        # A saved `page.php?id=3` keeps its query.
        relative = quote(below, safe="/?=&%+,;:@!$'()*[]")
        return urljoin(self.url if self.url.endswith("/") else self.url + "/", "./" + relative)


class Corpus:
    """The documents of one FROM, in order, each once. Relative paths start at `folder`."""

    def __init__(
        self,
        documents: Documents,
        folder: str,
        base: Base | None,
        pipes: Pipes,
        limits: Limits,
        network: Network | None = None,
    ) -> None:
        self.spelling = "\0".join(location.text for location in documents.locations)
        self._network = network or Network(limits)
        self._urls: set[str] = set()
        self._manifests = Manifests()
        self._limits = limits
        self._places: list[int] | None = None
        self._wanted: set[str] | None = None
        self._in_containers: Counter[str] = Counter()  # What they held that was passed over.
        self._empty: list[str] = []  # The containers that held no documents.
        self._span = documents.span
        self.folders: list[str] = []
        self._folder = folder
        self._base = base
        self._pipes = pipes
        self._documents: dict[str, Document | Container] = {}
        self._passed_over: set[str] = set()
        if not documents.locations:
            raise NoDocuments("the list of documents is empty", documents.span)
        for remote, run in groupby(documents.locations, lambda location: is_url(location.text)):
            if remote:
                self._add_urls(run)
            else:
                for location in run:
                    self._add(location)
        self._entries = len(self._documents)  # A subset keeps the whole set's number.
        self.size = sum(document.size for document in self._documents.values())

    def __iter__(self) -> Iterator[Document]:
        if self._wanted is None:
            return self._all()
        return islice((each for each in self._all() if each.name in (self._wanted or ())), len(self._wanted))

    def _all(self) -> Iterator[Document]:
        passed_over, empty = self._in_containers, self._empty
        passed_over.clear()
        empty.clear()
        for place, entry in zip(self._places or count(), self._documents.values(), strict=False):
            if not isinstance(entry, Container):
                yield entry._replace(place=place)
                continue
            documents = (each._replace(place=place) for each in entry.documents(passed_over))
            if first := next(documents, None):
                yield first
                yield from documents
            else:
                empty.append(entry.name)
        if self._wanted is None and len(empty) == self._entries:
            hints = [f"passed over {_count(passed_over)}"] if passed_over else []
            error = NoDocuments(f"no documents in {_some(empty)}", self._span, *hints)
            passed_over.clear()  # The error says it all.
            empty.clear()
            raise error

    @cached_property
    def work(self) -> int:
        """About how many bytes there are to parse."""
        return sum(
            each.size * USUAL_RATIO if isinstance(each, Container) else each.work for each in self._documents.values()
        )

    @property
    def has_containers(self) -> bool:
        """If so, its length and size say little about how much there is to parse."""
        return any(isinstance(entry, Container) for entry in self._documents.values())

    def __len__(self) -> int:
        return len(self._documents)

    @cached_property
    def identity(self) -> Hashable:
        """Equal for two sets that give the same documents under the same names."""
        described = [
            (key, each.identity) if isinstance(each, Container) else (key, each.name, each.url, each.kind)
            for key, each in self._documents.items()
        ]
        return hashlib.sha256(repr(described).encode()).digest()

    @property
    def real_folders(self) -> list[str]:
        return sorted(set(map(os.path.realpath, self.folders)))

    @cached_property
    def names(self) -> list[str]:
        return [each.name for each in self._documents.values()]

    @cached_property
    def signatures(self) -> list[int]:
        """For each entry, a number that changes whenever its content may have; 0 for what is no plain file."""
        self.last_change = 0
        found = []
        for each in self._documents.values():
            found.append(0)
            if isinstance(each, Document) and each.path and not each.problem:
                with suppress(OSError):
                    s = os.stat(each.path)
                    self.last_change = max(self.last_change, s.st_ctime_ns)
                    how = zlib.crc32(f"{os.path.basename(each.name)} {each.kind} {each.charset}".encode())
                    found[-1] = hash((s.st_dev, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns, how))
        return found

    def at(self, places: list[int]) -> Corpus:
        entries = list(self._documents.items())
        subset = copy(self)
        subset._documents = dict(entries[place] for place in places)
        subset._places = places
        vars(subset).pop("work", None)
        subset.size = sum(each.size for each in subset._documents.values())
        return subset

    def only(self, names: set[str]) -> Corpus:
        subset = copy(self)
        subset._documents = {
            key: each for key, each in self._documents.items() if each.name in names or isinstance(each, Container)
        }
        subset._wanted = names
        subset._in_containers, subset._empty = Counter(), []  # It stops early, so its counts are not the set's.
        subset.size = sum(each.size for each in subset._documents.values())
        for cached in ("identity", "work"):
            vars(subset).pop(cached, None)
        return subset

    @property
    def notes(self) -> list[str]:
        skipped = self._passed_over - self._documents.keys()
        notes = [f"passed over {_describe(skipped)}"] if skipped else []
        if self._in_containers:
            notes.append(f"passed over {_count(self._in_containers)}")
        if self._empty:
            notes.append(f"no documents in {_some(self._empty)}")
        return notes

    def _add(self, location: Location) -> None:
        start = self._folder if location.from_script else ""
        pattern = location.text
        if not os.path.lexists(os.path.join(start, pattern)):
            pattern = os.path.expanduser(pattern)
        path = os.path.join(start, pattern)
        if not pattern or "\0" in pattern:
            raise QueryError("this is no path", location.span, "the working folder is .")
        if pattern == "-" or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)):
            return self._add_pipe(location, "-" if pattern == "-" else path)
        if os.path.isfile(path):
            found = [Found(pattern, os.path.realpath(path), os.path.getsize(path))]
            return self._add_files(location, found, start, os.path.dirname(pattern))
        search = Search(pattern, start)
        found = search.files()
        if not found:
            raise _nothing_found(location, search)
        self._passed_over |= search.passed_over
        return self._add_files(location, found, start, search.folder)

    def _add_urls(self, locations: Iterator[Location]) -> None:
        from dql.sources.remote import Remote

        remote = Remote(locations, self._network, self._urls, self._addresses)
        if remote.name:  # Or the set has them all already.
            self._documents[remote.identity] = remote
        self._passed_over |= remote.passed_over

    def _add_pipe(self, location: Location, path: str) -> None:
        entry: Document | Container
        try:
            given = self._pipes.read(path, self._limits)
            if isinstance(given, Spool):
                entry = Archive(location.text, given.size, given.open, self._limits, location.kind, self._addresses)
            else:
                url = self._base and self._base.url
                entry = Document(location.text, len(given), data=given, url=url, kind=location.kind)
        except OSError as error:
            entry = Document(location.text, problem=os_cause(error))
        self._documents.setdefault(path, entry)

    def _add_files(self, location: Location, found: list[Found], start: str, folder: str) -> None:
        self.folders.append(folder := os.path.abspath(os.path.join(start, folder)))
        unlinked = {file.real for file in found if not file.linked}
        for file in sorted(found):
            if file.real in self._documents or (file.linked and file.real in unlinked):
                continue
            if is_cache_file(file.real):
                self._add_to_cache(location, file)
                continue
            url = self._base and self._base.address(os.path.abspath(os.path.join(start, file.path)), folder)
            self._documents[file.real] = self._entry(location, file, url)

    def _entry(self, location: Location, file: Found, url: str | None) -> Document | Container:
        """What a found file becomes."""
        name = display_name(file.path)
        last = name.rpartition("/")[2]
        if not file.problem and is_archive_file(last, file.real):
            return Archive.at(file.real, name, self._limits, location.kind, self._addresses)
        codings = codings_named(last)
        page = Document(name, file.size, file.real, url=url, kind=location.kind, problem=file.problem, codings=codings)
        return self._manifests.describe(page)

    def _add_to_cache(self, location: Location, file: Found) -> None:
        real, shown = (os.path.normpath(os.path.join(path, "../../..")) for path in (file.real, file.path))
        cache = self._documents.setdefault(real, ScrapyCache(display_name(shown), self._limits, location.kind))
        if isinstance(cache, ScrapyCache):
            cache.add(file.real, file.size)

    @property
    def _addresses(self) -> Callable[[str], str] | None:
        """For a zip or tar, BASE stands for its top."""
        return self._base.address_below if self._base else None


def _count(passed_over: Counter[str]) -> str:
    reasons = ", ".join(
        f"{number:,} {_COUNTED_AS[reason]}" if reason in _COUNTED_AS else plural(number, reason)
        for reason, number in passed_over.most_common()
    )
    return f"{plural(passed_over.total(), 'archive entry', 'archive entries')} ({reasons})"


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def _describe(skipped: set[str]) -> str:
    kinds = Counter(os.path.splitext(path.partition("?")[0])[1].lower() for path in sorted(skipped))
    listed = ", ".join(kind for kind, _ in kinds.most_common(4)) + (", …" if len(kinds) > 4 else "")
    return f"{plural(len(skipped), 'file that is no document', 'files that are no documents')} ({listed})"


def _nothing_found(location: Location, search: Search) -> NoDocuments:
    hints = []
    folder = os.path.join(search.start, search.folder).rstrip("/") or "."
    if search.passed_over:
        hints.append(f"it holds only {_describe(search.passed_over)}; to read one anyway, name it")
    elif not os.path.exists(folder):
        parent, name = os.path.split(folder)
        hints.append(f"there is no {os.path.abspath(folder)}")
        if os.path.isdir(parent or ".") and (guess := nearest(name, _names_in(parent or "."))):
            hints.append(f"did you mean {location.text.replace(name, guess)}?")
    elif "**" not in location.text and Search(search.folder or ".", search.start).files():
        hints.append(f"for every document below that folder, try: {search.folder or '.'}")
    return NoDocuments(f"no documents in {location.text}", location.span, *hints)


def _names_in(folder: str) -> list[str]:
    return os.listdir(folder) if os.access(folder, os.R_OK) else []
