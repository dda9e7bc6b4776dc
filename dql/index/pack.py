"""A pack: the summaries of some thousands of pages, as DuckDB tables that never change once written.

labels (tag, classes, attributes), paths (parent, label), documents (signature): numbered by row
postings (path, doc, n), bags (path, bag, n), anchors (id, doc, path, start, stop, bag)
"""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any, cast

from dql.dom.tree import Label
from dql.index.pattern import Pattern, State
from dql.index.summary import FIRST_PATH, QUIRKS, STANDARD, Summary
from dql.util.text import ascii_lower, sql_string

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

# A pack is built in memory, so these bound that.
_MOST_ROWS = 6_000_000
_MOST_PATHS = 400_000
_SHORT_LIST = 100


@contextmanager
def viewing(connection: Connection, name: str, columns: Mapping[str, Sequence[Any]]) -> Iterator[None]:
    """Lists are text, and arrays are numbers."""
    from arro3.core import Array, DataType, Table

    def arrow(values: Any) -> Array:
        if not isinstance(values, array):
            return Array(values, DataType.large_string())
        return Array.from_buffer(values) if values else Array([], DataType.int32())

    connection.register(name, Table.from_pydict({column: arrow(values) for column, values in columns.items()}))
    try:
        yield
    finally:
        connection.unregister(name)


class PackBuilder:
    """Joins batches' summaries, renumbering their paths, documents and bags."""

    def __init__(self) -> None:
        self.signatures = array("q")
        self._paths: dict[tuple[int, Label], int] = {}
        self._bag_count = 0
        self._ids: list[str] = []
        self._tables: dict[str, dict[str, array[int]]] = {}

    @property
    def is_full(self) -> bool:
        rows = sum(len(table["path"]) for table in self._tables.values())
        return rows > _MOST_ROWS or len(self._paths) > _MOST_PATHS

    def add(self, summary: Summary, signatures: Sequence[int]) -> None:
        paths, renumbered = self._paths, [STANDARD, QUIRKS]
        labels = list(summary.labels)
        for parent, label in map(divmod, summary.paths, repeat(1 << 32)):
            renumbered.append(paths.setdefault((renumbered[parent], labels[label]), FIRST_PATH + len(paths)))
        documents = list(range(len(self.signatures), len(self.signatures) + len(signatures)))
        numbers = {
            "path": renumbered,
            "doc": documents,
            "bag": list(range(self._bag_count, self._bag_count + summary.bag_count)),
        }
        for name in ("postings", "bags", "anchors"):
            for column, values in getattr(summary, name).items():
                joined = self._tables.setdefault(name, {}).setdefault(column, array("i"))
                joined.extend(array("i", [*map(numbers[column].__getitem__, values)]) if column in numbers else values)
        self.signatures.extend(signatures)
        self._ids += summary.ids
        self._bag_count += summary.bag_count

    def write(self, connection: Connection, database: str) -> None:
        labels: dict[Label, int] = {}
        numbers = array("i", [labels.setdefault(label, len(labels)) for _, label in self._paths])
        tables: dict[str, tuple[Mapping[str, Sequence[Any]], str]] = {
            "labels": (
                {
                    "tag": [ascii_lower(tag) for tag, _, _ in labels],
                    "classes": [classes for _, classes, _ in labels],
                    "attributes": [ascii_lower(" ".join(attributes)) for _, _, attributes in labels],
                },
                "",
            ),
            "paths": ({"parent": array("i", [parent for parent, _ in self._paths]), "label": numbers}, ""),
            "documents": ({"signature": self.signatures}, ""),
            "postings": (self._tables["postings"], "ORDER BY path, doc"),
            "bags": (self._tables["bags"], "ORDER BY path, bag"),
            "anchors": ({"id": self._ids, **self._tables["anchors"]}, "ORDER BY id, doc"),
        }
        for name, (columns, order) in tables.items():
            with viewing(connection, "fresh", columns):
                connection.execute(f"CREATE TABLE {database}.{name} AS FROM fresh {order}")


