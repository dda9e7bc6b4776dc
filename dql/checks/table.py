"""Judges the rows of a table or of a select."""

from __future__ import annotations

import json
from typing import Any

from dql.checks.claim import conclude
from dql.checks.outcome import Failure, Offender, Outcome
from dql.checks.strictness import failing_on_null, needing_rows
from dql.checks.tautologies import refuse_tautology
from dql.database import reported_at
from dql.execution.composition import Composition
from dql.language import syntax
from dql.language.errors import DocumentError, QueryError
from dql.planner.binder import Binder, Names
from dql.planner.plan import Shape
from dql.planner.sql import AGGREGATE, ROW, Sql
from dql.util.text import nearest
from dql.values.diagnostics import Diagnostics
from dql.values.reader import CompileContext


class _TableBinder(Binder):
    """Names are the table's columns."""

    def __init__(self, composition: Composition, shape: Shape) -> None:
        super().__init__(composition.database, CompileContext("browser", Diagnostics()), (), composition.number_sites)
        self.columns = {name.lower(): (f"c{n}", shape.types[n]) for n, name in enumerate(shape.columns)}

    def reference(self, reference: syntax.Reference, names: Names) -> Sql:
        name = reference.name.lower()
        if name in dict(names.variables):
            return super().reference(reference, names)
        if name not in self.columns:
            guess = nearest(name, self.columns)
            hint = f"did you mean {guess}?" if guess else f"its columns are {', '.join(self.columns)}"
            raise QueryError(f"the table has no column {reference.name}", reference.span, hint)
        return Sql.column(reference.span, *self.columns[name], ROW)

    def is_computed(self, name: syntax.Reference, names: Names) -> bool:
        return name.name.lower() in self.columns or super().is_computed(name, names)

    def page_value(self, value: syntax.PageValue, names: Names) -> Sql:
        raise QueryError("a table has no pages to read this from", value.span, "select it when you create the table")


class TableClaim:
    """Each row gets a verdict. With GROUP BY each group does, and else a condition on aggregates gets just one."""

    def __init__(self, assertion: syntax.Assert, composition: Composition) -> None:
        assert assertion.table
        self._composition = composition
        heading = composition.heading(assertion.heading, ()) if assertion.heading else ""
        table = "FROM " + composition.sql(assertion.table, (heading,))
        shape = composition.shape(table, (heading,))
        self._assertion = assertion = assertion.replace(
            rows=composition.with_typed_subselects(assertion.rows, (heading,))
        )
        refuse_tautology(assertion)
        with reported_at(assertion.span):
            self.sql = heading + self._tally(table, shape, _TableBinder(composition, shape))

    def _tally(self, table: str, shape: Shape, binder: _TableBinder) -> str:
        rows, span = self._assertion.rows, self._assertion.span
        condition = rows.condition and binder.condition(rows.condition)
        keys = [binder.bind(key, binder.names) for key in rows.group or ()]
        if binder.aggregates:
            raise QueryError("WHERE and GROUP BY take no aggregate", span, "put it in the condition after ASSERT")
        if literal := next((key for key in keys if key.is_literal), None):
            raise QueryError("a constant does not group", literal.span, "name the column")
        claim = binder.condition(needing_rows(failing_on_null(self._assertion.claim)))
        columns = {name: f"c{n}" for n, name in enumerate(shape.columns)}
        source = f"FROM (SELECT *, row_number() OVER () AS r FROM ({table}) AS renamed({', '.join(columns.values())}))"
        source += f" WHERE {condition.text}" if condition else ""
        doc, line = (binder.columns.get(name, ("NULL",))[0] for name in ("doc", "line"))
        place = f"struct_pack(r, doc := CAST({doc} AS VARCHAR), line := TRY_CAST({line} AS BIGINT))"
        self._keys = [key.span.one_line for key in keys]
        self._unit = "group" if keys else "table" if binder.aggregates else "row"
        if binder.unnests or (binder.aggregates and not _is_grouped(claim, {key.text for key in keys})):
            hint = "judge a select that has it: ASSERT … FROM (SELECT …)"
            raise QueryError("this needs a query of its own", claim.span, hint)
        if self._unit == "row":
            shown = {name: column for name, column in columns.items() if column not in (doc, line)}
            verdict, places, grouping = f"({claim.text}) IS TRUE", f"[{place}]", ""
        else:
            shown = {sql.span.one_line: sql.text for sql in binder.aggregates.values()}
            verdict, places = (
                f"bool_and(({claim.text}) IS TRUE)",
                f"min({place}, 100) FILTER (({claim.text}) IS NOT TRUE)",
            )
            if binder.aggregates:
                verdict, places = f"({_spelt_out(claim, binder.aggregates).text}) IS TRUE", f"min({place}, 100)"
            if not keys and set(shown.values()) != {"count(*)"}:  # No row is more at fault than another.
                places = "NULL::STRUCT(r BIGINT)[]"
            grouping = f" GROUP BY {', '.join(key.text for key in keys)}" * bool(keys)
        self._labels = list(shown)
        values = f"CAST(json_array({', '.join([*(key.text for key in keys), *shown.values()])}) AS VARCHAR)"
        spanned = f"list(DISTINCT CAST({doc} AS VARCHAR))" if keys else "NULL"
        judged = (
            f"SELECT {verdict} AS passed, {places} AS places, {values} AS shown, {spanned} AS docs {source}{grouping}"
        )
        return f"SELECT count(*), list((places, shown, docs) ORDER BY places[1].r) FILTER (NOT passed) FROM ({judged})"

    def outcome(self) -> Outcome:
        assertion, composition = self._assertion, self._composition
        composition.judged(assertion.skip_errors)
        [(checked, failures)] = composition.run(self.sql).fetchall()
        outcome = Outcome(assertion.name, assertion.span, unit=self._unit, checked=checked)
        outcome.failures = [self._failure(*each) for each in failures or ()]
        gaps = composition.log.gaps
        conclude(assertion, outcome, gaps.errors, gaps.documents)
        if gaps.unreadable:
            outcome.status, outcome.unreadable = "error", [DocumentError(*each) for each in gaps.unreadable]
        return outcome

    def _failure(self, places: list[dict[str, Any]] | None, shown: str, spanned: list[str | None] | None) -> Failure:
        values = json.loads(shown, parse_constant=str)
        group = dict(zip(self._keys, values, strict=False))
        failure = Failure(
            None, "does not hold", group=group, values=dict(zip(self._labels, values[len(self._keys) :], strict=True))
        )
        if self._unit == "row" and places:
            failure.summary = f"row {places[0]['r']:,}"
        failure.offenders = [Offender(each["doc"], 0, each["line"], {}) for each in places or () if each["doc"]]
        failure.doc = failure.offenders[0].doc if failure.offenders else None
        failure.lines = [each["line"] for each in places or () if each["line"] and each["doc"] == failure.doc]
        failure.documents = tuple(filter(None, spanned or ()))
        return failure


def _is_grouped(sql: Sql, keys: set[str]) -> bool:
    """Whether it has one value for each group."""
    return (
        sql.text in keys
        or ROW not in sql.uses
        or (bool(sql.operands) and all(_is_grouped(each, keys) for each in sql.operands))
    )


def _spelt_out(sql: Sql, aggregates: dict[str, Sql]) -> Sql:
    if sql.text in aggregates or AGGREGATE not in sql.uses:
        return aggregates.get(sql.text, sql)
    return sql.with_operands(_spelt_out(each, aggregates) for each in sql.operands)
