"""What a query reads from each row, and how often the documents have it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from dql.interactive.aggregates import is_aggregate
from dql.interactive.confined import ConfinedSession
from dql.language import syntax
from dql.language.lowering import starting_name
from dql.language.naming import column_names
from dql.language.nullability import reads_every_node
from dql.language.syntax import Call, Expression, Operation, PageValue, Reference, Select, call, literal, operation
from dql.language.tree import Syntax
from dql.language.writing import over_rows, unaliased
from dql.planner.null_tests import hides_absence, never_null

_OF_ANY_NODE = ("doc", "line", "node", "tag", "depth", "path", "html")


class Field(NamedTuple):
    name: str
    value: Expression  # It needs no alias.
    is_there: Expression  # Blank text and an empty list are not.


def fields(session: ConfinedSession, select: Select) -> list[Field]:
    """An item that is not one value a row, as with an aggregate or UNNEST, gives the values that it is made from."""
    names: dict[Expression, str] = {}
    for name, item in zip(column_names(select.items), select.items, strict=True):
        for value in _row_values(unaliased(item.expression, select.items)):
            names.setdefault(value, name)
    if not names:
        return []
    with closing(session.select(over_rows(bare_rows(select), *names))) as unread:
        typed = zip(names.items(), unread.types[-len(names) :], strict=True)
    return [Field(name, value, test) for (value, name), type_ in typed if (test := _presence(value, type_))]


def bare_rows(select: Select) -> Select:
    """Its rows before any grouping, with no alias left to change what a name means."""
    return over_rows(select, call("count"))


class Coverage:
    """For each document, its number of rows, and of those that pass each test."""

    def __init__(self, session: ConfinedSession, select: Select, tests: Sequence[Expression]) -> None:
        counts = [call("count"), *(call("count").replace(condition=test) for test in tests)]
        stream = session.select(over_rows(bare_rows(select), *counts))
        found = list(stream)
        self.rows: list[int] = [row[1] for row in found]
        self.passing: dict[Expression, list[int]] = {t: [row[n] for row in found] for n, t in enumerate(tests, 2)}
        self.missing = len(stream.log.gaps.errors)  # The pages that a crawl never got, which fail an assertion.

    def is_on_every_row(self, test: Expression) -> bool:
        return any(self.rows) and self.passing[test] == self.rows


def _row_values(value: Syntax) -> Iterator[Expression]:
    if isinstance(value, Expression) and not any(map(_changes_rows, value.walk())):
        if _reads_page(value):
            yield value
    elif isinstance(value, syntax.Expansion):
        yield from _row_values(value.inner)
    elif isinstance(value, Call | Operation):
        for part in value.arguments if isinstance(value, Call) else value.operands:
            yield from () if isinstance(part, syntax.Lambda) else _row_values(part)


def _changes_rows(node: Syntax) -> bool:
    if isinstance(node, Call):
        return node.name == "unnest" or bool(node.window) or is_aggregate(node)
    name = starting_name(node) if isinstance(node, PageValue) else node
    return isinstance(node, syntax.Expansion) or (isinstance(name, Reference) and name.quoted)  # A column of `.*`.


def _reads_page(value: Expression) -> bool:
    read = (syntax.named_value(node) if isinstance(node, Reference) else node for node in value.walk())
    return any(
        isinstance(each, PageValue) and (each.hops or each.accessors[0].name not in _OF_ANY_NODE) for each in read
    )


def _presence(value: Expression, type_: str) -> Expression | None:
    """None for a value that every row has."""
    if type_.endswith("[]"):
        keeps_nulls = isinstance(value, PageValue) and value.quantifier == "all" and not reads_every_node(value)
        return operation(">", call("list_count" if keeps_nulls else "len", value), literal(0))
    if type_ == "BOOLEAN":
        return value
    if type_ == "VARCHAR":
        return operation("<>", value, literal(""))
    if type_ == "BIGINT" and (hides_absence(value) or (isinstance(value, Call) and value.name in ("len", "length"))):
        return operation(">", value, literal(0))
    return None if never_null(value) or hides_absence(value) else operation("IS NULL", value, negated=True)
