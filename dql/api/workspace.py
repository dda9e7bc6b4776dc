"""What a session keeps from one script to the next."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakSet

from dql.api.options import Documents, Options
from dql.database import Database
from dql.dom.page import ReadOptions
from dql.execution.executor import Executor
from dql.language import syntax
from dql.language.errors import Error, Source, Span
from dql.language.lowering import locations_of
from dql.language.parser import parse_documents
from dql.scan.dispatch import Dispatcher
from dql.scan.runner import Runner
from dql.sources.corpus import Base, Corpus
from dql.sources.document import Document, Limits
from dql.sources.resolve import resolve
from dql.util.cache import cache_folder

if TYPE_CHECKING:
    from dql.index.store import Store
    from dql.net.downloads import Connection
    from dql.net.remote import Remote
    from dql.sources.tables.table import Table


class Defaults(NamedTuple):
    """What USE has set."""

    documents: syntax.Documents | None = None
    folder: str = ""
    engine: str | None = None
    base: Base | None = None


class Scope(NamedTuple):
    """The defaults of a statement, from USE and from the session's options."""

    documents: syntax.Documents | None
    folder: str  # Where their relative paths start.
    engine: str
    base: str | None
    url: str | None


class Network:
    """A run's way to the network, which costs nothing until a URL is named."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits

    def remote(
        self, locations: Iterable[syntax.Location], seen: set[str], addresses: Callable[[str], str] | None
    ) -> Remote:
        from dql.net.remote import Remote

        return Remote(locations, self._connection, seen, addresses)

    @cached_property
    def _connection(self) -> Connection:
        from dql.net.downloads import Connection

        return Connection(self.limits)

    def close(self) -> None:
        if connection := vars(self).pop("_connection", None):
            connection.close()


class Workspace:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.read_options = options.read_options
        self.engine = options.engine  # This and `documents` win over USE.
        self.documents = None if options.documents is None else named_documents(options.documents)
        self.outputs = [os.fspath(path) for path in options.outputs]
        self.defaults = Defaults()
        self.pipes: dict[str, Any] = {}
        # Only a worker can be stopped inside compiled code, so a deliberate limit gets workers.
        isolates = options.timeout != Options().timeout
        self.dispatcher = Dispatcher(
            options.jobs,
            cluster=options.cluster,
            isolates=isolates,
            on_progress=options.on_progress,
            page_cache=options.page_cache,
        )
        self._store: Store | None = None
        self.runs: WeakSet[Generator[Any, None, None]] = WeakSet()  # Those left unfinished must end before DuckDB.

    @cached_property
    def database(self) -> Database:
        """Opened late, so that workers start while DuckDB loads."""
        return Database(self.options.db)

    @property
    def store(self) -> Store | None:
        """The index, unless it is to be ignored or nothing has been indexed."""
        if not self._store and self.options.use_index and (cache_folder() / "index").is_dir():
            from dql.index.store import Store

            self._store = Store()
        return self._store

    def runner(self, corpus: Corpus, defaults: Defaults | None = None) -> Runner:
        return Runner(corpus, self.read_options_under(defaults or self.defaults), self.dispatcher)

    def executor(self, runner: Runner) -> Executor:
        return Executor(runner, self.database, self.store)

    def read_options_under(self, defaults: Defaults) -> ReadOptions:
        return self.read_options._replace(engine=self.engine or defaults.engine or "browser")

    def documents_under(self, defaults: Defaults) -> syntax.Documents | None:
        """Those that replace `USE FEED(…)` are feeds too, unless they say otherwise."""
        if not (self.documents and defaults.documents):
            return self.documents or defaults.documents
        kinds = {location.kind for location in defaults.documents.locations}
        kind = kinds.pop() if len(kinds) == 1 else None
        locations = (each.replace(kind=each.kind or kind) for each in self.documents.locations)
        return self.documents.replace(locations=tuple(locations))

    def current_corpus(self) -> Callable[[], Corpus]:
        """Lists the default documents afresh at each call, which may come from another thread."""
        defaults = self.defaults
        if (documents := self.documents_under(defaults)) is None:
            raise Error("there are no documents yet", None, "USE ./pages sets them")
        if any(each.is_table for each in documents.locations):  # Only this thread may use the database.
            corpus = self.resolve(documents, defaults.folder, defaults.base)
            return lambda: corpus
        return lambda: self.resolve(documents, defaults.folder, defaults.base)

    def resolve(
        self, documents: syntax.Documents, folder: str = "", base: Base | None = None, network: Network | None = None
    ) -> Corpus:
        remembers = self.store is not None
        network = network or Network(self.read_options.limits)
        return resolve(documents, folder, base, self.pipes, network, remembers, self.outputs, self)

    def pages(self, location: syntax.Location) -> list[Document]:
        from dql.api.held import mapped_pages

        return mapped_pages(location, location.held and location.held.value)

    def table(self, location: syntax.Location) -> tuple[Table, list[Document]]:
        from dql.api.held import frame_table, stored_table

        if location.held:
            return frame_table(location, location.held.value), []
        return stored_table(location, self.database)

    @property
    def scope(self) -> Scope:
        used = self.defaults
        engine = self.engine or used.engine or "browser"
        address = used.base.url if used.base else None
        base, url = (None, address) if used.base and used.base.is_exact else (address, None)
        return Scope(self.documents_under(used), used.folder, engine, base, url)

    def close(self) -> None:
        for run in list(self.runs):
            with suppress(ValueError):  # Another thread is in it.
                run.close()
        self.dispatcher.close()
        if self._store:
            self._store.close()
        if "database" in vars(self):
            self.database.close()


def rereadable(given: Documents) -> Documents:
    """An iterator of paths becomes a list."""
    return list(given) if isinstance(given, Iterator) else given


def named_documents(given: Documents) -> syntax.Documents:
    """Paths and globs as they are, what FROM takes (`[a, b]`, `XML(…)`, `PAGES(…)`), or names with their markup."""
    if isinstance(given, Mapping) or hasattr(given, "__arrow_c_stream__"):
        span = Span(Source("$pages", "documents"), 0, 6)
        return syntax.Documents(span, (syntax.Location(span, "pages", held=syntax.Held(given)),))
    locations: list[syntax.Location] = []
    for place in [given] if isinstance(given, str | os.PathLike) else given:
        text = os.fspath(place)
        if re.fullmatch(r"(?is)\[.*\]|(html|xml|feed|pages)\s*\(.*\)", text) and not os.path.lexists(text):
            locations += [each.replace(from_script=False) for each in parse_documents(text).locations]
        else:
            locations += locations_of(text, Span(Source(text, "documents"), 0, len(text)))
    return syntax.Documents(Span(Source("[]", "documents"), 0, 2), tuple(locations))
