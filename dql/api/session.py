"""Sessions: `connect` and `query`."""

from __future__ import annotations

import os
import re
import threading
import weakref
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any, Self

from dql.api.explorer import Explorer
from dql.api.result import Result
from dql.api.script import Manner, Run, Script
from dql.api.workspace import Workspace
from dql.dom.page import Loading, check_loading
from dql.engine.dispatch import Progress
from dql.engine.pages import Pages
from dql.engine.stream import Stream
from dql.index.store import Store, drop
from dql.interruption import interruptible
from dql.language import syntax
from dql.language.errors import DocumentError, Error, Source, Span, nearest
from dql.language.lowering import locations_of
from dql.language.parser import parse_documents
from dql.sources.corpus import Corpus
from dql.sources.document import Limits

if TYPE_CHECKING:
    from dql.api.report import Report
    from dql.api.survey import Survey
    from dql.checks.outcome import Outcome
    from dql.engine.indexing import Indexed
    from dql.views.view import View

Path = str | os.PathLike[str]

_OPTIONS = ("db", "jobs", "engine", "encoding", "timeout", "max_document_size", "documents", "use_index", "cluster")


class Session:
    """Keeps tables, USE's defaults and worker processes from one query to the next.

    `db` is a DuckDB file for the tables. `jobs` is the number of workers: by default all allowed cores, or
    none for a small input. `documents` and `engine` win over USE. `encoding` overrides what pages declare.
    `timeout`, in seconds, and `max_document_size`, in bytes once unpacked, are for each document.
    `cluster` is the address of a Dask scheduler to scan on. `outputs` are files that the caller will replace:
    reading one as a document is an error.
    """

    def __init__(
        self,
        db: Path | None = None,
        *,
        jobs: int | None = None,
        engine: str | None = None,
        encoding: str | None = None,
        timeout: float = Limits().seconds,
        max_document_size: int = Limits().size,
        documents: Path | Iterable[Path] | None = None,
        use_index: bool = True,
        cluster: str | None = None,
        outputs: Iterable[Path] = (),
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        if jobs is not None and (not isinstance(jobs, int) or not 1 <= jobs <= 1024):
            raise Error(f"jobs must be a whole number from 1 to 1024, not {jobs!r}")
        loading = check_loading(Loading(engine or "browser", encoding, Limits(max_document_size, timeout)))
        default = None if documents is None else _documents(documents)
        self._workspace = Workspace(db, jobs, loading, engine, default)
        self._workspace.dispatcher.on_progress = on_progress
        # Only a worker can be stopped inside compiled code, so a deliberate limit gets workers.
        self._workspace.dispatcher.isolates = timeout != Limits().seconds
        self._workspace.dispatcher.cluster_address = cluster
        self.outputs = self._workspace.outputs
        self.outputs += [os.fspath(path) for path in outputs]
        if not use_index:
            self._workspace.store = None
        self._lock = threading.RLock()
        self._close = weakref.finalize(self, self._workspace.close)

    def query(self, text: str, /, **parameters: Any) -> Result:
        """Run statements and give the last result. Keyword arguments bind `$name`. A failed ASSERT raises."""
        __tracebackhide__ = True
        _refuse_options(text, parameters)
        result = Result(Stream())
        outcomes: list[Outcome] = []
        with self._lock, interruptible():
            for stream in self.stream(text, parameters):
                earlier, result = result, Result(stream) if stream.columns else result
                result.errors, result.notes = earlier.errors + stream.errors, earlier.notes + stream.notes
                outcomes += filter(None, [stream.outcome])
        _log(result.errors)
        if outcomes:
            from dql.api.report import Report

            Report(outcomes).raise_for_failures()
        return result

    def stream(
        self,
        text: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        path: Path | None = None,
        tree: bool = False,
        keep_last: bool = True,
        hints: bool = False,
        traced: bool = False,
    ) -> Generator[Stream, None, None]:
        """Run statements, giving each one's rows as they come. Read one stream before asking for the next.

        `path` is the file that the text came from, where its relative paths start. `tree` asks for
        `Stream.branches`. Without `keep_last`, a result becomes the table `_` only if this text needs it.
        With `hints`, a selector that matches nowhere gets a note on why. With `traced`, a SELECT gives a
        `TracedStream`.
        """
        manner = Manner(tree, keep_last, hints, traced)
        run = self._run([Script.parse(text, parameters or {}, path)], parameters or {}, manner)
        self._workspace.runs.add(run)
        return run

    @property
    def explorer(self) -> Explorer:
        """The current documents, engine and tables, for an interactive front end."""
        return Explorer(self._workspace)

    def check(self, assertions: str | Path | type[View], /, **parameters: Any) -> Report:
        """Judge the assertions in a text, in a file or folder given as a `pathlib.Path`, or of a View."""
        if isinstance(assertions, str):
            _refuse_options(assertions, parameters)
            report = self._judge([Script.parse(assertions, parameters, None)], parameters, Manner(keep_last=False))
        else:
            report = self.check_files([assertions], parameters)
        _log(report.errors)
        return report

    def check_files(
        self,
        targets: Iterable[Path | type[View]],
        parameters: Mapping[str, Any] | None = None,
        *,
        diagnose: int | None = None,
        for_report: bool = False,
    ) -> Report:
        """Judge files, folders and Views. They share scans, but not USE or tables.

        `diagnose` is how many failures of each assertion to look into. `for_report` keeps what `Report.html` needs.
        """
        from dql.api.files import read_script, script_files

        targets, parameters = list(targets), parameters or {}
        paths = script_files(target for target in targets if not isinstance(target, type))
        scripts = [Script.parse(read_script(path), parameters, path) for path in paths]
        views = [target for target in targets if isinstance(target, type)]
        scripts += [Script.parse(view.hypotheses(), {}, f"{view.__module__}:{view.__name__}") for view in views]
        return self._judge(
            scripts, parameters, Manner(keep_last=False, apart=True, diagnosed=diagnose, for_report=for_report)
        )

    def _judge(self, scripts: list[Script], parameters: Mapping[str, Any], manner: Manner) -> Report:
        from dql.api.report import Report

        if not any(isinstance(statement, syntax.Assert) for script in scripts for statement in script.statements):
            raise Error("there is no ASSERT to check")
        with self._lock, interruptible():
            streams = list(self._run(scripts, parameters, manner))
        report = Report([stream.outcome for stream in streams if stream.outcome])
        report.errors = list({error.doc: error for stream in streams for error in stream.errors}.values())
        report.notes = [note for stream in streams for note in stream.notes]
        return report

    def _run(
        self, scripts: list[Script], parameters: Mapping[str, Any], manner: Manner
    ) -> Generator[Stream, None, None]:
        if not self._close.alive:
            raise Error("this session is closed")
        run = Run(self._workspace, parameters, manner)
        try:
            yield from run.streams(scripts)
        except KeyboardInterrupt:
            self._workspace.dispatcher.close()
            raise
        finally:
            run.network.close()

    def index(self, documents: Path | Iterable[Path] | None = None) -> Indexed:
        """Build or refresh the index of these documents, or of the default ones."""
        from dql.engine.indexing import refresh

        workspace = self._workspace
        with self._lock, closing(Store()) as store:
            corpus = self._corpus(documents)
            return refresh(corpus, workspace.loading_under(workspace.defaults), store, workspace.dispatcher)

    def drop_index(self, documents: Path | Iterable[Path] | None = None) -> int:
        """Remove the index of these documents' folders, for every engine. Returns the bytes freed."""
        return drop(self._corpus(documents).real_folders)

    def survey(self) -> Survey:
        """The names and merged structure of the default documents. `load` it first."""
        from dql.api.survey import Survey

        workspace = self._workspace
        loading = workspace.loading_under(workspace.defaults)
        return Survey(workspace.current_corpus(), loading, workspace.jobs, workspace.store is not None)

    def _pages(self, documents: Path | Iterable[Path] | None) -> Pages:
        workspace = self._workspace
        return Pages(self._corpus(documents), workspace.loading_under(workspace.defaults), workspace.dispatcher)

    def _corpus(self, documents: Path | Iterable[Path] | None) -> Corpus:
        workspace = self._workspace
        if documents is None:
            return workspace.current_corpus()()
        return workspace.resolve(_documents(documents))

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


def _refuse_options(text: str, parameters: Iterable[str]) -> None:
    """An option that binds no parameter would be passed over without a word."""
    for name in parameters:
        if not re.search(rf"\${re.escape(name)}\b", text) and (option := nearest(name, _OPTIONS, 0.9)):
            raise Error(f"the statements have no parameter ${name}", None, f"for the option: dql.connect({option}=…)")


def _log(errors: list[DocumentError]) -> None:
    import logging

    for error in errors:
        logging.getLogger("dql").warning("%s", error)


def _documents(given: Path | Iterable[Path]) -> syntax.Documents:
    """Paths and globs as they are, or what FROM takes: `[a, b]` and `XML(…)`."""
    locations: list[syntax.Location] = []
    for place in [given] if isinstance(given, str | os.PathLike) else given:
        text = os.fspath(place)
        if re.fullmatch(r"(?is)\[.*\]|(html|xml|feed)\(.*\)", text) and not os.path.lexists(text):
            locations += [each.replace(from_script=False) for each in parse_documents(text).locations]
        else:
            locations += locations_of(text, Span(Source(text, "documents"), 0, len(text)))
    return syntax.Documents(Span(Source("[]", "documents"), 0, 2), tuple(locations))
