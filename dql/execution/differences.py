"""Joins two results by a key, in DuckDB, and lists what differs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from dql.database import Database, reported_at
from dql.execution.comparable import Columns, from_json
from dql.language.errors import Error
from dql.planner.plan import Shape
from dql.util.text import clipped, plural, printable, sql_string

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation

SHAPE = Shape(("change", "key", "column", "old", "new"), ("VARCHAR",) * 5)
_SHOWN = "CREATE OR REPLACE TEMP MACRO shown(x) AS CASE WHEN starts_with(x, '\"') THEN x ->> '$' ELSE x END"


class Key(NamedTuple):
    columns: Sequence[str]
    with_place: bool = False  # The row's place among those that agree in `columns`, from 1.


class Side(NamedTuple):
    name: str
    columns: Columns


def differences(old: Side, new: Side, key: Key, database: Database) -> Relation:
    """Columns that came or went, then removed rows in the old order, then the rest in the new."""
    names = list(new.columns | old.columns)
    shared = [(n, name) for n, name in enumerate(names) if name in old.columns and name in new.columns]
    parts = [
        f"SELECT '{'added' if name in new.columns else 'removed'}', NULL, {sql_string(name)}, NULL, NULL, 0, 0, {n}"
        for n, name in enumerate(names)
        if (n, name) not in shared
    ]
    parts += [
        "SELECT 'removed', label, NULL, whole, NULL, 1, place, 0 FROM earlier ANTI JOIN later USING (id)",
        "SELECT 'added', label, NULL, NULL, whole, 2, place, 0 FROM later ANTI JOIN earlier USING (id)",
        *(_changes(n, name) for n, name in shared),
    ]
    with reported_at(None):
        database.define(_SHOWN)
        for table, side in (("earlier", old), ("later", new)):
            _stage(table, side.columns, names, key, database)
            _refuse_repeats(table, side.name, key, database)
        typed = ", ".join(f'CAST(c{n} AS VARCHAR) AS "{name}"' for n, name in enumerate(SHAPE.columns))
        found = f"({' UNION ALL '.join(parts)}) AS found(c0, c1, c2, c3, c4, part, place, position)"
        return database.fetch(f"SELECT {typed} FROM {found} ORDER BY part, place, position")


def _changes(n: int, name: str) -> str:
    """Where the two would look alike, as the text 7 and the number do, text keeps its quotes."""
    values = (f"if(shown(a.w{n}) = shown(b.w{n}), {side}.w{n}, shown({side}.w{n}))" for side in "ab")
    return (
        f"SELECT 'changed', b.label, {sql_string(name)}, {', '.join(values)}, 2, b.place, {n}"
        f" FROM earlier AS a JOIN later AS b USING (id) WHERE a.n{n} IS DISTINCT FROM b.n{n}"
    )


def _stage(table: str, columns: Columns, names: list[str], key: Key, database: Database) -> None:
    """Each column becomes two: `w` as written, and `n` in normal form."""
    from arro3.core import Array, DataType, Table

    arrays: dict[str, Any] = {}
    for name, values in columns.items():
        n = names.index(name)
        arrays[f"w{n}"] = Array([value and value.written for value in values], DataType.large_string())
        arrays[f"n{n}"] = Array([value and value.normal for value in values], DataType.large_string())
        arrays["place"] = Array(range(len(values)), DataType.int64())
    keys = [names.index(name) for name in key.columns]
    ids = [f"coalesce(n{n}, 'NULL')" for n in keys]
    labels = [f"coalesce(w{n}, 'null')" for n in keys]
    if key.with_place:
        rank = f"CAST(row_number() OVER (PARTITION BY {', '.join(ids) or 'true'} ORDER BY place) AS VARCHAR)"
        ids, labels = [*ids, rank], [*labels, rank]
    label = f"shown(w{keys[0]})" if len(ids) == len(keys) == 1 else f"'[' || {_joined(labels)} || ']'"
    members = [
        f"{sql_string(from_json(name).written + ':')} || coalesce(w{names.index(name)}, 'null')" for name in columns
    ]
    with database.viewing(Table.from_pydict(arrays)) as view:
        database.execute(
            f"CREATE TEMP TABLE {table} AS SELECT *, {_joined(ids)} AS id, {label} AS label,"
            f" '{{' || {_joined(members)} || '}}' AS whole FROM {view}"
        )


def _joined(texts: list[str]) -> str:
    return f"concat_ws(',', {', '.join(texts)})"


def _refuse_repeats(table: str, name: str, key: Key, database: Database) -> None:
    repeats = database.fetch(
        f"SELECT min(label), count(*), min_by(whole, place, 3), count(*) OVER () FROM {table}"
        " GROUP BY id HAVING count(*) > 1 ORDER BY min(place) LIMIT 1"
    ).fetchall()
    if repeats:
        [(label, count, rows, keys)] = repeats
        value = "NULL" if label is None else printable(clipped(label)) or "''"
        raise Error(
            f"the key repeats in {name}: {count:,} rows have {', '.join(key.columns)} = {value}",
            None,
            *(printable(clipped(row, 200)) for row in rows),
            *[f"it is the first of {plural(keys, 'key')} that repeat"] * (keys > 1),
            "add a column that tells the rows apart, as in --key doc, or leave --key out to pair rows by their place",
        )
