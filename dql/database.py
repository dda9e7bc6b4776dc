"""The DuckDB connection, and DuckDB's errors in DQL's terms."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib import import_module
from itertools import count, pairwise
from typing import TYPE_CHECKING, Any

from dql.language.errors import Error, QueryError, Span
from dql.util.duckdb_settings import IN_UTC, SETTINGS
from dql.util.interruption import watch
from dql.util.text import os_cause, unquote

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation


class Rejected(Exception):
    """DuckDB refused or failed to run some SQL."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.text = re.sub(r"^[\w ]*Error: ", "", text)

    def as_error(self, span: Span | None, kind: type[Error] = QueryError) -> Error:
        first, *others = re.split(r"\n\s*LINE \d+:", self.text)[0].strip().split("\n")
        first = re.sub(r" when casting from source column \w+$", "", first)
        hints = [line.strip() for line in others if line.strip() and "Candidate functions" not in line]
        return kind(first, span, *hints[:4])


class ConversionRejected(Rejected):
    """A cast failed."""


def is_interruption(error: BaseException) -> bool:
    """DuckDB has three ways to say so; the last is from a query that ran while Arrow read it."""
    import duckdb

    return (
        isinstance(error, (KeyboardInterrupt, duckdb.InterruptException))
        or isinstance(error.__cause__, KeyboardInterrupt)
        or (type(error) is Exception and str(error).startswith("C Data interface error: INTERRUPT"))
    )


@contextmanager
def rejections() -> Iterator[None]:
    import duckdb

    try:
        yield
    except Exception as error:
        if is_interruption(error):
            raise KeyboardInterrupt from None
        if not isinstance(error, duckdb.Error):
            raise
        raise (ConversionRejected if isinstance(error, duckdb.ConversionException) else Rejected)(str(error)) from None


@contextmanager
def reported_at(span: Span | None) -> Iterator[None]:
    """Turn whatever DuckDB raises into an error that points at `span`."""
    try:
        with rejections():
            yield
    except Rejected as rejected:
        raise rejected.as_error(span) from None


def words_of(sql: str) -> list[str]:
    """Its tokens in lower case, without comments. Names lose their quotes, and so do strings, for query_table('t')."""
    import duckdb

    encoded, words = sql.encode(errors="replace"), []
    for (start, kind), (end, _) in pairwise([*duckdb.tokenize(sql), (len(encoded), None)]):
        token = encoded[start:end].decode(errors="replace").strip().lower()
        if kind != duckdb.token_type.comment:
            words.append(unquote(token) if token.startswith(("'", '"')) else token)
    return words


def load_duckdb() -> None:
    """Ctrl-C inside DuckDB's import aborts the process, and only the main thread feels Ctrl-C."""
    loader = threading.Thread(target=import_module, args=["duckdb"])
    loader.start()
    loader.join()


def _create_if_new(path: str) -> None:
    """DuckDB cannot open an empty file, or one whose header it failed to write. So a new one appears whole."""
    target = os.path.realpath(path)

    def is_new() -> bool:
        return not os.path.exists(target) or (os.path.isfile(target) and not os.path.getsize(target))

    if not is_new():
        return
    import shutil

    import duckdb

    draft = os.path.join(os.path.dirname(target), f".dql-{os.urandom(8).hex()}.tmp")
    try:
        with rejections():
            duckdb.connect(draft, config=SETTINGS).close()
        if is_new():
            with suppress(FileNotFoundError):  # The log of a deleted database would be replayed into this one.
                os.unlink(target + ".wal")
        with suppress(OSError):  # Unlike a rename, a link cannot replace what another process has just made.
            os.link(draft, target)
        if is_new():  # It is empty, or the file system has no links.
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            os.replace(draft, target)
    except Rejected as rejected:
        raise Error(f"cannot create {path}: {rejected.text.rpartition(': ')[2].lower()}") from None
    except OSError as error:
        raise Error(f"cannot create {path}: {os_cause(error)}") from None
    finally:
        with suppress(OSError):
            os.unlink(draft)


