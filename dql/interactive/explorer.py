"""What an interactive front end needs from a session besides running statements."""

from __future__ import annotations

import os
from typing import NamedTuple

from dql.api.reference import ReferenceEntry
from dql.api.session import Session
from dql.api.workspace import Scope
from dql.database import Database, reported_at
from dql.dom.page import check_read_options
from dql.execution.results import Rows
from dql.language.syntax import Select
from dql.scan.runner import Runner


class Table(NamedTuple):
    name: str
    columns: list[str]


class Explorer:
    def __init__(self, session: Session) -> None:
        self._workspace = session._workspace

    def select(self, select: Select, runner: Runner) -> Rows:
        return self._workspace.executor(runner).select(select)

    def runner(self) -> Runner:
        """Over the default documents, as they now are."""
        return self._workspace.runner(self._workspace.current_corpus()())

    @property
    def scope(self) -> Scope:
        """What a statement with no FROM would read."""
        return self._workspace.scope

    @property
    def overruled(self) -> list[str]:
        """The session's options that win over what the last USE asked for."""
        used, scope = self._workspace.defaults, self.scope
        asked = {"documents": used.documents, "engine": used.engine}
        return [name for name, value in asked.items() if value not in (None, getattr(scope, name))]

    def choose_engine(self, engine: str) -> None:
        """As the session's `engine` option does, this wins over USE."""
        self._workspace.engine = check_read_options(self._workspace.read_options._replace(engine=engine)).engine

    def open(self, db: str | os.PathLike[str]) -> None:
        """Keep tables in this file from now on. If it cannot be opened, nothing changes."""
        opened = Database(db)
        self._workspace.database.close()
        self._workspace.database = opened

    def tables(self) -> list[Table]:
        """Views and `_` too."""
        with reported_at(None):
            listed = self._workspace.database.fetch("SELECT name, column_names FROM (SHOW ALL TABLES) ORDER BY name")
            return [Table(*row) for row in listed.fetchall()]


def functions() -> list[ReferenceEntry]:
    """DuckDB's functions on values. It uses a database of its own, so any thread may call it."""
    listing = r"""
        SELECT function_name || '(' || array_to_string(parameters, ', ') || ')', coalesce(description, '')
        FROM duckdb_functions()
        WHERE function_type IN ('scalar', 'aggregate', 'macro') AND regexp_full_match(function_name, '[a-z]\w*')
            AND NOT regexp_matches(function_name, '^(pg|icu_collate)_')
        QUALIFY row_number() OVER (PARTITION BY function_name ORDER BY description IS NULL, len(parameters)) = 1
        ORDER BY function_name"""
    with Database().connection as connection:
        found = connection.sql(listing).fetchall()
    return [
        ReferenceEntry("Functions", usage, " ".join(help_.replace("`", "").split()).split(". ")[0])
        for usage, help_ in found
    ]
