"""Resolves what FROM names into a set of documents."""

from __future__ import annotations

import hashlib
import os
import sys
from collections import Counter
from collections.abc import Hashable, Iterator
from copy import copy
from functools import cached_property
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote, urljoin

from dql.language.errors import NoDocuments, QueryError, nearest, plural
from dql.language.syntax import Documents, Location
from dql.sources.container import Container
from dql.sources.document import Document, Limits, os_cause
from dql.sources.files import Found, Search
from dql.sources.manifest import Manifests
from dql.sources.network import Network
from dql.sources.urls import is_url


class Pipes:
    """Keeps what pipes gave, so that every statement of a session can read them."""

    def __init__(self) -> None:
        self._kept: dict[str, bytes] = {}

    def read(self, path: str) -> bytes:
        if path not in self._kept:
            with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
                self._kept[path] = file.read()
        return self._kept[path]


class Base(NamedTuple):
    """BASE: the address of a folder. Files below `folders` keep their address in any set."""

    url: str
    folders: tuple[str, ...] = ()

    def address(self, path: str, folder: str) -> str:
        folder = next((known for known in self.folders if path.startswith(os.path.join(known, ""))), folder)
        below = os.fsencode(os.path.relpath(path, folder).replace(os.sep, "/"))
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
        self._network = network or Network(limits)
        self._urls: set[str] = set()
        self._manifests = Manifests()
        self._limits = limits
        self._wanted: set[str] | None = None
        self._in_containers: Counter[str] = Counter()  # What they held that was passed over.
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
        self.size = sum(document.size for document in self._documents.values())

    def __iter__(self) -> Iterator[Document]:
        self._in_containers = Counter()
        for entry in self._documents.values():
            found = entry.documents(self._in_containers) if isinstance(entry, Container) else [entry]
            yield from (each for each in found if self._wanted is None or each.name in self._wanted)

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
            (key, each.name) if isinstance(each, Container) else (key, each.name, each.url, each.kind)
            for key, each in self._documents.items()
        ]
        return hashlib.sha256(repr(described).encode()).digest()

    def only(self, names: set[str]) -> Corpus:
        subset = copy(self)
        subset._documents = {
            key: each for key, each in self._documents.items() if each.name in names or isinstance(each, Container)
        }
        subset._wanted = names
        subset.size = sum(each.size for each in subset._documents.values())
        vars(subset).pop("identity", None)
        return subset

    @property
    def notes(self) -> list[str]:
        skipped = self._passed_over - self._documents.keys()
        return [f"passed over {_describe(skipped)}"] if skipped else []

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

        remote = Remote(locations, self._network, self._urls)
        self._documents[remote.name] = remote
        self._passed_over |= remote.passed_over

    def _add_pipe(self, location: Location, path: str) -> None:
        try:
            data = self._pipes.read(path)
            document = Document(
                location.text, len(data), data=data, url=self._base and self._base.url, kind=location.kind
            )
        except OSError as error:
            document = Document(location.text, problem=os_cause(error))
        self._documents.setdefault(path, document)

    def _add_files(self, location: Location, found: list[Found], start: str, folder: str) -> None:
        self.folders.append(folder := os.path.abspath(os.path.join(start, folder)))
        unlinked = {file.real for file in found if not file.linked}
        for file in sorted(found):
            if file.real in self._documents or (file.linked and file.real in unlinked):
                continue
            url = self._base and self._base.address(os.path.abspath(os.path.join(start, file.path)), folder)
            document = Document(
                _display_name(file.path), file.size, file.real, url=url, kind=location.kind, problem=file.problem
            )
            self._documents[file.real] = self._manifests.describe(document)


def _display_name(path: str) -> str:
    name = os.path.normpath(path).replace(os.sep, "/")
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")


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
