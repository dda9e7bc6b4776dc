"""Runs scripts' statements in order, having checked them all first."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from dql.api.workspace import Defaults, Workspace
from dql.engine import tables
from dql.engine.branches import with_branches
from dql.engine.runner import Runner
from dql.engine.stream import Stream
from dql.language import syntax
from dql.language.errors import DataError, NoDocuments, QueryError
from dql.language.parser import parse_script
from dql.sources.corpus import Base, Corpus
from dql.sources.network import Network

if TYPE_CHECKING:
    from dql.checks.judge import Judge
    from dql.checks.outcome import Outcome

# SQL after which a later statement may mean something new, and so cannot be checked ahead.
_DEFINES = re.compile(r"(?i)\b(macro|function|type|load)\b")

Step = Callable[[], Stream]


class Script(NamedTuple):
    statements: tuple[syntax.Statement, ...]
    folder: str  # Where its relative paths start.

    @classmethod
    def parse(cls, text: str, parameters: Mapping[str, Any], path: str | os.PathLike[str] | None) -> Script:
        return cls(parse_script(text, parameters, os.fspath(path or "query")), os.path.dirname(path or ""))


class Manner(NamedTuple):
    """How a run differs from the plainest."""

    tree: bool = False
    keep_last: bool = True
    hints: bool = False
    traced: bool = False
    apart: bool = False  # Each script starts from the session's defaults and tables, and leaves them as they were.
    diagnosed: int | None = None
    for_report: bool = False


class Run:
    def __init__(self, workspace: Workspace, parameters: Mapping[str, Any], manner: Manner) -> None:
        self._workspace = workspace
        self._parameters = parameters
        self._manner = manner
        self._defaults = workspace.defaults
        self._folder = ""
        self.network = Network(workspace.loading.limits)
        self._corpora: dict[tuple[Any, ...], Corpus] = {}
        self._judges: dict[tuple[Any, ...], Judge] = {}
        self._unreadable: list[Any] = []  # What the tables made so far are missing.

    def streams(self, scripts: Sequence[Script]) -> Iterator[Stream]:
        waiting: deque[tuple[Step, bool]] = deque()
        start = self._workspace.defaults
        for statements, self._folder in scripts:
            last_reader = max((n for n, each in enumerate(statements) if _reads_tables(each)), default=-1)
            if self._manner.apart:
                self._defaults = start
                mark, restore = self._isolation(start)
                waiting.append((mark, False))
            for number, statement in enumerate(statements):
                waiting.append((self._prepare(statement), self._manner.keep_last or number < last_reader))
                if isinstance(statement, syntax.RawSql) and _DEFINES.search(statement.text):
                    yield from self._execute(waiting)
            if self._manner.apart:
                waiting.append((restore, False))
        yield from self._execute(waiting)

    def _execute(self, waiting: deque[tuple[Step, bool]]) -> Iterator[Stream]:
        while waiting:
            step, keep = waiting.popleft()
            stream = step()
            if keep and stream.columns and stream.branches is None and not stream.is_prose:
                stream.batches = tables.kept_as_last(stream, stream.batches, self._workspace.database)
            try:
                yield stream
                for _ in stream.batches if keep else ():  # Later statements need all of it.
                    pass
            finally:
                stream.close()
            if stream.outcome is None:
                self._unreadable += stream.errors

    def _isolation(self, defaults: Defaults) -> tuple[Step, Step]:
        workspace = self._workspace
        before: set[str] = set()

        def mark() -> Stream:
            before.update(tables.in_memory(workspace.database))
            return Stream()

        def restore() -> Stream:
            for dropping in tables.in_memory(workspace.database) - before:
                workspace.database.execute(dropping)
            workspace.defaults, self._unreadable = defaults, []
            return Stream()

        return mark, restore

    def _prepare(self, statement: syntax.Statement) -> Step:
        workspace = self._workspace
        match statement:
            case syntax.Use():
                return self._use(statement)
            case syntax.RawSql():
                return lambda: tables.run_sql(statement, self._parameters, workspace.database)
            case syntax.Assert():
                return self._assert(statement)
            case syntax.Explain():
                return self._explain(statement.statement)
        select = statement.select if isinstance(statement, syntax.CreateTable) else statement
        runner = self._runner(select)
        plan = runner.plan(select)
        if isinstance(statement, syntax.CreateTable):
            return lambda: tables.create_table(statement, runner.stream(plan), workspace.database)
        if self._manner.hints and select.selectors:
            from dql.checks.judge import why_no_matches

            runner.on_no_matches = lambda names: why_no_matches(select, runner, names)
        if self._manner.traced:
            from dql.api.origin import Origin

            folder = self._folder
            return lambda: Origin(select, folder, workspace.scope, plan, runner).stream(self._manner.tree)
        return lambda: with_branches(select, plan, runner) if self._manner.tree else runner.stream(plan)

    def _explain(self, statement: syntax.Select | syntax.Assert) -> Step:
        if isinstance(statement, syntax.Select):
            runner = self._runner(statement, scans=False)
            lines = runner.describe(runner.plan(statement))
        elif statement.table:
            lines = [f"judge the table {statement.table}, reading no documents"]
        else:
            from dql.checks.claim import Claim

            runner = self._runner(statement.rows, scans=False)
            lines = runner.describe(Claim(statement, runner.plan, False).plan)
        return lambda: tables.lines_as_result("plan", lines, self._workspace.database)

    def _assert(self, assertion: syntax.Assert) -> Step:
        from dql.checks.judge import DIAGNOSED, Depth, Judge
        from dql.checks.outcome import Outcome

        def step(find: Callable[[Stream], Outcome]) -> Stream:
            stream = Stream()
            stream.outcome = find(stream)
            return stream

        if assertion.table:
            return lambda: step(lambda _: self._judge_table(assertion))
        try:
            runner = self._runner(assertion.rows)
        except NoDocuments as error:
            missing = Outcome(assertion.name, assertion.span, error=error)
            return lambda: step(lambda _: missing)
        diagnosed = self._manner.diagnosed
        depth = Depth(DIAGNOSED if diagnosed is None else diagnosed, self._manner.for_report)
        judge = self._judges.setdefault((runner.corpus.identity, runner.loading), Judge(runner, depth))
        claim = judge.add(assertion)
        return lambda: step(lambda stream: judge.outcome(claim, stream))

    def _judge_table(self, assertion: syntax.Assert) -> Outcome:
        from dql.checks.outcome import Outcome
        from dql.checks.table import judge_table

        try:
            outcome = judge_table(assertion, self._workspace.database)
        except DataError as error:
            return Outcome(assertion.name, assertion.span, error=error)
        if self._unreadable:  # Their rows may have gone by way of a file, which carries no mark.
            outcome.status, outcome.unreadable = "error", list(self._unreadable)
        return outcome

    def _use(self, use: syntax.Use) -> Step:
        base = Base(use.base.text) if use.base else None
        self._defaults = Defaults(use.documents, self._folder, use.engine, base)
        try:
            folders = tuple(self._corpus(None, use).origin.folders)
        except NoDocuments:
            if not self._manner.apart:  # In a check, each assertion reports it.
                raise
            folders = ()
        self._defaults = defaults = self._defaults._replace(base=base and base._replace(folders=folders))

        def apply() -> Stream:
            self._workspace.defaults = defaults
            return Stream()

        return apply

    def _corpus(self, documents: syntax.Documents | None, statement: syntax.Select | syntax.Use) -> Corpus:
        folder = self._folder
        if documents is None:
            documents, folder = self._workspace.documents_under(self._defaults), self._defaults.folder
        if documents is None:
            hint = "add FROM ./pages/*, put USE ./pages; before it, or pass --from ./pages"
            raise QueryError("this statement has no documents to read", statement.span, hint)
        key = (documents, folder, self._defaults.base)
        if key not in self._corpora:
            self._corpora[key] = self._workspace.resolve(documents, folder, self._defaults.base, self.network)
        return self._corpora[key]

    def _runner(self, select: syntax.Select, scans: bool = True) -> Runner:
        workspace = self._workspace
        corpus = self._corpus(select.documents, select)
        loading = workspace.loading_under(self._defaults)
        if scans:
            is_indexed = workspace.store and workspace.store.find(corpus.real_folders, loading)
            workspace.dispatcher.prepare(corpus, will_parse=not is_indexed)
        return Runner(corpus, loading, workspace.database, workspace.dispatcher, workspace.store)


def _reads_tables(statement: syntax.Statement) -> bool:
    return isinstance(statement, syntax.RawSql) or (isinstance(statement, syntax.Assert) and bool(statement.table))
