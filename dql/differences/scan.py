"""Compares the engines on every document, on the session's workers."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from dql.differences.causes import Experiments
from dql.differences.matches import Comparison, compiled, matches
from dql.differences.probes import Probe
from dql.dom.page import Loading, load
from dql.engine.dispatch import Dispatcher, Progress
from dql.engine.plan import Extraction
from dql.engine.pool import InProcess, WorkerDied
from dql.engine.shipping import Unshippable, install_plugins, packed_plugins
from dql.language.errors import DocumentError, QueryError
from dql.language.syntax import PageValue
from dql.sources.corpus import Corpus
from dql.sources.document import Document, Unreadable


class Difference(NamedTuple):
    selector: str
    doc: str
    browser: int
    lxml: int | None
    differs: str
    cause: str | None


Outcome = list[Difference] | DocumentError


def compare_corpus(
    probes: Sequence[Probe], corpus: Corpus, encoding: str | None, dispatcher: Dispatcher
) -> Iterator[Outcome]:
    executor, plugins = dispatcher.executor_for(corpus), b""
    values = tuple(PageValue(probe.hops[0].span, probe.hops) for probe in probes if probe.hops)
    if workers := dispatcher.workers_for(corpus):
        try:
            plugins = packed_plugins([Extraction((), None, values)])
        except Unshippable:
            executor, workers = InProcess(), 0
    waiting = iter(corpus)
    running: deque[tuple[Document, Future[Outcome]]] = deque()
    count = done = 0
    while True:
        while len(running) <= 16 * workers and (document := next(waiting, None)):
            running.append((document, executor.submit(_compare, probes, document, encoding, plugins)))
        if dispatcher.on_progress:
            dispatcher.on_progress(Progress(count, done, corpus.size, not running))
        if not running:
            return
        document, future = running.popleft()
        try:
            yield future.result()
        except WorkerDied:
            yield DocumentError(document.name, "it crashed its worker")
        count, done = count + 1, done + document.progress


def _compare(probes: Sequence[Probe], document: Document, encoding: str | None, plugins: bytes) -> Outcome:
    if plugins:
        install_plugins(plugins)
    try:
        return list(_differences(probes, document, encoding))
    except Unreadable as problem:
        return DocumentError(document.name, str(problem))
    except MemoryError:
        return DocumentError(document.name, "there was not enough memory for it")


def _differences(probes: Sequence[Probe], document: Document, encoding: str | None) -> Iterator[Difference]:
    browser, lxml = (load(document, Loading(engine, encoding)) for engine in ("browser", "lxml"))
    experiments = None
    for probe in probes:
        ours = matches(probe, browser)
        try:
            compiled(probe, "lxml")
        except QueryError as refusal:
            cause = (
                f"cssselect cannot run it: {refusal.hints[0]}" if "cssselect" in refusal.message else refusal.message
            )
            yield Difference(str(probe), document.name, len(ours), None, "count", cause)
            continue
        seen = Comparison(ours, matches(probe, lxml))
        if seen.distance:
            experiments = experiments or Experiments(lxml)
            causes = ", ".join(experiments.causes(probe, seen))
            yield Difference(str(probe), document.name, len(ours), len(seen.lxml), seen.kind, causes or None)
