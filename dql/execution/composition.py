"""Runs selects that SQL combines: their scans, a parse for each set of documents, and then one query over them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from dql.database import Database, Rejected, words_of
from dql.execution.executor import Executor
from dql.execution.lineage import gaps_behind
from dql.execution.results import Rows
from dql.execution.staging import Staging
from dql.language import syntax
from dql.language.errors import Error, QueryError, Span
from dql.language.lowering import is_ranked, ranked
from dql.language.syntax import Query, Select, SqlSelect, SqlText, Subquery
from dql.language.tree import Syntax
from dql.planner.plan import Embedding, Plan, Scan, Shape
from dql.scan.log import Log, merged
from dql.util.text import clipped, quoted
from dql.values.registry import pseudo_elements

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation

T = TypeVar("T", bound=Syntax)
Scope = tuple[str, ...]  # The WITH clauses round a place, as SQL, outermost first.


class Composition:
    """One statement's. Its methods give SQL, and gather the scans that this needs."""

    def __init__(self, span: Span, database: Database, executor_for: Callable[[Select], Executor]) -> None:
        self.database = database
        self.log = Log()
        self.number_sites: list[Span] = []
        self._span = span
        self._executor_for = executor_for
        self._scans: list[Scan] = []
        self._readers: dict[Hashable, tuple[Executor, list[int]]] = {}  # With the places of their scans.
        self._subselects: dict[str, str] = {}  # By the text that stands for each while types are worked out.
        self._written: list[SqlText] = []

    def rows(self, query: Query) -> Rows:
        sql = self.query(query, ())
        return Rows(self.shape(sql), self._batches(sql), self.log)

    def query(self, query: Query, scope: Scope, with_doc: bool = True) -> str:
        """Sides whose rows are compared go by the columns that were asked for, and so lose their implied doc."""
        heading = self.heading(query, scope)
        scope = (*scope, heading) if heading else scope
        if query.operators and with_doc:
            with_doc = all(how.startswith("UNION ALL") for how in query.operators) and self._all_imply_doc(query, scope)
        first, *others = (self._side(side, scope, with_doc) for side in query.sides)
        self._refuse_unlike_keys(query, [first, *others], scope)
        body = first + "".join(f"\n{how} {side}" for how, side in zip(query.operators, others, strict=True))
        return heading + body + (f"\n{self.sql(query.ending, scope)}" if query.ending else "")

    def heading(self, query: Query, scope: Scope) -> str:
        defined: list[str] = []

        def clause() -> str:
            return f"WITH {'RECURSIVE ' * query.is_recursive}{', '.join(defined)}\n" if defined else ""

        for table in query.tables:
            columns = f"({', '.join(map(quoted, table.columns))})" * bool(table.columns)
            body = self.query(table.query, (*scope, clause()), with_doc=not table.columns)
            defined.append(f"{quoted(table.name)}{columns} AS ({body})")
        return clause()

    def sql(self, select: SqlSelect, scope: Scope) -> str:
        written = [part for part in select.parts if isinstance(part, SqlText)]
        self._written += written
        words = words_of(" ".join(" x " if isinstance(each, Subquery) else each.span.text for each in select.parts))

        def text(part: Syntax) -> str:
            if isinstance(part, Subquery):
                return self.query(part.query, scope, with_doc=not part.is_value)
            if isinstance(part, syntax.Parameter):
                value = ranked(part.value) if is_ranked(part.name, words) else part.value
                return self.database.bind(part.name, value, part.span)
            assert isinstance(part, SqlText)
            return "" if part.is_dql else part.text

        return "".join(map(text, select.parts))

    def with_typed_subselects(self, tree: T, scope: Scope) -> T:
        """The binder needs each one's type, which it cannot find out by itself."""
        typed: dict[int, syntax.TypedSelect] = {}
        end = 0
        for node in sorted(
            (each for each in tree.walk() if isinstance(each, Subquery)), key=lambda each: each.span.start
        ):
            if node.span.start >= end:
                end, sql = node.span.end, self.query(node.query, scope, with_doc=False)
                types = self.shape(sql, scope).types
                stand_in = f"SELECT CAST(NULL AS {types[0]}) AS dql_{os.urandom(8).hex()}"
                self._subselects[stand_in] = sql
                typed[node.span.start] = syntax.TypedSelect(node.span, stand_in, types)
        changed: T = tree.transformed(
            lambda node: typed.get(node.span.start, node) if isinstance(node, Subquery) else node
        )
        return changed

    def shape(self, sql: str, scope: Scope = ()) -> Shape:
        for heading in reversed(scope):
            sql = f"{heading}FROM ({sql})"
        try:
            return Staging(self._plan(sql), self.database).shape()
        except Rejected as rejected:
            raise self._placed(rejected) from None

    def judged(self, skip_errors: bool) -> None:
        self._scans = [scan.judged(skip_errors) for scan in self._scans]

    def run(self, sql: str) -> Relation:
        with Staging(self._plan(sql), self.database) as staging:
            for executor, places in self._readers.values():
                try:
                    for _ in executor.fill([staging.scans[place] for place in places]):
                        staging.spill()
                finally:
                    self.log.add(executor.runner.log)
            for scan in staging.scans:
                if scan.documents and not scan.matches and scan.extraction.selectors:
                    self.log.notes.append(f"{scan.extraction.selectors} matches in no document")
            behind = gaps_behind(set(words_of(" ".join(part.text for part in self._written))), self.database)
            self.log.gaps = merged([self.log.gaps, behind])
            return staging.run()

    def describe(self, sql: str) -> list[str]:
        lines = []
        for executor, places in self._readers.values():
            lines += executor.describe_reading([self._scans[place] for place in places])
            for scan in (self._scans[place] for place in places):
                lines += [f"  {scan.name}", *(f"  {line}" for line in scan.describe())]
        return [*lines, *self._plan(sql)._replace(scans=()).describe()]

    def _batches(self, sql: str) -> Iterator[Relation]:
        yield self.run(sql)

    def _side(self, side: Select | SqlSelect | Subquery, scope: Scope, with_doc: bool) -> str:
        if isinstance(side, Subquery):
            return f"({self.query(side.query, scope, with_doc)})"
        if isinstance(side, SqlSelect):
            return self.sql(side, scope)
        side, executor = self.with_typed_subselects(side, scope), self._executor_for(side)
        plan = executor.plan(side, embedding=Embedding(f"dql_scan{len(self._scans) + 1}", with_doc, self.number_sites))
        key = (executor.runner.corpus.identity, executor.runner.read_options)
        self._readers.setdefault(key, (executor, []))[1].append(len(self._scans))
        self._scans += [scan._replace(sql=plan.sql) for scan in plan.scans]
        return f"FROM ({plan.sql})"

    def _refuse_unlike_keys(self, query: Query, sides: list[str], scope: Scope) -> None:
        """SQL pairs columns by their place, and the pages decide the places of those that .* makes."""
        if all(how.endswith("BY NAME") for how in query.operators):
            return
        columns = [
            self.shape(sql, scope).columns
            for side, sql in zip(query.sides, sides, strict=True)
            if any(isinstance(node, syntax.Expansion) for node in side.walk())
        ]
        for one, other in pairwise(columns):
            if list(map(str.lower, one)) != list(map(str.lower, other)):
                shown = " and ".join(f"({clipped(', '.join(each))})" for each in (one, other))
                hint = "pair them by name with UNION ALL BY NAME, or list the columns that you want"
                raise QueryError(f"with .* the sides must have the same columns, but have {shown}", query.span, hint)

    def _all_imply_doc(self, query: Query, scope: Scope) -> bool:
        """Found by a trial, as it depends on which calls are aggregates."""
        if any(how.endswith("BY NAME") for how in query.operators):
            return True
        trial = Composition(self._span, self.database, self._executor_for)
        trial._scans, trial._subselects = list(self._scans), dict(self._subselects)

        def width(side: Select | SqlSelect | Subquery, with_doc: bool) -> int:
            return len(trial.shape(trial._side(side, scope, with_doc), scope).columns)

        over_documents = not any(isinstance(side, SqlSelect) for side in query.sides)
        return over_documents and all(width(side, True) > width(side, False) for side in query.sides)

    def _plan(self, sql: str) -> Plan:
        for stand_in, subselect in reversed(self._subselects.items()):
            sql = sql.replace(stand_in, subselect)
        return Plan(self._span, tuple(self._scans), sql, Shape((), ()), number_sites=tuple(self.number_sites))

    def _placed(self, rejected: Rejected) -> Error:
        """DuckDB's position is in text that the user never saw, so this looks for the name that it objects to."""
        error = rejected.as_error(self._span)
        if "Set operations can only apply" in error.message:
            return QueryError("the sides have different numbers of columns", self._span)
        if (
            any(re.search(r"\{[^:{}]+\}|(?<![\w)'\]])(::|@)\w", part.text) for part in self._written)
            and "syntax error" in error.message
        ):
            hint = "this select reads a table, so it is SQL; read the page's values in the select that has FROM ./pages"
            error = QueryError(error.message, error.span, hint)
        if (found := re.match(r"Type with name (\w+) does not", error.message)) and found[1] in pseudo_elements():
            hint = f"this select reads a table, so it is SQL; write ::{found[1]} in the select that reads the pages"
            error = QueryError(error.message, error.span, hint)
        for name in reversed(["".join(each) for each in re.findall(r'"([^"\n]+)"|with name (\S+)', error.message)]):
            pattern = re.compile(rf"\b{name}\b" if name.isidentifier() else re.escape(name), re.IGNORECASE)
            for part in self._written:
                if found := pattern.search(part.text):
                    span = part.span._replace(start=part.span.start + found.start(), end=part.span.start + found.end())
                    return QueryError(error.message, span, *error.hints)
        return error
