"""What a session keeps from one script to the next."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakSet

from dql.dom.page import Loading
from dql.engine.database import Database
from dql.engine.dispatch import Dispatcher
from dql.index.store import Store
from dql.language import syntax
from dql.language.errors import Error
from dql.sources.corpus import Base, Corpus
from dql.sources.network import Network
from dql.sources.pipes import Pipes
from dql.sources.resolve import resolve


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


class Workspace:
    """What a session keeps from one script to the next."""

    def __init__(
        self, db: Any, jobs: int | None, loading: Loading, engine: str | None, documents: syntax.Documents | None
    ) -> None:
        self._db = db
        self.jobs = jobs
        self.store: Store | None = Store()  # None to ignore the index.
        self.loading = loading
        self.engine = engine  # This and `documents` win over USE.
        self.documents = documents
        self.defaults = Defaults()
        self.dispatcher = Dispatcher(jobs)
        self.pipes = Pipes()
        self.outputs: list[str] = []
        self.runs: WeakSet[Generator[Any, None, None]] = WeakSet()  # Those left unfinished must end before DuckDB.

    @cached_property
    def database(self) -> Database:
        """Opened late, so that workers start while DuckDB loads."""
        return Database(self._db)

    def loading_under(self, defaults: Defaults) -> Loading:
        return self.loading._replace(engine=self.engine or defaults.engine or "browser")

    def documents_under(self, defaults: Defaults) -> syntax.Documents | None:
        """Those that replace `USE FEED(…)` are feeds too, unless they say otherwise."""
        if not (self.documents and defaults.documents):
            return self.documents or defaults.documents
        kinds = {location.kind for location in defaults.documents.locations}
        kind = kinds.pop() if len(kinds) == 1 else None
        locations = (each.replace(kind=each.kind or kind) for each in self.documents.locations)
        return self.documents.replace(locations=tuple(locations))

    def current_corpus(self) -> Callable[[], Corpus]:
        """Lists the default documents afresh at each call."""
        defaults = self.defaults
        if (documents := self.documents_under(defaults)) is None:
            raise Error("there are no documents yet", None, "USE ./pages sets them")
        return lambda: self.resolve(documents, defaults.folder, defaults.base)

    def resolve(
        self, documents: syntax.Documents, folder: str = "", base: Base | None = None, network: Network | None = None
    ) -> Corpus:
        remembers = self.store is not None and self.store.exists()
        network = network or Network(self.loading.limits)
        return resolve(documents, folder, base, self.pipes, network, remembers, self.outputs)

    @property
    def scope(self) -> Scope:
        used = self.defaults
        engine = self.engine or used.engine or "browser"
        return Scope(self.documents_under(used), used.folder, engine, used.base.url if used.base else None)

    def close(self) -> None:
        for run in list(self.runs):
            with suppress(ValueError):  # Another thread is in it.
                run.close()
        self.dispatcher.close()
        if self.store:
            self.store.close()
        if "database" in vars(self):
            self.database.close()
