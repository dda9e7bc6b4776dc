"""A set of documents, in order. A big one is mostly a list of names, which become documents only to be read."""

from __future__ import annotations

import hashlib
import os
import zlib
from collections import Counter, deque
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import accumulate, groupby, islice
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin

from dql.language.errors import NoDocuments, Span
from dql.sources.attempts import Attempts
from dql.sources.container import Container
from dql.sources.document import USUAL_RATIO, Document
from dql.sources.files import PLAIN_ENDINGS
from dql.sources.measure import measure, signature
from dql.sources.skipped import Skipped
from dql.util.credentials import public

_MEASURED_AT_ONCE = 10_000


class Base(NamedTuple):
    """BASE: the address of a folder. Files below `folders` keep their address in any set.

    With `is_exact` it is URL: the address of each document itself.
    """

    written: str
    folders: tuple[str, ...] = ()
    is_exact: bool = False
    files: frozenset[str] = frozenset()  # Those that URL was given for.
    is_for_others: bool = False  # The set is not USE's, so only those files have the address.

    @property
    def url(self) -> str:
        return public(self.written)

    def of(self, corpus: Corpus) -> Base:
        """Once USE's documents are known."""
        if not self.is_exact:
            return self._replace(folders=tuple(corpus.origin.folders))
        return self._replace(files=frozenset(corpus.paths()))

    def for_others(self) -> Base:
        """For the documents of a statement's own FROM."""
        return self._replace(is_for_others=self.is_exact)

    def address(self, path: str, folder: str) -> str | None:
        if self.is_exact:
            return None if self.is_for_others and os.path.realpath(path) not in self.files else self.url
        folder = next((known for known in self.folders if path.startswith(os.path.join(known, ""))), folder)
        return self.address_below(os.path.relpath(path, folder))

    def address_below(self, path: str) -> str:
        if self.is_exact:
            return self.url
        below = os.fsencode(path.replace(os.sep, "/"))
        # A saved `page.php?id=3` keeps its query.
        relative = quote(below, safe="/?=&%+,;:@!$'()*[]")
        return urljoin(self.url.removesuffix("/") + "/", "./" + relative)


class Shelf(NamedTuple):
    """What the ordinary pages of one pattern share. Each is named `prefix` and then its path below the folder."""

    prefix: str
    folder: str
    real_folder: str
    kind: str | None
    base: Base | None

    def document(self, name: str, size: int, place: int) -> Document:
        below = name[len(self.prefix) :]
        url = self.base and self.base.address(os.path.join(self.folder, below), self.folder)
        return Document(name, size, f"{self.real_folder}/{below}", url=url, kind=self.kind, place=place)


Entry = Shelf | Document | Container


class Origin(NamedTuple):
    """What named the set."""

    span: Span
    spelling: str
    folders: list[str]
    entries: int


