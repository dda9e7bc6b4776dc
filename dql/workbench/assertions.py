"""Writes the assertions that a query's pages bear out today."""

from __future__ import annotations

from collections.abc import Iterator

import dql
from dql.interactive.fields import Coverage, Field, bare_rows, fields
from dql.language import printer, writing
from dql.language.syntax import Assert, Select, call, literal, operation
from dql.workbench.typed import Unwritable


def assertions_source(session: dql.ConfinedSession, select: Select) -> str:
    """That there are rows, and that each field is there as often as it is now. A count is exact only if it is 1."""
    found, rows = fields(session, select), bare_rows(select)
    coverage = Coverage(session, select, [field.is_there for field in found])
    absent = [field for field in found if not any(coverage.passing[field.is_there])]
    assertions = [*_rows(rows, coverage), *(_field(each, rows, coverage) for each in found if each not in absent)]
    if not assertions:
        raise Unwritable("nothing was found to assert")
    # The text of a bare selector's matches was not asked for.
    unchecked = [f"No page has {each.name}, so it is not checked." for each in absent if each.value.span.text != "*"]
    return printer.script(map(writing.printable_tree, assertions)) + "".join(
        f"{writing.comment(line)}\n" for line in unchecked
    )


def _rows(rows: Select, coverage: Coverage) -> Iterator[Assert]:
    if rows.selectors and (having := sum(map(bool, coverage.rows))):
        how, words = ("=", "one") if max(coverage.rows) == 1 else (">=", "at least one")
        claim = operation(how, call("count"), literal(1))
        assertion = writing.as_it_holds(claim, rows, having, len(coverage.rows) + coverage.missing)
        yield assertion.replace(title=f"{words} {rows.selectors}")


def _field(field: Field, rows: Select, coverage: Coverage) -> Assert:
    """A page with no rows is left to the assertion on those."""
    claim, title = field.is_there, f"{field.name} is there"
    if rows.selectors and coverage.is_on_every_row(claim):
        title = f"each row has {field.name}"
    elif rows.selectors:
        claim, title = operation(">", call("count_if", claim), literal(0)), f"some row has {field.name}"
    holds, judged = sum(map(bool, coverage.passing[field.is_there])), sum(map(bool, coverage.rows))
    assertion = writing.as_it_holds(claim, rows, holds, judged + coverage.missing)
    return assertion.replace(title=title, allow_empty=judged < len(coverage.rows))
