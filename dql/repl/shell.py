"""Runs statements and bare selectors, and remembers what the dot-commands need."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property

import dql
from dql.execution.results import Judgement, Prose, Rows, Tree
from dql.interactive.explorer import Explorer
from dql.interactive.origin import Origin
from dql.language.bare import after_where
from dql.language.errors import OutputIsInput, Source
from dql.language.parser import parse_script
from dql.output import messages
from dql.output.chart import counts_of
from dql.output.files import nothing_read
from dql.repl.background import Surveyor
from dql.repl.display import Display
from dql.repl.python import Console
from dql.util.text import plural

_OVERRULED = {"documents": "--from wins over USE", "engine": ".engine and --engine win over USE's ENGINE"}


class Shell:
    def __init__(self, session: dql.Session, parameters: Mapping[str, str], display: Display) -> None:
        self.session = session
        self.explorer = Explorer(session)
        self.parameters = parameters
        self.display = display
        self.surveyor = Surveyor(session)
        self.result: dql.Result | None = None
        self.origin: Origin | None = None  # Of that result, if a SELECT gave it.
        self.seconds: float | None = None
        self.is_timed = False
        self.next_file: str | None = None
        self.checks_file = "checks.dql"
        self.last_typed = ""
        self.draft = ""  # What the next prompt starts with.
        self.exit_status: int | None = None
        self.worst_status = 0  # 1 once an assertion has failed, and 2 once a document could not be read.
        self._said: set[str] = set()

    @cached_property
    def console(self) -> Console:
        return Console()

    @property
    def first_matching_row(self) -> int:
        return next((row for row, count in enumerate(self.counts or (), 1) if count), 1)

    @property
    def counts(self) -> list[int] | None:
        """Each document's, if the last result counts matches."""
        stream = self.result.stream() if self.result else None
        return counts_of(stream) if stream and stream.shape.count_column is not None else None

    def run(self, text: str, path: str | None = None, as_spread: bool = False) -> None:
        began, before = time.perf_counter(), self.explorer.scope
        format_ = self.display.format_for(self.next_file) if self.next_file else self.display.mode
        tree = format_ == "tree" and not as_spread
        streams = self.session.stream(text, self.parameters, path=path, tree=tree, hints=True, traced=True)
        with self._guarding_next_file(), closing(streams):
            for stream in streams:
                self._take(stream, as_spread)
                self._report(stream)
        self.seconds = time.perf_counter() - began
        if self.explorer.scope != before:
            self._said.clear()
        for option in self.explorer.overruled if text[:3].upper() == "USE" else ():
            messages.note(_OVERRULED[option])
        if self.is_timed:
            self.display.say(f"{self.seconds:.3f} s")

    @contextmanager
    def _guarding_next_file(self) -> Iterator[None]:
        self.session.outputs[:] = filter(None, [self.next_file])
        try:
            yield
        except OutputIsInput:
            self.next_file = None
            raise
        finally:
            self.session.outputs.clear()

    def try_selector(self, selector: str) -> None:
        selector = after_where(selector)
        try:
            parse_script(f"SELECT * WHERE {selector}", self.parameters)  # For a@href, this form gets the better hint.
            self.run(f"SELECT COUNT(*) WHERE {selector}", as_spread=True)
        except dql.Error as error:
            if (span := error.span) and span.source.text.endswith(f" WHERE {selector}"):  # Show only what was typed.
                error.span = span.in_tail(Source(selector, "selector"))
            raise

    def _take(self, stream: dql.Stream, as_spread: bool) -> None:
        if isinstance(stream, Judgement):
            (report := dql.Report([stream.outcome])).write(sys.stdout, with_tally=False)
            self.worst_status = max(self.worst_status, report.exit_status)
        if not stream.columns:
            return
        path, self.next_file = self.next_file, None
        result = dql.Result(stream) if isinstance(stream, Rows) else None
        if path and stream.log.read_nothing:
            self._report(stream)
            raise nothing_read(path)
        if not isinstance(stream, Prose):
            self.result, self.origin = result, Origin(stream.provenance, self.explorer) if stream.provenance else None
        if path:
            self.display.save(saved := stream if result is None else result.stream(), path)
            stream.notes += saved.notes * (saved is not stream)
            self.display.say(f"wrote {'the tree' if result is None else plural(len(result), 'row')} to {path}")
        elif isinstance(stream, Tree):
            self.display.tree(stream)
        elif result is not None and as_spread and self.origin and stream.shape.count_column is not None:
            self.display.spread(result, self.origin)
        elif result is not None:
            self.display.rows(result)

    def _report(self, stream: dql.Stream) -> None:
        sys.stdout.flush()
        for note in dict.fromkeys(stream.notes):
            if note not in self._said:
                messages.note(note)
            if note in stream.log.corpus_notes:  # That is about the corpus, so once is enough.
                self._said.add(note)
        self.report_unreadable(stream.errors)

    def report_unreadable(self, errors: Sequence[dql.Error]) -> None:
        for error in errors[:10]:
            messages.error(error)
            self.worst_status = 2
        if unshown := errors[10:]:
            messages.note(f"{plural(len(unshown), 'more document')} could not be read")
