"""Runs a script's statements in order, having checked them all first."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from dql.dom.page import Loading
from dql.engine import tables
from dql.engine.branches import with_branches
from dql.engine.database import Database
from dql.engine.dispatch import Dispatcher
from dql.engine.runner import Runner
from dql.engine.stream import Stream
from dql.language import syntax
from dql.language.errors import QueryError
from dql.sources.corpus import Base, Corpus, Pipes

# SQL after which a later statement may mean something new, and so cannot be checked ahead.
_DEFINES = re.compile(r"(?i)\b(macro|function|type|load)\b")

Step = Callable[[], Stream]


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


class Script:
    def __init__(self, workspace: Workspace, folder: str, parameters: Mapping[str, Any], tree: bool) -> None:
        self._workspace = workspace
        self._folder = folder
        self._parameters = parameters
        self._tree = tree
        self._defaults = workspace.defaults
        self._corpora: dict[tuple[Any, ...], Corpus] = {}

    def run(self, statements: Sequence[syntax.Statement], keep_last: bool) -> Iterator[Stream]:
        waiting: list[tuple[Step, bool]] = []
        last_reader = max((n for n, each in enumerate(statements) if isinstance(each, syntax.RawSql)), default=-1)
        for number, statement in enumerate(statements):
            waiting.append((self._prepare(statement), keep_last or number < last_reader))
            if isinstance(statement, syntax.RawSql) and _DEFINES.search(statement.text):
                yield from self._execute(waiting)
        yield from self._execute(waiting)

    def _execute(self, waiting: list[tuple[Step, bool]]) -> Iterator[Stream]:
        while waiting:
            step, keep = waiting.pop(0)
            stream = step()
            if keep and stream.columns and stream.branches is None and not stream.is_prose:
                stream.batches = tables.kept_as_last(stream.batches, self._workspace.database)
            try:
                yield stream
                for _ in stream.batches if keep else ():  # Later statements need all of it.
                    pass
            finally:
                getattr(stream.batches, "close", lambda: None)()

    def _prepare(self, statement: syntax.Statement) -> Step:
        workspace = self._workspace
        match statement:
            case syntax.Use():
                return self._use(statement)
            case syntax.RawSql():
                return lambda: tables.run_sql(statement, self._parameters, workspace.database)
            case syntax.Select():
                select = statement
            case syntax.CreateTable():
                select = statement.select
            case syntax.Explain(statement=syntax.Select() as select):
                pass
            case _:
                raise QueryError("assertions are not available", statement.span)
        runner = self._runner(select, scans=not isinstance(statement, syntax.Explain))
        plan = runner.plan(select)
        if isinstance(statement, syntax.Explain):
            return lambda: tables.lines_as_result("plan", runner.describe(plan), workspace.database)
        if isinstance(statement, syntax.CreateTable):
            return lambda: tables.create_table(statement, runner.stream(plan), workspace.database)
        return lambda: with_branches(select, plan, runner) if self._tree else runner.stream(plan)

    def _use(self, use: syntax.Use) -> Step:
        base = Base(use.base) if use.base else None
        self._defaults = Defaults(use.documents, self._folder, use.engine, base)
        corpus = self._corpus(None, use)
        if base:
            self._defaults = self._defaults._replace(base=base._replace(folders=tuple(corpus.folders)))
        defaults = self._defaults

        def apply() -> Stream:
            self._workspace.defaults = defaults
            return Stream()

        return apply

    def _corpus(self, documents: syntax.Documents | None, statement: syntax.Select | syntax.Use) -> Corpus:
        folder = self._folder
        if documents is None:
            documents, folder = self._workspace.documents or self._defaults.documents, self._defaults.folder
        if documents is None:
            hint = "add FROM ./pages/*, put USE ./pages; before it, or pass --from ./pages"
            raise QueryError("this statement has no documents to read", statement.span, hint)
        key = (documents, folder, self._defaults.base)
        if key not in self._corpora:
            self._corpora[key] = Corpus(documents, folder, self._defaults.base, self._workspace.pipes)
        return self._corpora[key]

    def _runner(self, select: syntax.Select, scans: bool) -> Runner:
        workspace = self._workspace
        corpus = self._corpus(select.documents, select)
        if scans:
            workspace.dispatcher.executor_for(corpus)
        loading = workspace.loading._replace(engine=workspace.engine or self._defaults.engine or "browser")
        return Runner(corpus, loading, workspace.database, workspace.dispatcher)
