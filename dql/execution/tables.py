"""Results as DuckDB tables: CREATE TABLE, SQL statements, and `_` for the last result."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dql.database import Database, reported_at, words_of
from dql.execution import lineage
from dql.execution.results import Rows, Stream
from dql.language.errors import Error, QueryError, Span
from dql.language.lowering import is_ranked, ranked, value_of
from dql.language.syntax import CreateTable, RawSql
from dql.planner.plan import Shape
from dql.scan.log import Log
from dql.util.text import quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation

_WITH_ROWS = ("SELECT", "EXPLAIN", "PRAGMA", "CALL", "EXECUTE", "MULTI")


def kept_as_last(batches: Iterable[Relation], log: Log, database: Database) -> Iterator[Relation]:
    """Pass batches on, and make them the table `_` once they are all there."""
    scratch = database.scratch_name()
    with reported_at(None):
        try:
            for number, batch in enumerate(batches):
                database.append(scratch, batch, create=number == 0)
                yield batch
            database.execute(f"DROP TABLE IF EXISTS temp._; ALTER TABLE {scratch} RENAME TO _")
            lineage.mark("temp._", log.gaps, database)
        finally:
            database.execute(f"DROP TABLE IF EXISTS {scratch}")


def create_table(statement: CreateTable, rows: Rows, database: Database) -> Stream:
    """The table appears whole or not at all."""
    name = quoted(statement.name)
    with reported_at(statement.span):
        listing = "SELECT table_name FROM duckdb_tables() WHERE schema_name = current_schema() AND NOT temporary"
        taken = {
            table.lower() for (table,) in database.fetch(listing + " AND database_name = current_database()").fetchall()
        }
        if statement.name.lower() in taken and not statement.overwrite:
            hint = f"try: CREATE OR REPLACE TABLE {statement.name} AS …"
            raise QueryError(f"the table {statement.name} already exists", statement.span, hint)
        for _ in kept_as_last(rows.batches, rows.log, database):
            pass
        if rows.log.read_nothing and statement.name.lower() in taken:
            message = f"no document could be read, so the table {statement.name} is left as it was"
            raise Error(message, statement.span, *(error.message for error in rows.errors[:3]))
        database.execute(f"CREATE {'OR REPLACE ' * statement.overwrite}TABLE {name} AS FROM temp._")
        lineage.mark(name, rows.log.gaps, database)
    return Stream(rows.log)


def run_sql(statement: RawSql, parameters: Mapping[str, Any], database: Database) -> Stream:
    import duckdb

    database.forget()
    with reported_at(statement.span):
        try:
            parsed = database.connection.extract_statements(statement.text)
            names = {name for each in parsed for name in each.named_parameters}
            given = {name: value_of(name, statement.span, parameters) for name in sorted(names)}
            words = words_of(statement.text)
            bound = {name: ranked(value) if is_ranked(name, words) else value for name, value in given.items()}
            with lineage.passing_marks_on(statement.text, database) as gaps:
                rows = database.connection.sql(statement.text, params=bound or None) if parsed else None
            if rows is None or (
                parsed[-1].type.name not in _WITH_ROWS and rows.columns in ([], ["Count"], ["Success"])
            ):
                return Stream()
            rows = rows.materialize()
        except duckdb.Error as error:
            with reported_at(_marked(statement.span, str(error))):
                raise
    result = Rows(Shape(tuple(rows.columns), tuple(map(str, rows.types))), [rows])
    result.log.gaps = gaps
    return result


def _marked(statement: Span, message: str) -> Span:
    """Where DuckDB's own caret points, or else the whole statement."""
    found = re.search(r"\n(LINE (\d+): )(.*)\n( *)(\^+)", message)
    lines = statement.text.split("\n")
    if not found or int(found[2]) > len(lines) or not lines[int(found[2]) - 1].startswith(found[3].removesuffix("...")):
        return statement
    start = statement.start + sum(len(line) + 1 for line in lines[: int(found[2]) - 1]) + len(found[4]) - len(found[1])
    return statement._replace(start=start, end=start + len(found[5])) if start < statement.end else statement


def as_batch(rows: Sequence[Sequence[Any]], shape: Shape, database: Database) -> Relation:
    """Rows made in Python."""
    values = {name: [row[place] for row in rows] for place, name in enumerate(shape.columns)}
    items = (f"unnest(${name}::{type_}[]) AS {name}" for name, type_ in zip(values, shape.types, strict=True))
    return database.connection.sql(f"SELECT {', '.join(items)}", params=values).materialize()


def exists(name: str, database: Database) -> bool:
    listing = "SELECT lower(table_name) FROM information_schema.tables"
    return (name.lower(),) in database.fetch(listing).fetchall()


def in_memory(database: Database) -> set[str]:
    """The statement that drops each table and view which is not kept in a file."""
    listing = """
        SELECT table_type, table_catalog, table_schema, table_name FROM information_schema.tables
        WHERE table_catalog IN (SELECT database_name FROM duckdb_databases() WHERE path IS NULL)"""
    found = database.fetch(listing).fetchall()
    return {
        f"DROP {'VIEW' if kind == 'VIEW' else 'TABLE'} IF EXISTS {'.'.join(map(quoted, name))}" for kind, *name in found
    }
