"""A session for statements that come from outside the program: it reads one corpus, and nothing else."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from dql.api.options import Path
from dql.api.script import RunOptions, Script
from dql.api.session import Session
from dql.checks.judge import explained
from dql.database import is_interruption
from dql.execution.executor import Executor
from dql.execution.results import Rows, Stream
from dql.interactive.marks import Mark, marks
from dql.interactive.sanitizing import SanitizedPage
from dql.language import syntax, writing
from dql.language.errors import Error, QueryError
from dql.scan.runner import Runner
from dql.sources.corpus import Corpus
from dql.sources.measure import signature
from dql.sources.urls import is_url
from dql.util.text import clipped

_LOCKS = "SET autoload_known_extensions = false; SET enable_external_access = false; SET lock_configuration = true"
# The locks leave these working. They tell of the machine, bind SQL of their own, or only wait.
_REFUSED_FUNCTIONS = {*"current_setting getvariable json_serialize_plan write_log sleep_ms pg_sleep".split()}
_ONE_CORPUS = "only the corpus that this was started on can be read"
_PATIENCE = 1.0  # Seconds for which workers may finish their batches, as new ones are slow to start.


class Cancelled(Error):
    """Newer work took its place."""

    def __init__(self) -> None:
        super().__init__("a newer query took its place")


class ConfinedSession(Session):
    """It runs SELECT, ASSERT and EXPLAIN with no FROM, on saved documents. Options are `connect`'s, less `db`."""

    def __init__(self, documents: Path | Iterable[Path], **options: Any) -> None:
        super().__init__(None, documents=documents, **options)
        assert self._workspace.documents
        self._documents = self._workspace.documents
        if any(each.text == "-" or is_url(each.text) for each in self._documents.locations):
            raise Error("this needs saved pages, as it reads them again and again", None, "dql fetch saves them")
        self._workspace.database.execute(_LOCKS)
        self._listed: Runner | None = None
        self._turns = threading.Lock()
        self._newest = object()

    @property
    def use(self) -> syntax.Use:
        """The USE that gives another session these documents."""
        return writing.use(writing.relocated(self._documents), self._workspace.scope.engine)

    @staticmethod
    def admit(statement: syntax.Statement) -> None:
        """Raise if it would refuse this statement."""
        if not isinstance(statement, syntax.Select | syntax.Assert | syntax.Explain):
            raise QueryError("only SELECT, ASSERT and EXPLAIN run here", statement.span, _ONE_CORPUS)
        for part in statement.walk():
            if isinstance(part, syntax.Documents | syntax.Query | syntax.SqlSelect):
                raise QueryError(_ONE_CORPUS, part.span, "leave FROM out")
            if isinstance(part, syntax.Call) and part.name.lower() in _REFUSED_FUNCTIONS:
                raise QueryError(f"{part.name} does not run here", part.span, _ONE_CORPUS)

    def names(self) -> list[str]:
        """The documents, as they are now."""
        with self._lock:
            self._listed = self._runner(None)
            return self._listed.names

    def select(self, select: syntax.Select, doc: str | None = None, *, hints: bool = False) -> Rows:
        """Run a parsed SELECT, on one document or on all."""
        rows = self._executor(select, doc).select(select, with_places=True)
        return explained(rows) if hints else rows

    def marks(self, select: syntax.Select, doc: str) -> list[Mark]:
        """The nodes of a document that a SELECT reads, numbered as in the sanitized page."""
        return marks(select, self._executor(select, doc))

    def sanitized(self, doc: str) -> SanitizedPage:
        with self._lock:
            runner = self._holding(doc).aside()
            for page in runner.load([doc]):
                return SanitizedPage(page, runner)
            raise runner.unreadable(doc) or Error(f"{doc} has gone")

    def versions(self, docs: Collection[str]) -> dict[str, str]:
        """For each of these documents, a text that changes when its file does. It waits for no other work."""
        found: dict[str, str] = {}
        listed = self._listed.corpus.only(set(docs)) if self._listed and docs else None
        for each in listed.dealt(lambda container, _: iter([container])) if listed else ():
            held = (doc for doc in docs if doc == each.name or doc.startswith(f"{each.name}#"))
            found |= dict.fromkeys(held, _version(getattr(each, "path", None)))
        return {doc: found.get(doc, "") for doc in docs}

    def require(self, doc: str) -> None:
        """Raise unless this is exactly the name of one of the documents."""
        self._holding(doc)

    @contextmanager
    def superseding(self) -> Iterator[None]:
        """The work inside raises `Cancelled` once another thread enters, whether it is in the scan or in DuckDB."""
        with self._turns:
            self._newest = turn = object()
        began = time.monotonic()
        while not self._lock.acquire(timeout=0.02):
            with self._turns:
                if self._newest is not turn:
                    raise Cancelled
                self._stop(at_once=time.monotonic() - began > _PATIENCE)
        try:
            with self._turns:
                if self._newest is not turn or not self._close.alive:
                    raise Cancelled
                self._workspace.dispatcher.is_cancelled = False
            yield
        except (Exception, KeyboardInterrupt) as error:
            # Ctrl-C interrupts DuckDB in other threads too, but only the main thread has a use for it.
            is_for_caller = not is_interruption(error) or threading.current_thread() is threading.main_thread()
            if self._newest is turn and is_for_caller:
                raise
            raise Cancelled from None
        finally:
            self._lock.release()

    def raise_if_superseded(self) -> None:
        """For work that would otherwise run on, or take its own cancellation for a result."""
        self._workspace.dispatcher.raise_if_cancelled()

    def close(self) -> None:
        """It cancels what another thread is running."""
        if self._close.alive:
            with self.superseding():
                super().close()

    def _stop(self, at_once: bool) -> None:
        dispatcher = self._workspace.dispatcher
        dispatcher.is_cancelled = True
        self._workspace.database.connection.interrupt()
        if at_once:
            dispatcher.cancel()

    def _holding(self, doc: str) -> Runner:
        if not (self._listed and doc in self._listed.names) and doc not in self.names():
            raise Error(f"the corpus has no document {clipped(doc)}")
        assert self._listed
        return self._listed

    def _executor(self, select: syntax.Select, doc: str | None) -> Executor:
        self.admit(select)
        if doc is None:
            return self._workspace.executor(self._runner(None))
        return Executor(self._workspace.runner(self._holding(doc).corpus.only({doc})), self._workspace.database)

    def _run(
        self, scripts: list[Script], parameters: Mapping[str, Any], how: RunOptions
    ) -> Generator[Stream, None, None]:
        for script in scripts:
            for statement in script.statements:
                self.admit(statement)
        return super()._run(scripts, parameters, how._replace(keep_last=False))

    def _corpus(self, documents: Path | Iterable[Path] | None) -> Corpus:
        if documents is not None:
            raise Error(_ONE_CORPUS)
        return super()._corpus(None)


def _version(path: str | None) -> str:
    try:
        return str(signature(os.stat(path), 0)) if path else ""
    except OSError:
        return "gone"