class Pack:
    def __init__(self, connection: Connection, database: str) -> None:
        self.connection = connection
        self.database = database
        [self.signatures] = self.columns(f"FROM {database}.documents")

    def columns(self, sql: str) -> list[list[Any]]:
        from arro3.core import Table

        rows = self.connection.sql(sql).materialize()
        return [cast(list[Any], column.to_pylist()) for column in Table.from_arrow(rows).columns]

    @cached_property
    def labels(self) -> list[Label]:
        tags, classes, attributes = self.columns(f"FROM {self.database}.labels")
        return list(zip(tags, classes, (tuple(names.split(" ")) for names in attributes), strict=True))

    @cached_property
    def paths(self) -> list[tuple[int, int]]:
        """Each path's parent, which comes before it, and its label."""
        return [(-1, -1)] * FIRST_PATH + list(zip(*self.columns(f"FROM {self.database}.paths"), strict=True))

    @cached_property
    def _in_quirks(self) -> list[bool]:
        flags = [False, True]
        for parent, _ in self.paths[FIRST_PATH:]:
            flags.append(flags[parent])
        return flags

    @cached_property
    def _children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.paths]
        for path in range(FIRST_PATH, len(self.paths)):
            children[self.paths[path][0]].append(path)
        return children

    def count(self, pattern: Pattern) -> list[int]:
        """The pattern's matches in each document."""
        counts = [0] * len(self.signatures)
        fitting = self._fitting(pattern)
        if accepted := self.accepted(pattern, fitting):
            sums = f"SELECT doc, sum(n)::BIGINT FROM {self._rows('postings', accepted)} GROUP BY doc"
            deque(map(counts.__setitem__, *self.columns(sums)), 0)
        if pattern.ids:
            for doc, more in zip(*self._under_anchors(pattern, fitting), strict=True):
                counts[doc] += more
        return counts

    def _rows(self, table: str, paths: Sequence[int]) -> str:
        """The table's rows for these paths. Its blocks are in order of path, so a list lets DuckDB skip most."""
        listed = ",".join(map(str, paths))
        among = f"IN ({listed})" if len(paths) <= _SHORT_LIST else f"IN (SELECT unnest('[{listed}]'::INTEGER[]))"
        return f"(FROM {self.database}.{table} WHERE path {among})"

    @cached_property
    def _has_quirks(self) -> bool:
        return any(self._in_quirks[FIRST_PATH:])

    def _fitting(self, pattern: Pattern) -> list[int]:
        """For each path, the steps that its label satisfies."""
        by_mode = [pattern.fits(self.labels, quirks) for quirks in (False, True)[: 1 + self._has_quirks]]
        labelled = zip(self.paths[FIRST_PATH:], self._in_quirks[FIRST_PATH:], strict=True)
        return [0] * FIRST_PATH + [by_mode[quirks][label] for (_, label), quirks in labelled]

    def accepted(self, pattern: Pattern, fitting: list[int] | None = None) -> list[int]:
        """The paths that match if no element on them has one of the pattern's ids."""
        fitting, allowed = fitting or self._fitting(pattern), pattern.allowed_by(None, False)
        states, accepted = [pattern.start] * FIRST_PATH, []
        moves: dict[tuple[State, int], tuple[State, bool]] = {}
        for path in range(FIRST_PATH, len(fitting)):
            key = (states[self.paths[path][0]], fitting[path] & allowed)
            state, matches = moves.get(key) or moves.setdefault(key, pattern.enter(*key))
            states.append(state)
            if matches:
                accepted.append(path)
        return accepted

    def _under_anchors(self, pattern: Pattern, fitting: list[int]) -> list[list[int]]:
        """The matches that the ids add. Each anchor adds those of its bag that need it, given the anchors above it."""
        fold = "lower" if self._has_quirks else ""
        wanted = ", ".join(f"{fold}({sql_string(name)})" for name in pattern.ids)
        placed = self.connection.sql(
            f"""WITH found AS MATERIALIZED (FROM {self.database}.anchors WHERE {fold}(id) IN ({wanted}))
            SELECT doc, bag, path, id, coalesce(above, '') AS above FROM found LEFT JOIN (
                SELECT a.doc, a.start, string_agg(chr(0) || b.path || ' ' || b.id, '') AS above
                FROM found a JOIN found b ON a.doc = b.doc AND b.start < a.start AND a.start < b.stop GROUP BY ALL
            ) USING (doc, start)"""
        ).materialize()
        gained: dict[str, Any] = {"anchor": array("i"), "id": [], "above": [], "path": array("i")}
        for anchor, name, above in placed.project("path, id, above").distinct().fetchall():
            links = (link.partition(" ") for link in above.split("\0")[1:])
            for path in self._gained(pattern, fitting, {int(path): name for path, _, name in links} | {anchor: name}):
                for column, value in zip(gained.values(), (anchor, name, above, path), strict=True):
                    column.append(value)
        if not gained["path"]:
            return [[], []]
        self.connection.register("placed", placed)
        with viewing(self.connection, "gained", gained):
            return self.columns(
                f"""SELECT doc, sum(n)::BIGINT FROM placed JOIN (
                    SELECT anchor AS path, id, above, bag, sum(n)::BIGINT AS n
                    FROM {self._rows("bags", sorted(set(gained["path"])))} JOIN gained USING (path) GROUP BY ALL
                ) USING (path, id, above, bag) GROUP BY doc"""
            )

    def _gained(self, pattern: Pattern, fitting: list[int], ids: dict[int, str]) -> Iterator[int]:
        """The paths, at and below the deepest of `ids`, that match with that id and not without it."""
        anchor = max(ids)
        quirks = self._in_quirks[anchor]
        above, path = [], anchor
        while (path := self.paths[path][0]) >= FIRST_PATH:
            above.append(path)
        state = pattern.start
        for path in reversed(above):
            state, _ = pattern.enter(state, fitting[path] & pattern.allowed_by(ids.get(path), quirks))
        plain = pattern.allowed_by(None, quirks)
        pending = [(anchor, state, state, pattern.allowed_by(ids[anchor], quirks))]
        while pending:
            path, with_id, without, allowed = pending.pop()
            with_id, matches = pattern.enter(with_id, fitting[path] & allowed)
            without, matches_anyway = pattern.enter(without, fitting[path] & plain)
            if matches and not matches_anyway:
                yield path
            if with_id != without:
                pending += [(child, with_id, without, plain) for child in self._children[path]]
