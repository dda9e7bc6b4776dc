"""ASSERT … FROM TABLE."""

from __future__ import annotations

import json

from dql.checks.claim import conclude
from dql.checks.outcome import Failure, Outcome
from dql.checks.strictness import failing_on_null, needing_rows
from dql.checks.tautologies import refuse_tautology
from dql.database import Database, Rejected, rejections, reported_at
from dql.execution.lineage import gaps_of
from dql.language import syntax
from dql.language.errors import DataError, DocumentError, QueryError
from dql.planner.binder import Binder, Names
from dql.planner.numbers import not_a_number
from dql.planner.sql import AGGREGATE, ROW, Sql
from dql.util.text import nearest, quoted
from dql.values.diagnostics import Diagnostics
from dql.values.reader import CompileContext


class _TableBinder(Binder):
    """Names are the table's columns."""

    def __init__(self, database: Database, columns: dict[str, str]) -> None:
        super().__init__(database, CompileContext("browser", Diagnostics()), ())
        self._columns = {name.lower(): (f"c{n}", type_) for n, (name, type_) in enumerate(columns.items())}

    def reference(self, reference: syntax.Reference, names: Names) -> Sql:
        name = reference.name.lower()
        if name in dict(names.variables):
            return super().reference(reference, names)
        if name not in self._columns:
            guess = nearest(name, self._columns)
            hint = f"did you mean {guess}?" if guess else f"its columns are {', '.join(self._columns)}"
            raise QueryError(f"the table has no column {reference.name}", reference.span, hint)
        return Sql.column(reference.span, *self._columns[name], ROW)

    def page_value(self, value: syntax.PageValue, names: Names) -> Sql:
        raise QueryError("a table has no pages to read this from", value.span, "select it when you create the table")


def judge_table(assertion: syntax.Assert, database: Database) -> Outcome:
    """Each row gets a verdict; a condition on aggregates gets one for the whole table."""
    table = quoted(assertion.table or "")
    with reported_at(assertion.span):
        described = database.connection.sql(f"FROM {table}")
        columns = dict(zip(described.columns, map(str, described.types), strict=True))
        binder = _TableBinder(database, columns)
        refuse_tautology(assertion)
        claim = binder.condition(needing_rows(failing_on_null(assertion.claim)))
    if binder.unnests or (AGGREGATE in claim.uses and ROW in claim.uses):
        raise QueryError("this needs a query of its own", claim.span, "make a table of its result with SQL first")
    shown = {name: f"c{n}" for n, name in enumerate(columns)}
    source = f"(SELECT *, row_number() OVER () AS r FROM {table} AS renamed({', '.join(shown.values())}))"
    if binder.aggregates:
        shown = {sql.span.one_line: name for name, sql in binder.aggregates.items()}
        totals = ", ".join(f"{sql.text} AS {name}" for name, sql in binder.aggregates.items())
        source = f"(SELECT {totals}, 0 AS r FROM {source})"
    judged = f"SELECT ({claim.text}) IS TRUE AS passed, * FROM {source}"
    failures = f"list((r, CAST(json_array({', '.join(shown.values())}) AS VARCHAR)) ORDER BY r) FILTER (NOT passed)"
    try:
        with rejections():
            [(checked, rows)] = database.fetch(f"SELECT count(*), {failures} FROM ({judged})").fetchall()
            gaps = gaps_of(assertion.table or "", database)
    except Rejected as rejected:
        error = not_a_number(rejected.text, assertion.table, binder.numbers.sites)
        raise error or rejected.as_error(assertion.span, DataError) from None
    outcome = Outcome(assertion.name, assertion.span, unit="table" if binder.aggregates else "row", checked=checked)
    for number, values in rows or ():
        row = dict(zip(shown, json.loads(values, parse_constant=str), strict=True))
        doc = row.pop("doc") if isinstance(row.get("doc"), str) else None
        outcome.failures.append(Failure(doc, f"row {number:,}" if number else "does not hold", values=row))
    conclude(assertion, outcome, gaps.errors, gaps.documents)
    if gaps.unreadable:
        outcome.status, outcome.unreadable = "error", [DocumentError(*each) for each in gaps.unreadable]
    return outcome
