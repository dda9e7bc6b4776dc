"""Runs scripts' statements in order, having checked them all first."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from dql.api.workspace import Defaults, Network, Workspace
from dql.execution import tables
from dql.execution.executor import Executor
from dql.execution.results import Judgement, Prose, Rows, Stream
from dql.language import syntax
from dql.language.errors import DataError, NoDocuments, QueryError
from dql.language.parser import parse_script
from dql.language.tree import Syntax
from dql.planner.plan import Shape
from dql.selectors.compile import compile_selectors
from dql.sources.corpus import Base, Corpus

if TYPE_CHECKING:
    from dql.checks.judge import Judge
    from dql.checks.outcome import Outcome
    from dql.execution.composition import Composition

# SQL after which a later statement may mean something new, and so cannot be checked ahead.
_DEFINES = re.compile(r"(?i)\b(macro|function|type|load)\b")

Step = Callable[[], Stream]


class Script(NamedTuple):
    statements: tuple[syntax.Statement, ...]
    folder: str  # Where its relative paths start.

    @classmethod
    def parse(cls, text: str, parameters: Mapping[str, Any], path: str | os.PathLike[str] | None) -> Script:
        return cls(parse_script(text, parameters, os.fspath(path or "query")), os.path.dirname(path or ""))


class RunOptions(NamedTuple):
    """How a run differs from the plainest."""

    tree: bool = False
    keep_last: bool = True
    hints: bool = False
    traced: bool = False
    apart: bool = False  # Each script starts from the session's defaults and tables, and leaves them as they were.
    diagnosed: int | None = None
    for_report: bool = False


class ScriptRun:
    def __init__(self, workspace: Workspace, parameters: Mapping[str, Any], how: RunOptions) -> None:
        self._workspace = workspace
        self._parameters = parameters
        self._how = how
        self._defaults = workspace.defaults
        self._folder = ""
        self.network = Network(workspace.read_options.limits)
        self._corpora: dict[tuple[Any, ...], Corpus] = {}
        self._judges: dict[tuple[Any, ...], Judge] = {}
        self._made: set[str] = set()  # The tables that the statements so far will make.
        self._unreadable: list[Any] = []  # What the tables made so far are missing.

    def streams(self, scripts: Sequence[Script]) -> Iterator[Stream]:
        waiting: deque[tuple[Step, bool]] = deque()
        start = self._workspace.defaults
        for statements, self._folder in scripts:
            last_reader = max((n for n, each in enumerate(statements) if _names_tables(each)), default=-1)
            if self._how.apart:
                self._defaults = start
                mark, restore = self._isolation(start)
                waiting.append((mark, False))
            for number, statement in enumerate(statements):
                waiting.append((self._prepare(statement), self._how.keep_last or number < last_reader))
                self._made |= {statement.name.lower() if isinstance(statement, syntax.CreateTable) else "_"}
                if isinstance(statement, syntax.RawSql) and _DEFINES.search(statement.text):
                    yield from self._execute(waiting)
            if self._how.apart:
                waiting.append((restore, False))
        yield from self._execute(waiting)

    def _execute(self, waiting: deque[tuple[Step, bool]]) -> Iterator[Stream]:
        while waiting:
            step, keep = waiting.popleft()
            stream = step()
            if keep and type(stream) is Rows:
                stream.batches = tables.kept_as_last(stream.batches, stream.log, self._workspace.database)
            try:
                yield stream
                for _ in stream.batches if keep and isinstance(stream, Rows) else ():  # Later statements need it all.
                    pass
            finally:
                stream.close()
            if not isinstance(stream, Judgement):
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
        if isinstance(statement, syntax.Use | syntax.RawSql) or not self._reads_tables(statement):
            return self._plan(statement)
        defaults, folder = self._defaults, self._folder
        self._check_selectors(statement)

        def planned_in_turn() -> Stream:
            """An earlier statement may make the table."""
            later = self._defaults, self._folder, self._corpora, self._judges
            self._defaults, self._folder, self._corpora, self._judges = defaults, folder, {}, {}
            try:
                return self._plan(statement)()
            finally:
                self._defaults, self._folder, self._corpora, self._judges = later

        return planned_in_turn

    def _check_selectors(self, statement: syntax.Statement) -> None:
        """So much can be checked before the tables exist."""
        engine = self._workspace.read_options_under(self._defaults).engine
        for node in statement.walk():
            if isinstance(node, syntax.Select | syntax.Hop | syntax.Filter) and node.selectors:
                compile_selectors(node.selectors, engine, relative=isinstance(node, syntax.Hop))

    def _reads_tables(self, statement: syntax.Statement) -> bool:
        used = self._workspace.documents_under(self._defaults)
        return _names_tables(statement) or (used is not None and _names_tables(used))

    def _plan(self, statement: syntax.Statement) -> Step:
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
            case syntax.CreateTable(select=select):
                rows = self._rows(select)
                return lambda: tables.create_table(statement, rows, workspace.database)
            case syntax.Query():
                rows = self._rows(statement)
                return lambda: rows
        return self._select(statement)

    def _rows(self, query: syntax.Select | syntax.Query) -> Rows:
        if isinstance(query, syntax.Select):
            return self._executor(query).select(query)
        return self._composition(query).rows(query)

    def _composition(self, statement: Syntax, scans: bool = True) -> Composition:
        from dql.execution.composition import Composition

        return Composition(statement.span, self._workspace.database, lambda select: self._executor(select, scans))

    def _select(self, select: syntax.Select) -> Step:
        executor, folder = self._executor(select), self._folder
        if self._how.tree and (plan := executor.plan(select)).grouping != "corpus":
            from dql.execution.branches import tree_of

            return lambda: _from_folder(tree_of(select, plan, executor), folder)
        rows = executor.select(select, with_places=self._how.traced)
        if self._how.hints:
            from dql.checks.judge import explained

            rows = explained(rows)
        return lambda: _from_folder(rows, folder)

    def _explain(self, statement: syntax.Select | syntax.Query | syntax.Assert) -> Step:
        if isinstance(statement, syntax.Select):
            executor = self._executor(statement, scans=False)
            lines = executor.describe(executor.plan(statement))
        elif isinstance(statement, syntax.Query):
            composition = self._composition(statement, scans=False)
            composition.shape(sql := composition.query(statement, ()))
            lines = composition.describe(sql)
        elif statement.table:
            from dql.checks.table import TableClaim

            composition = self._composition(statement, scans=False)
            lines = composition.describe(TableClaim(statement, composition).sql)
        else:
            from dql.checks.claim import Claim

            executor = self._executor(statement.rows, scans=False)
            lines = executor.describe(Claim(statement, executor.plan, False).plan)
        shape = Shape(("plan",), ("VARCHAR",))
        return lambda: Prose(shape, [tables.as_batch([[line] for line in lines], shape, self._workspace.database)])

    def _assert(self, assertion: syntax.Assert) -> Step:
        from dql.checks.judge import Judge
        from dql.checks.outcome import Outcome

        if assertion.table:
            return lambda: self._judge_table(assertion)
        try:
            executor = self._executor(assertion.rows)
        except NoDocuments as error:
            missing = Outcome(assertion.name, assertion.span, error=error)
            return lambda: Judgement(missing)
        key = (executor.runner.corpus.identity, executor.runner.read_options)
        judge = self._judges.setdefault(key, Judge(executor, self._how.diagnosed, self._how.for_report))
        claim = judge.add(assertion)
        return lambda: judge.judgement(claim)

    def _judge_table(self, assertion: syntax.Assert) -> Judgement[Outcome]:
        from dql.checks.outcome import Outcome
        from dql.checks.table import TableClaim

        composition = self._composition(assertion)
        try:
            outcome = TableClaim(assertion, composition).outcome()
        except (DataError, NoDocuments) as error:
            return Judgement(Outcome(assertion.name, assertion.span, error=error), composition.log)
        # Their rows may have gone by way of a file, which carries no mark.
        if self._unreadable and any(isinstance(node, syntax.SqlText) and node.is_dql for node in assertion.walk()):
            outcome.status, outcome.unreadable = "error", list(self._unreadable)
        return Judgement(outcome, composition.log)

    def _use(self, use: syntax.Use) -> Step:
        base = Base(address.text, is_exact=bool(use.url)) if (address := use.base or use.url) else None
        self._defaults = Defaults(use.documents, self._folder, use.engine, base)
        try:
            if not _names_tables(use):
                corpus = self._corpus(None, use)
                base = base and base.of(corpus)
        except NoDocuments:
            if not self._how.apart:  # In a check, each assertion reports it.
                raise
        self._defaults = defaults = self._defaults._replace(base=base)

        def apply() -> Stream:
            self._workspace.defaults = defaults
            return Stream()

        return apply

    def _corpus(self, documents: syntax.Documents | None, statement: syntax.Select | syntax.Use) -> Corpus:
        folder, base = self._folder, self._defaults.base
        if documents is None:
            documents, folder = self._workspace.documents_under(self._defaults), self._defaults.folder
        elif base:
            base = base.for_others()
        if documents is None:
            hint = "add FROM ./pages/*, put USE ./pages; before it, or pass --from ./pages"
            raise QueryError("this statement has no documents to read", statement.span, hint)
        key = (documents, folder, base)
        if key not in self._corpora:
            try:
                self._corpora[key] = self._workspace.resolve(documents, folder, base, self.network)
            except NoDocuments as error:
                raise self._meaning_a_table(error, documents) from None
        return self._corpora[key]

    def _meaning_a_table(self, error: NoDocuments, documents: syntax.Documents) -> NoDocuments:
        name = next((place.text for place in documents.locations if place.span == error.span), "")
        if name.lower() in self._made or (name.isidentifier() and tables.exists(name, self._workspace.database)):
            return NoDocuments(
                f"{name} is a table, and FROM takes it for a path", error.span, f"try: FROM TABLE {name}"
            )
        return error

    def _executor(self, select: syntax.Select, scans: bool = True) -> Executor:
        workspace = self._workspace
        runner = workspace.runner(self._corpus(select.documents, select), self._defaults)
        if scans:
            is_indexed = workspace.store and workspace.store.find(runner.corpus.real_folders, runner.read_options)
            workspace.dispatcher.prepare(runner.corpus, will_parse=not is_indexed)
        return workspace.executor(runner)


def _from_folder(stream: Stream, folder: str) -> Stream:
    if stream.provenance:
        stream.provenance.folder = folder
    return stream


def _names_tables(root: Syntax) -> bool:
    return any(
        isinstance(node, syntax.RawSql | syntax.SqlSelect) or (isinstance(node, syntax.Location) and node.is_table)
        for node in root.walk()
    )
