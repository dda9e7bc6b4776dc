"""The documents behind a run of URLs in FROM."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

from dql.language.errors import NoDocuments
from dql.language.syntax import Location
from dql.net.background import looking_ahead
from dql.net.buckets import Stored, require_driver
from dql.net.downloads import Connection, Download
from dql.sources.archives.archive import Archive
from dql.sources.compression import coding_shown, codings_named
from dql.sources.container import Container
from dql.sources.document import Document, Unreadable
from dql.sources.signatures import HEAD, is_archive_file
from dql.sources.urls import is_http, without_fragment
from dql.util.credentials import public

_USUAL_PAGE = 64 << 10  # A page's share of the progress bar, since its size is not known in advance.
_PART, _PART_OBJECTS = 8 << 20, 64


class _Wanted(NamedTuple):
    document: Document
    source: str | Stored | None  # None where listing it failed.


class Remote(Container):
    """Stores are listed at once; bodies come as they are asked for. `seen` has the names that the set holds."""

    def __init__(
        self,
        locations: Iterable[Location],
        connection: Connection,
        seen: set[str],
        addresses: Callable[[str], str] | None,
    ) -> None:
        self._addresses = addresses  # For the members of a zip or tar.
        self._connection = connection
        self._wanted: list[_Wanted] = []
        self.passed_over: set[str] = set()
        for location in locations:
            for wanted in self._named_by(location):
                name = wanted.document.name
                if (key := without_fragment(name) if is_http(name) else name) not in seen:
                    seen.add(key)
                    self._wanted.append(wanted)
        self.name = ", ".join(document.name for document, _ in self._wanted[:3])
        self.size = sum(document.progress for document, _ in self._wanted)

    @property
    def identity(self) -> str:
        return repr(([(each.name, each.kind) for each, _ in self._wanted], self._addresses and self._addresses("")))

    def portable(self) -> list[Container]:
        """Web pages are fetched here, where the limits for each host hold. Objects go in parts of a useful size."""
        if any(isinstance(each.source, str) for each in self._wanted):
            return []
        parts: list[Remote] = []
        for wanted in self._wanted:
            if not parts or parts[-1].size > _PART or len(parts[-1]._wanted) >= _PART_OBJECTS:
                parts.append(part := Remote((), Connection(self._connection.limits), set(), self._addresses))
                part.name = wanted.document.name
            parts[-1]._wanted.append(wanted)
            parts[-1].size += wanted.document.progress
        return [*parts]

    def documents(self, passed_over: Counter[str]) -> Iterator[Document]:
        for document, pending in looking_ahead((each.document, self._start(each)) for each in self._wanted):
            try:
                yield from self._opened(document, pending.result(), passed_over) if pending else [document]
            except Unreadable as problem:
                yield document._replace(problem=str(problem))

    def _named_by(self, location: Location) -> list[_Wanted]:
        document = Document(public(location.text), kind=location.kind, share=_USUAL_PAGE)
        if is_http(location.text):
            return [_Wanted(document, location.text)]
        require_driver(location)
        try:
            objects, passed_over = self._connection.downloads.listing(location.text).result()
        except Unreadable as problem:
            return [_Wanted(document._replace(problem=str(problem)), None)]
        if not objects:
            hints = ["it holds only files that are no documents; to read one anyway, name it"] if passed_over else []
            raise NoDocuments(f"no documents in {document.name}", location.span, *hints)
        self.passed_over |= passed_over
        return [_Wanted(document._replace(name=each.name, url=each.name, share=each.size), each) for each in objects]

    def _start(self, wanted: _Wanted) -> Future[Download] | None:
        if isinstance(wanted.source, str):
            return self._connection.downloads.page(wanted.source, any_type=bool(wanted.document.kind))
        return wanted.source and self._connection.downloads.stored(wanted.source)

    def _opened(self, document: Document, download: Download, passed_over: Counter[str]) -> Iterable[Document]:
        path, size, file_name, response, failure = download
        if response and response.requested and (failure or _is_blank(download)):
            found = response.describe(document._replace(path=path, size=size, kind=None))
            found = response.as_no_page(found, "error" if failure else "no body")
            return [found._replace(problem=failure or found.error)]
        if not (response and response.is_markup):
            if is_archive_file(file_name, path) or is_archive_file("", path):
                archive = Archive.at(path, document.name, self._connection.limits, document.kind, self._addresses)
                return _sharing(archive.documents(passed_over), document.progress / max(size, 1))
            document = document._replace(codings=codings_named(file_name))
            with open(path, "rb") as file:
                head = file.read(HEAD)
            if response and not (document.kind or document.codings or coding_shown(head)):
                response.require_document(head)
        document = document._replace(path=path, size=size)
        return [response.describe(document) if response else document]


def _is_blank(download: Download) -> bool:
    with open(download.path, "rb") as file:
        return all(piece.isspace() for piece in iter(lambda: file.read(HEAD), b""))


def _sharing(documents: Iterator[Document], scale: float) -> Iterator[Document]:
    """Fits an archive's progress to the share that was allowed for its URL."""
    done = 0
    for document in documents:
        before, done = done, done + document.progress
        yield document._replace(share=int(done * scale) - int(before * scale))
