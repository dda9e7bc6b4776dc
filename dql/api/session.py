"""Sessions: `connect` and `query`."""

from __future__ import annotations

import re
import threading
import weakref
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any, Self

from dql.api.options import Documents, Options, Path, checked_options
from dql.api.result import Result
from dql.api.script import RunOptions, Script, ScriptRun
from dql.api.workspace import Workspace, named_documents
from dql.execution.results import Judgement, Rows, Stream
from dql.language import syntax
from dql.language.errors import DocumentError, Error
from dql.scan.runner import Runner
from dql.sources.corpus import Corpus
from dql.util.interruption import interruptible
from dql.util.text import nearest

if TYPE_CHECKING:
    from dql.api.report import Report
    from dql.api.survey import Survey
    from dql.execution.indexing import Indexed
    from dql.objects.view import View

_OPTIONS = (*Options._fields, "pages")


class Session:
    """Keeps tables, USE's defaults, worker processes and parsed pages from one query to the next.

    The options are the fields of `dql.api.options.Options`, which docs/python.md describes.
    """

    def __init__(self, db: Path | None = None, **options: Any) -> None:
        self._workspace = Workspace(checked_options(db=db, **options))
        self.outputs = self._workspace.outputs
        self._lock = threading.RLock()
        self._close = weakref.finalize(self, self._workspace.close)

    def query(self, text: str, /, **parameters: Any) -> Result:
        """Run statements and give the last result. Keyword arguments bind `$name`. A failed ASSERT raises."""
        __tracebackhide__ = True
        _refuse_options(text, parameters)
        last, streams = None, []
        with self._lock, interruptible():
            for stream in self.stream(text, parameters):
                last = Result(stream) if isinstance(stream, Rows) else last
                streams.append(stream)
        result = Result(Stream()) if last is None else last
        result.errors = [error for stream in streams for error in stream.errors]
        result.notes = [note for stream in streams for note in stream.notes]
        outcomes = [stream.outcome for stream in streams if isinstance(stream, Judgement)]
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

        `path` is the file that the text came from, where its relative paths start. `tree` asks for each SELECT
        as a `Tree`. Without `keep_last`, a result becomes the table `_` only if this text needs it.
        With `hints`, a selector that matches nowhere gets a note on why. With `traced`, a SELECT's
        `provenance` has the place of each row.
        """
        how = RunOptions(tree, keep_last, hints, traced)
        run = self._run([Script.parse(text, parameters or {}, path)], parameters or {}, how)
        self._workspace.runs.add(run)
        return run

    def check(self, assertions: str | Path | type[View], /, **parameters: Any) -> Report:
        """Judge the assertions in a text, in a file or folder given as a `pathlib.Path`, or of a View."""
        if isinstance(assertions, str):
            _refuse_options(assertions, parameters)
            report = self._judge([Script.parse(assertions, parameters, None)], parameters, RunOptions(keep_last=False))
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
            scripts, parameters, RunOptions(keep_last=False, apart=True, diagnosed=diagnose, for_report=for_report)
        )

    def _judge(self, scripts: list[Script], parameters: Mapping[str, Any], how: RunOptions) -> Report:
        from dql.api.report import Report

        if not any(isinstance(statement, syntax.Assert) for script in scripts for statement in script.statements):
            raise Error("there is no ASSERT to check")
        with self._lock, interruptible():
            streams = list(self._run(scripts, parameters, how))
        report = Report([stream.outcome for stream in streams if isinstance(stream, Judgement)])
        report.errors = list({error.doc: error for stream in streams for error in stream.errors}.values())
        report.notes = [note for stream in streams for note in stream.notes]
        return report

    def _run(
        self, scripts: list[Script], parameters: Mapping[str, Any], how: RunOptions
    ) -> Generator[Stream, None, None]:
        if not self._close.alive:
            raise Error("this session is closed")
        self._workspace.dispatcher.keeping.begin_call()
        run = ScriptRun(self._workspace, parameters, how)
        try:
            yield from run.streams(scripts)
        except KeyboardInterrupt:
            self._workspace.dispatcher.close()
            raise
        finally:
            run.network.close()

    def index(self, documents: Documents | None = None) -> Indexed:
        """Build or refresh the index of these documents, or of the default ones."""
        from dql.execution.indexing import refresh
        from dql.index.store import Store

        with self._lock, closing(Store()) as store:
            return refresh(self._runner(documents), store)

    def drop_index(self, documents: Documents | None = None) -> int:
        """Remove the index of these documents' folders, for every engine. Returns the bytes freed."""
        from dql.index.store import drop

        return drop(self._corpus(documents).real_folders)

    def survey(self) -> Survey:
        """The names and merged structure of the default documents. `load` it first."""
        from dql.api.survey import Survey

        workspace = self._workspace
        read_options = workspace.read_options_under(workspace.defaults)
        return Survey(workspace.current_corpus(), read_options, workspace.options.jobs, workspace.options.use_index)

    def _runner(self, documents: Documents | None) -> Runner:
        return self._workspace.runner(self._corpus(documents))

    def _corpus(self, documents: Documents | None) -> Corpus:
        workspace = self._workspace
        if documents is None:
            return workspace.current_corpus()()
        return workspace.resolve(named_documents(documents))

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
