"""Resolves what FROM names into a corpus."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any, Protocol

from dql.language.errors import NoDocuments, OutputIsInput, QueryError
from dql.language.syntax import Documents, Location
from dql.sources.compression import codings_named
from dql.sources.container import Container
from dql.sources.corpus import Base, Corpus, Entry, Origin, Shelf
from dql.sources.document import DAMAGE, Document, Limits, cause_of
from dql.sources.files import MANIFEST, FileWalk, Found, Listing, display_name
from dql.sources.refusals import UNLESS_ENCODED, other_format, refusal, table_advice
from dql.sources.screening import HIDDEN, begins_as_page, is_cache_file, names_a_page, reason_by_bytes
from dql.sources.signatures import ROW_FORMATS, TABLES, extension_of, first_bytes_of, is_archive, unpacked_head
from dql.sources.skipped import Skipped, describe_files
from dql.sources.urls import is_url
from dql.util.text import nearest, os_cause

if TYPE_CHECKING:
    from dql.sources.manifest import Manifest
    from dql.sources.tables.table import Table


class Network(Protocol):
    """What dql.net gives, for the URLs among the documents."""

    limits: Limits

    def remote(self, locations: Iterable[Location], seen: set[str], addresses: Callable[[str], str] | None) -> Any:
        """A Container, with the files that it `passed_over`."""


class Memory(Protocol):
    """What a session gives, for the documents that are in no file."""

    def pages(self, location: Location) -> list[Document]: ...

    def table(self, location: Location) -> tuple[Table, list[Document]]:
        """With the documents that it is known to lack."""


def resolve(
    documents: Documents,
    folder: str,
    base: Base | None,
    pipes: dict[str, Any],
    network: Network,
    remembers: bool,
    outputs: Iterable[str],
    memory: Memory,
) -> Corpus:
    """The documents in order, each once. Relative paths start at `folder`. `remembers` allows kept listings.

    `pipes` keeps what each pipe gave. `outputs` are files that are about to be replaced, so none may be documents.
    """
    if not documents.locations:
        raise NoDocuments("the list of documents is empty", documents.span)
    found = _Resolver(folder, base, pipes, network, remembers)
    for remote, run in groupby(documents.locations, lambda location: is_url(location.text) and not location.columns):
        if remote:
            found.add_urls(run)
        else:
            for location in run:
                if location.held or location.is_table:
                    found.add_held(location, memory)
                else:
                    found.add(location)
    for output in outputs:
        if os.path.isfile(output) and found.has(os.path.realpath(output)):
            message = f"{output} is one of these documents, and writing it would destroy it"
            raise OutputIsInput(message, documents.span, "write to a file outside the documents")
    found.skipped.files -= found.seen.keys()
    if found.has_archives:
        from dql.sources.archives.related import relate

        found.names, found.entries = relate(found.names, found.entries, found.skipped.files)
    spelling = "\0".join(location.text for location in documents.locations)
    origin = Origin(documents.span, spelling, found.folders, len(found.names))
    return Corpus(found.names, found.entries, origin, found.skipped)


class _Resolver:
    def __init__(
        self, folder: str, base: Base | None, pipes: dict[str, Any], network: Network, remembers: bool
    ) -> None:
        self._remembers = remembers
        self._folder, self._base, self._pipes, self._network = folder, base, pipes, network
        self._limits = network.limits
        self._manifests: dict[str, Manifest | None] = {}  # By folder.
        self.has_archives = False
        self._columns: dict[str, tuple[str, ...]] = {}  # Of each table.
        self._urls: set[str] = set()
        self._unseen: list[tuple[Shelf, list[str]]] = []  # Pages that join `seen` only if another location follows.
        self.seen: dict[str, Entry] = {}  # By real path.
        self.names: list[str] = []
        self.entries: list[Entry] = []
        self.folders: list[str] = []
        self.skipped = Skipped()

    def add(self, location: Location) -> None:
        while self._unseen:
            shelf, paths = self._unseen.pop()
            self.seen |= dict.fromkeys((os.path.join(shelf.real_folder, path) for path in paths), shelf)
        start = self._folder if location.from_script else ""
        if location.columns:
            return self._add_tables(location, start)
        pattern = location.text
        if not os.path.lexists(os.path.join(start, pattern)):
            pattern = os.path.expanduser(pattern)
        path = os.path.join(start, pattern)
        if not pattern or "\0" in pattern:
            raise QueryError("this is no path", location.span, "the working folder is .")
        if pattern == "-" or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)):
            return self._add_pipe(location, "-" if pattern == "-" else path)
        if os.path.isfile(path):
            folder, name = os.path.split(pattern)
            listing = Listing([], [Found(name, os.path.realpath(path), named=True)], set())
            return self._add_files(location, _screened(listing, location, folder), start, folder)
        search = FileWalk(pattern, start, self._remembers)
        listing = _screened(search.files(), location, search.folder)
        if not listing.plain and not listing.others:
            raise _nothing_found(location, search, listing)
        self.skipped.files |= listing.passed_over
        return self._add_files(location, listing, start, search.folder)

    def add_held(self, location: Location, memory: Memory) -> None:
        if location.columns:
            name = location.text if location.is_table else f"${location.text}"
            return self._add_rows(name, name, location, *memory.table(location))
        for page in memory.pages(location):
            own = page.name if is_url(page.name) else page.url
            url = base.address_below(page.name) if (base := self._own_base) and (base.is_exact or not own) else own
            if f"\0{page.name}" in self.seen:
                raise QueryError(f"two pages are named {page.name}", location.span)
            self._append(f"\0{page.name}", page._replace(url=url, kind=location.kind or page.kind))
        return None

    def _add_tables(self, location: Location, start: str) -> None:
        from dql.sources.tables.files import copied_pipe, open_table, table_files

        if is_url(location.text) or "\0" in location.text:
            raise QueryError("PAGES reads files on this machine", location.span, "download the table first")
        files, others = (["-"], set()) if location.text == "-" else table_files(location, start)
        self.skipped.files |= others
        for written in files:
            name, path, copy = display_name(written), "-" if written == "-" else os.path.join(start, written), None
            try:
                if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
                    key = f"PAGES({path})"
                    copy = self._pipes[key] = self._pipes.get(key) or copied_pipe(path)
                real = copy.name if copy else os.path.realpath(path)
                self._add_rows(
                    real,
                    name,
                    location,
                    open_table(copy.name if copy else os.path.abspath(path), name, location, self._limits, copy),
                )
            except DAMAGE as error:
                self._append(path, Document(name, problem=cause_of(error)))

    def _add_rows(
        self, key: str, name: str, location: Location, table: Table, lacking: Iterable[Document] = ()
    ) -> None:
        from dql.sources.tables.table import Pages

        if self._columns.setdefault(key, location.columns) != location.columns:
            hint = "their documents would have the same names; read each column in a select of its own"
            raise QueryError(f"{name} is read twice, with different columns", location.span, hint)
        self._append(key, Pages(name, table, location, self._limits, self._own_base, list(lacking)))

    def has(self, real: str) -> bool:
        return real in self.seen or any(_has(paths, real, shelf.real_folder) for shelf, paths in self._unseen)

    def add_urls(self, locations: Iterator[Location]) -> None:
        remote = self._network.remote(locations, self._urls, self._addresses)
        if remote.name:  # Or the set has them all already.
            self._append(remote.identity, remote)
        self.skipped.files |= remote.passed_over

    def _append(self, key: str, entry: Document | Container) -> None:
        if key not in self.seen:
            self.seen[key] = entry
            self.names.append(entry.name)
            self.entries.append(entry)

    def _add_pipe(self, location: Location, path: str) -> None:
        from dql.sources.archives.archive import Archive
        from dql.sources.pipes import Spool, read_pipe

        try:
            given = self._pipes[path] = self._pipes[path] if path in self._pipes else read_pipe(path, self._limits)
        except OSError as error:
            return self._append(path, Document(location.text, problem=os_cause(error)))
        if isinstance(given, Spool):
            self.has_archives = True
            archive = Archive(location.text, given.size, given.open, self._limits, location.kind, self._addresses)
            return self._append(path, archive)
        if refused := _refused(location, "", location.text, given):
            raise refused
        url = self._own_base and self._own_base.url
        return self._append(path, Document(location.text, len(given), data=given, url=url, kind=location.kind))

    def _add_files(self, location: Location, listing: Listing, start: str, written: str) -> None:
        self.folders.append(folder := os.path.abspath(os.path.join(start, written)))
        prefix = display_name(os.path.join(written, "x"))[:-1]
        shelf = Shelf(prefix, folder, os.path.realpath(os.path.join(start, written)), location.kind, self._base)
        plain = listing.plain
        if self.seen:
            plain = [path for path in plain if os.path.join(shelf.real_folder, path) not in self.seen]
        self._unseen.append((shelf, plain))
        unlinked = {file.real for file in listing.others if not file.linked}
        done = 0
        for file in [*sorted(listing.others), None]:
            before = bisect_left(plain, file.path) if file else len(plain)
            self.names += [prefix + path for path in plain[done:before]] if prefix else plain[done:before]
            self.entries += [shelf] * (before - done)
            done = before
            if file and not (file.linked and (file.real in unlinked or _has(plain, file.real, shelf.real_folder))):
                self._add_file(location, file, os.path.join(written, file.path), folder)

    def _add_file(self, location: Location, file: Found, written: str, folder: str) -> None:
        name, size, problem = display_name(written), 0, file.problem
        try:
            size = os.path.getsize(file.real)
        except OSError as error:
            problem = problem or os_cause(error)
        last = name.rpartition("/")[2]
        if is_cache_file(file.real):
            from dql.sources.archives.scrapy_cache import ScrapyCache

            real, shown = (os.path.normpath(os.path.join(path, "../../..")) for path in (file.real, written))
            self._append(real, ScrapyCache(display_name(shown), self._limits, location.kind))
            if file.real not in self.seen and isinstance(cache := self.seen[real], ScrapyCache):
                self.seen[file.real] = cache
                cache.add(file.real, size)
        elif not problem and file.is_archive:
            from dql.sources.archives.archive import Archive

            self.has_archives = True
            self._append(file.real, Archive.at(file.real, name, self._limits, location.kind, self._addresses))
        else:
            url = self._base and self._base.address(os.path.join(folder, file.path), folder)
            page = Document(
                name, size, file.real, url=url, kind=location.kind, problem=problem, codings=codings_named(last)
            )
            entry = manifest.describe(page) if (manifest := self._manifest(file.real)) else page
            if url and self._base and self._base.is_exact and isinstance(entry, Document):
                entry = entry._replace(url=url)
            self._append(file.real, entry)

    def _manifest(self, path: str) -> Manifest | None:
        folder = os.path.dirname(path)
        if folder not in self._manifests:
            self._manifests[folder] = None
            if os.path.lexists(os.path.join(folder, MANIFEST)):
                from dql.sources.manifest import Manifest

                self._manifests[folder] = Manifest(folder)
        return self._manifests[folder]

    @property
    def _own_base(self) -> Base | None:
        """For documents that are no files, and so cannot be known again outside USE."""
        return self._base if self._base and not self._base.is_for_others else None

    @property
    def _addresses(self) -> Callable[[str], str] | None:
        """For a zip or tar, BASE stands for its top."""
        return self._own_base and self._own_base.address_below


def _screened(listing: Listing, location: Location, folder: str) -> Listing:
    """Looks into each file whose name does not say that it is a page, once. A table that is asked for is an error."""
    kept, caches = [], []
    for file in listing.others:
        name = file.path.rpartition("/")[2]
        if file.problem or (names_a_page(name) and (name[0] != "." or file.named)) or is_cache_file(file.real):
            kept.append(file)
            continue
        first_bytes = first_bytes_of(file.real)
        if "." not in name and begins_as_page(first_bytes):  # In a mirror, these may be most of the files.
            kept.append(file)
        elif not file.named and (reason := reason_by_bytes(name, partial(bytes, first_bytes))):
            if reason != HIDDEN or begins_as_page(first_bytes):
                listing.passed_over.add(file.real)
        elif is_archive(name, first_bytes):
            kept.append(file._replace(is_archive=True))
        elif not (refused := _refused(location, folder, file.path, first_bytes, file.real)):
            kept.append(file)
        elif file.named:
            raise refused
        else:
            caches.append(refused)
            listing.passed_over.add(file.real)
    if caches and not (kept or listing.plain):
        raise caches[0]
    return listing._replace(others=kept)


def _refused(location: Location, folder: str, path: str, first_bytes: bytes, real: str = "") -> QueryError | None:
    name = path.rpartition("/")[2]
    form = other_format(name, unpacked_head(name, first_bytes))
    if location.kind or not form or form in UNLESS_ENCODED:
        return None
    shown = "standard input" if location.text == "-" else display_name(os.path.join(folder, path))
    columns = []
    if real and form in (*ROW_FORMATS, TABLES["json"]):
        from dql.sources.tables.files import form_of, likely_columns

        form, columns = form_of(real) or form, likely_columns(real)
    what, advice = refusal(form, location.text, columns)
    return QueryError(f"{shown} is {what}", location.span, advice)


def _has(paths: list[str], real: str, real_folder: str) -> bool:
    below = os.path.relpath(real, real_folder)
    return paths[(place := bisect_left(paths, below)) : place + 1] == [below]


def _nothing_found(location: Location, search: FileWalk, listing: Listing) -> NoDocuments:
    hints = []
    folder = os.path.join(search.start, search.folder).rstrip("/") or "."
    if listing.passed_over:
        are_tables = all(extension_of(path) in TABLES for path in listing.passed_over)
        advice = (
            table_advice(TABLES[extension_of(min(listing.passed_over))], location.text)
            if are_tables
            else "to read one anyway, name it"
        )
        hints.append(f"it holds only {describe_files(listing.passed_over)}; {advice}")
    elif "#" in location.text and os.path.isfile(archive := folder.partition("#")[0]):
        hints.append(f"read the whole archive, and pick by doc: FROM {archive} WHERE :root AND doc = '…'")
    elif not os.path.exists(folder):
        parent, name = os.path.split(folder)
        hints.append(f"there is no {os.path.abspath(folder)}")
        if os.path.isdir(parent or ".") and (guess := nearest(name, _names_in(parent or "."))):
            hints.append(f"did you mean {location.text.replace(name, guess)}?")
    elif "**" not in location.text and any(FileWalk(search.folder or ".", search.start).files()[:2]):
        hints.append(f"for every document below that folder, try: {search.folder or '.'}")
    return NoDocuments(f"no documents in {location.text}", location.span, *hints)


def _names_in(folder: str) -> list[str]:
    return os.listdir(folder) if os.access(folder, os.R_OK) else []