class Database:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        load_duckdb()
        import duckdb

        settings = dict(SETTINGS)
        if path is None:
            import tempfile

            # DuckDB would spill into the working folder. It makes this one when needed, and removes it.
            settings["temp_directory"] = os.path.join(tempfile.gettempdir(), f"dql-{os.urandom(8).hex()}")
        else:
            _create_if_new(os.fspath(path))
        with reported_at(None):
            self.connection = duckdb.connect(":memory:" if path is None else os.path.abspath(path), config=settings)
            self.connection.execute(f"SET enable_progress_bar = false; {IN_UTC}")
            # DuckDB opens a CSV, JSON or Parquet file as a view, in a database that it keeps nowhere.
            kept = "FROM duckdb_databases() WHERE database_name = current_database() AND path IS NOT NULL"
            if path is not None and not self.connection.execute(kept).fetchall():
                raise Error(f"{os.fspath(path)} is no DuckDB database", None, "name a new file, such as work.duckdb")
        watch(self.connection)
        self._defined: set[str] = set()
        self._serial = count()
        self._types = lru_cache(maxsize=4096)(self.types)

    def close(self) -> None:
        self.connection.close()

    def execute(self, sql: str, *values: Any) -> None:
        with rejections():
            self.connection.execute(sql, values or None)

    def fetch(self, sql: str) -> Relation:
        with rejections():
            return self.connection.sql(sql).materialize()

    def types(self, sql: str) -> list[str]:
        """Bind a query without running it."""
        with rejections():
            return [str(kind) for kind in self.connection.sql(sql).types]

    def types_of(self, expression: str, columns: Mapping[str, str], condition: str = "true") -> list[str]:
        """Bind an expression over columns of the given types. `e.f` is a field of the record `e`."""
        records: dict[str, list[str]] = {}
        declared = ["1 AS one"]
        for name, kind in columns.items():
            record, _, field = name.rpartition(".")
            if record:
                records.setdefault(record, []).append(f"{field} {kind}")
            else:
                declared.append(f"CAST(NULL AS {kind}) AS {name}")
        declared += [f"CAST(NULL AS STRUCT({', '.join(fields)})) AS {name}" for name, fields in records.items()]
        return self._types(f"SELECT {expression} FROM (SELECT {', '.join(declared)}) WHERE {condition}")

    def define(self, macros: str) -> None:
        if macros not in self._defined:
            self.execute(macros)
            self._defined.add(macros)

    def forget(self) -> None:
        """Users' SQL may have changed what names mean."""
        self._types.cache_clear()
        self._defined.clear()

    def bind(self, name: str, value: Any, span: Span) -> str:
        """The SQL for a parameter's value, which is never spliced into text."""
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        variable = "dql_" + re.sub("[^a-z0-9]", lambda found: f"_{ord(found[0]):x}_", f"{name} {type(value).__name__}")
        try:
            self.execute(f"SET VARIABLE {variable} = ?", value)
        except (Rejected, TypeError, ValueError, OverflowError):
            raise QueryError(f"DuckDB cannot take the value of ${name}, a {type(value).__name__}", span) from None
        self._types.cache_clear()
        return f"getvariable('{variable}')"

    def scratch_name(self) -> str:
        return f"dql_scratch_{next(self._serial)}"

    @contextmanager
    def viewing(self, table: object) -> Iterator[str]:
        """Name an Arrow table or a relation, for the time being."""
        name = self.scratch_name()
        self.connection.register(name, table)
        try:
            yield name
        finally:
            self.connection.unregister(name)

    def append(self, name: str, table: object, create: bool) -> None:
        with self.viewing(table) as view:
            self.execute(f"CREATE TEMP TABLE {name} AS FROM {view}" if create else f"INSERT INTO {name} FROM {view}")