class Corpus:
    """`names` and `entries` run side by side. A container is one entry, however many documents it holds."""

    def __init__(self, names: list[str], entries: list[Entry], origin: Origin, skipped: Skipped) -> None:
        self.names = names
        self.origin = origin
        self.skipped = skipped
        self._entries = entries
        self._places: Sequence[int] = range(len(names))
        self.wanted: set[str] | None = None
        self.has_errors = False  # A crawl's error responses are among its documents.
        self._is_judged = False
        self._whole: Corpus | None = None  # What it is a subset of.
        self._measuring: list[Future[Any]] | None = None

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Document]:
        yield from self.dealt(self._expand)
        self.require_documents()

    def dealt(self, expand: Callable[[Container, int], Iterator[Any]]) -> Iterator[Any]:
        """The documents, with whatever `expand` makes of each container: documents, or things that hold them."""
        if (wanted := self.wanted) is None:
            return self._all(expand)
        kept = (each for each in self._all(expand) if not isinstance(each, Document) or each.name in wanted)
        return islice(kept, len(wanted)) if expand == self._expand else kept

    def _all(self, expand: Callable[[Container, int], Iterator[Any]]) -> Iterator[Any]:
        self.skipped.restart(self._is_judged, self._saved_pages())
        for name, entry, size, place in zip(self.names, self._entries, self._measures[0], self._places, strict=True):
            if isinstance(entry, Shelf):
                yield entry.document(name, size, place)
            elif isinstance(entry, Document):
                yield entry._replace(place=place)
            else:
                yield from expand(entry, place)

    def _expand(self, container: Container, place: int) -> Iterator[Document]:
        given: set[str] = set()

        def admits(response: Document) -> bool:
            if response.problem:  # A live URL, which is requested once.
                return True
            if not (response.is_error_response or response.requested):
                return False
            if response.name in given or not (self.wanted or self._attempts.stands(response)):
                return False
            given.add(response.name)
            return True

        return self.skipped.expand(container, place, admits if self.has_errors else None)

    @cached_property
    def _attempts(self) -> Attempts:
        """Only the rest of the set can tell whether an error was retried, so the first one costs a reading of it."""
        ahead = Skipped()
        ahead.restart(True, self._saved_pages())
        for entry, place in zip(self._entries, self._places, strict=True):
            if isinstance(entry, Container):
                deque(ahead.expand(entry, place), 0)
        return ahead.attempts

    def _saved_pages(self) -> Iterator[Document]:
        """The files of `dql fetch`, which supersede earlier failures even where the index spares reading them."""
        if self.has_containers:
            runs = (self._whole or self)._runs
            yield from (entry for entry, _, _ in runs if isinstance(entry, Document) and entry.requested)

    def judged(self) -> Corpus:
        """For assertions: a live URL's error response is left to them, as a crawl's is, and is not unreadable."""
        if not self.has_containers:
            return self
        judged = copy(self)
        judged._is_judged = True
        return judged

    def with_errors(self) -> Corpus:
        """With the last error response of each page that never came."""
        if not self.has_containers:
            return self
        wider = copy(self)
        wider.has_errors = True
        return wider

    def carrying(self, columns: Collection[str]) -> Corpus:
        """For a scan that reads no other columns of the rows of PAGES(…)."""
        if not any(each.has_columns for each in self.containers):
            return self
        narrower = copy(self)
        narrower._entries = [each.carrying(columns) if isinstance(each, Container) else each for each in self._entries]
        return narrower

    def require_documents(self) -> None:
        """Once it has been read: only then is it known whether its containers held any."""
        if self.wanted is None and len(self.skipped.empty) == self.origin.entries:
            message, *hints = reversed(self.skipped.of_containers())
            self.skipped.entries, self.skipped.empty = Counter(), []  # The error says it all.
            raise NoDocuments(message, self.origin.span, *hints)

    @cached_property
    def _runs(self) -> list[tuple[Entry, int, int]]:
        """Each entry, with the stretch of places that it fills."""
        runs, start = [], 0
        for entry, members in groupby(self._entries):
            runs.append((entry, start, start := start + len(list(members))))
        return runs

    @property
    def containers(self) -> list[Container]:
        return [entry for entry, _, _ in self._runs if isinstance(entry, Container)]

    @cached_property
    def has_containers(self) -> bool:
        """If so, its length and size say little about how much there is to parse."""
        return bool(self.containers)

    def start_measuring(self, executor: Executor) -> None:
        """Have workers look at the files meanwhile. On a big set, that is most of what an indexed query costs."""
        if self._measuring is None and "_measures" not in vars(self):
            self._measuring = [executor.submit(measure, *job) for job in self._jobs()]

    def _jobs(self) -> Iterator[tuple[str, str, int]]:
        shelved: dict[Shelf, list[str]] = {}
        for entry, start, stop in self._runs:
            if isinstance(entry, Shelf):
                shelved.setdefault(entry, []).extend(self.names[start:stop])
        for shelf, names in shelved.items():
            for start in range(0, len(names), _MEASURED_AT_ONCE):
                paths = "\0" + "\0".join(names[start : start + _MEASURED_AT_ONCE])
                yield (
                    shelf.real_folder,
                    paths.replace("\0" + shelf.prefix, "\0")[1:],
                    _reading_key(Document(".html", kind=shelf.kind)),
                )

    @cached_property
    def _measures(self) -> tuple[list[int], list[int]]:
        try:
            measured = [future.result() for future in self._measuring or ()]
        except Exception:  # The workers were stopped, or one died.
            measured = []
        measured = measured or [measure(*job) for job in self._jobs()]
        shelved = [[number for each in measured for number in each[column]] for column in (0, 1)]
        totals: Counter[Shelf] = Counter()
        for entry, start, stop in self._runs:
            if isinstance(entry, Shelf):
                totals[entry] += stop - start
        offsets = dict(zip(totals, [0, *accumulate(totals.values())], strict=False))
        sizes: list[int] = []
        signatures: list[int] = []
        for entry, start, stop in self._runs:
            if isinstance(entry, Shelf):
                first, offsets[entry] = offsets[entry], offsets[entry] + stop - start
                sizes += shelved[0][first : offsets[entry]]
                signatures += shelved[1][first : offsets[entry]]
            else:
                sizes += [entry.size] * (stop - start)
                signatures += [_signature(entry)] * (stop - start)
        return sizes, signatures

    @property
    def signatures(self) -> list[int]:
        """For each entry, a number that changes whenever its content may have; 0 for what is no plain file."""
        return self._measures[1]

    @cached_property
    def size(self) -> int:
        return sum(self._measures[0])

    @cached_property
    def work(self) -> int:
        """About how many bytes there are to parse."""
        packed = (entry for entry, _, _ in self._runs if not isinstance(entry, Shelf))
        return self.size + (USUAL_RATIO - 1) * sum(
            each.size for each in packed if isinstance(each, Container) or each.codings
        )

    @cached_property
    def identity(self) -> Hashable:
        """Equal for two sets that give the same documents under the same names."""
        described = [
            (entry.identity if isinstance(entry, Container) else _described(entry), stop)
            for entry, _, stop in self._runs
        ]
        return hashlib.sha256((repr(described) + "\0".join(self.names)).encode()).digest()

    @property
    def real_folders(self) -> list[str]:
        return sorted(set(map(os.path.realpath, self.origin.folders)))

    def files(self) -> list[int]:
        """The places of the entries that are single files on disk."""
        runs = ((entry, range(start, stop)) for entry, start, stop in self._runs if not isinstance(entry, Container))
        return [place for entry, places in runs if isinstance(entry, Shelf) or entry.path for place in places]

    def paths(self) -> Iterator[str]:
        """The real paths of those files."""
        for place in self.files():
            entry = self._entries[place]
            document = entry.document(self.names[place], 0, place) if isinstance(entry, Shelf) else entry
            if isinstance(document, Document) and document.path:
                yield document.path

    def at(self, places: list[int]) -> Corpus:
        columns: tuple[list[Any], ...] = (self.names, self._entries, *self._measures)
        names, entries, sizes, signatures = (list(map(column.__getitem__, places)) for column in columns)
        subset = Corpus(names, entries, self.origin, self.skipped)
        subset._places, subset.has_errors = places, self.has_errors
        subset._is_judged, subset._whole = self._is_judged, self._whole or self
        vars(subset)["_measures"] = sizes, signatures
        return subset

    def only(self, names: set[str]) -> Corpus:
        """Those documents, wherever they are. It stops once it has them, so it keeps no count of what it skips."""
        pairs = enumerate(zip(self.names, self._entries, strict=True))
        subset = self.at([place for place, (name, entry) in pairs if name in names or isinstance(entry, Container)])
        subset.wanted, subset.skipped = names, Skipped()
        return subset


def _described(entry: Shelf | Document) -> object:
    return entry if isinstance(entry, Shelf) else (entry.path, entry.url, entry.kind, hash(entry.data))


def _reading_key(document: Document) -> int:
    name = "" if document.name.endswith(PLAIN_ENDINGS) else document.name.rpartition("/")[2]
    return zlib.crc32(f"{name} {document.kind} {document.charset} {document.status} {document.media_type}".encode())


def _signature(entry: Document | Container) -> int:
    if isinstance(entry, Document) and entry.path and not entry.problem:
        with suppress(OSError):
            return signature(os.stat(entry.path), _reading_key(entry))
    return 0
