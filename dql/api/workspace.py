"""What a session keeps from one script to the next."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

from dql.dom.page import Loading
from dql.engine.database import Database
from dql.engine.dispatch import Dispatcher
from dql.language import syntax
from dql.sources.corpus import Base
from dql.sources.pipes import Pipes


class Defaults(NamedTuple):
    """What USE has set."""

    documents: syntax.Documents | None = None
    folder: str = ""
    engine: str | None = None
    base: Base | None = None


class Workspace:
    """What a session keeps from one script to the next."""

    def __init__(
        self, db: Any, jobs: int | None, loading: Loading, engine: str | None, documents: syntax.Documents | None
    ) -> None:
        self._db = db
        self.loading = loading
        self.engine = engine  # This and `documents` win over USE.
        self.documents = documents
        self.defaults = Defaults()
        self.dispatcher = Dispatcher(jobs)
        self.pipes = Pipes()

    @cached_property
    def database(self) -> Database:
        """Opened late, so that workers start while DuckDB loads."""
        return Database(self._db)

    def close(self) -> None:
        self.dispatcher.close()
        if "database" in vars(self):
            self.database.close()
