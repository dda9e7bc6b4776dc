"""Sessions: `connect` and `query`."""

from __future__ import annotations

import os
import re
import threading
import weakref
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any, Self

from dql.api.result import Result
from dql.api.script import Script, Workspace
from dql.dom.page import Loading, check_loading
from dql.engine.dispatch import Progress
from dql.engine.stream import Stream
from dql.language import syntax
from dql.language.errors import Error, Source, Span
from dql.language.parser import parse_documents, parse_script
from dql.language.statement_builder import documents_from

Path = str | os.PathLike[str]

_OPTIONS = ("db", "jobs", "engine", "encoding", "documents")


class Session:
    """Keeps tables, USE's defaults and worker processes from one query to the next.

    `db` is a DuckDB file for the tables. `jobs` is the number of workers: by default all allowed cores, or
    none for a small input. `documents` and `engine` win over USE. `encoding` overrides what pages declare.
    """

    def __init__(
        self,
        db: Path | None = None,
        *,
        jobs: int | None = None,
        engine: str | None = None,
        encoding: str | None = None,
        documents: Path | Iterable[Path] | None = None,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        if jobs is not None and (not isinstance(jobs, int) or not 1 <= jobs <= 1024):
            raise Error(f"jobs must be a whole number from 1 to 1024, not {jobs!r}")
        loading = check_loading(Loading(engine or "browser", encoding))
        default = None if documents is None else _documents(documents)
        self._workspace = Workspace(db, jobs, loading, engine, default)
        self._workspace.dispatcher.on_progress = on_progress
        self._lock = threading.RLock()
        self._close = weakref.finalize(self, self._workspace.close)

    def query(self, text: str, /, **parameters: Any) -> Result:
        """Run statements and give the last result. Keyword arguments bind `$name`."""
        import logging

        result = Result(Stream())
        with self._lock:
            for stream in self.stream(text, parameters):
                earlier, result = result, Result(stream) if stream.columns else result
                result.errors, result.notes = earlier.errors + stream.errors, earlier.notes + stream.notes
        for error in result.errors:
            logging.getLogger("dql").warning("%s", error)
        return result

    def stream(
        self,
        text: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        path: Path | None = None,
        tree: bool = False,
        keep_last: bool = True,
    ) -> Generator[Stream, None, None]:
        """Run statements, giving each one's rows as they come. Read one stream before asking for the next.

        `path` is the file that the text came from, where its relative paths start. `tree` asks for
        `Stream.branches`. Without `keep_last`, a result becomes the table `_` only if this text needs it.
        """
        if not self._close.alive:
            raise Error("this session is closed")
        statements = parse_script(text, parameters, os.fspath(path) if path else "query")
        folder = os.path.dirname(path) if path else ""
        try:
            yield from Script(self._workspace, folder, parameters or {}, tree).run(statements, keep_last)
        except KeyboardInterrupt:
            self._workspace.dispatcher.close()
            raise

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


connect = Session


def query(text: str, /, **parameters: Any) -> Result:
    """Run statements in a session of their own. A keyword that binds no `$name` may be an option of `connect`."""
    options = {
        name: parameters.pop(name) for name in _OPTIONS if name in parameters and not re.search(rf"\${name}\b", text)
    }
    with Session(**options) as session:
        return session.query(text, **parameters)


def _documents(given: Path | Iterable[Path]) -> syntax.Documents:
    """Paths and globs as they are, or what FROM takes: `[a, b]` and `XML(…)`."""
    locations: list[syntax.Location] = []
    for place in [given] if isinstance(given, str | os.PathLike) else given:
        text = os.fspath(place)
        if re.fullmatch(r"(?is)\[.*\]|(html|xml|feed)\(.*\)", text) and not os.path.lexists(text):
            locations += [each.replace(from_script=False) for each in parse_documents(text).locations]
        else:
            locations += documents_from(Span(Source(text, "documents"), 0, len(text)), text).locations
    return syntax.Documents(Span(Source("[]", "documents"), 0, 2), tuple(locations))
