"""Marks the tables that lack some documents' rows, and those that SQL makes from them.

The mark is the last line of the table's comment, so it lasts in a --db file. docs/checks.md has its format.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dql.database import Database, words_of
from dql.scan.log import Gaps, merged
from dql.util.text import quoted, sql_string

_MARK = re.compile(r"^dql (?:could not read: (\[.*\])|got no page for: (\{.*\}))$\n?", re.MULTILINE)
_MOST_UNREADABLE = 100
_CHANGED = re.compile(
    r"\b(?:into|update|copy|delete from|comment on table|alter table(?: if exists)?) (?:\S+ \. )*(\S+)"
)


class _Table(NamedTuple):
    name: str  # In lower case.
    path: str  # As SQL.
    comment: str


def gaps_behind(names: set[str], database: Database) -> Gaps:
    """What the tables and views of these names, in lower case, lack."""
    return _gaps_behind(names, _tables(database), database)


def mark(table: str, gaps: Gaps, database: Database, comment: str = "") -> None:
    """`table` is SQL. `comment` is the user's own, which stays."""
    lines = [_MARK.sub("", comment).rstrip("\n")]
    if gaps.unreadable:
        lines.append("dql could not read: " + json.dumps(gaps.unreadable[:_MOST_UNREADABLE]))
    if gaps.errors:
        lines.append("dql got no page for: " + json.dumps({"errors": gaps.errors, "documents": gaps.documents}))
    if gaps:
        database.execute(f"COMMENT ON TABLE {table} IS {sql_string(chr(10).join(filter(None, lines)))}")


@contextmanager
def passing_marks_on(sql: str, database: Database) -> Iterator[Gaps]:
    """Round one SQL statement. Gives what its sources lack, and marks the tables that it makes or changes.

    Any other name in the statement counts as a source, as a mark too many is safer than one too few.
    """
    words = words_of(sql)
    before = {} if words[:1] in (["rollback"], ["abort"], ["commit"]) else _tables(database)  # It may be broken off.
    made = next((words[n - 1] for n, word in enumerate(words) if word in ("as", "(")), "")
    named = Counter(words) - Counter([made] * (words[:1] == ["create"]))
    gaps = _gaps_behind(set(named), before, database)
    yield gaps
    if gaps:
        changed = set(_CHANGED.findall(" ".join(word.replace(" ", "\0") for word in words)))
        for oid, table in _tables(database).items():
            if oid not in before or table.name.replace(" ", "\0") in changed:
                mark(table.path, merged([gaps, _read_mark(table.comment)]), database, table.comment)


def _tables(database: Database) -> dict[int, _Table]:
    listing = "SELECT table_oid, coalesce(comment, ''), database_name, schema_name, table_name FROM duckdb_tables()"
    return {
        oid: _Table(path[-1].lower(), ".".join(map(quoted, path)), comment)
        for oid, comment, *path in database.fetch(listing).fetchall()
    }


def _gaps_behind(names: set[str], tables: dict[int, _Table], database: Database) -> Gaps:
    marked = [table for table in tables.values() if _MARK.search(table.comment)]
    if not marked:
        return Gaps()
    definitions = database.fetch(
        """SELECT lower(view_name), sql FROM duckdb_views() WHERE NOT internal UNION ALL
        SELECT lower(function_name), macro_definition FROM duckdb_functions() WHERE NOT internal"""
    ).fetchall()
    while more := {word for name, sql in definitions if name in names for word in words_of(sql or "")} - names:
        names = names | more
    return merged(_read_mark(table.comment) for table in marked if table.name in names)


def _read_mark(comment: str) -> Gaps:
    gaps = Gaps()
    for unreadable, errors in _MARK.findall(comment):
        if unreadable:
            gaps = gaps._replace(unreadable=tuple(map(tuple, json.loads(unreadable))))
        else:
            written = json.loads(errors)
            gaps = gaps._replace(errors=tuple(map(tuple, written["errors"])), documents=written["documents"])
    return gaps
