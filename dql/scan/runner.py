"""Runs jobs over a set of documents, and keeps their errors and notes."""

from __future__ import annotations

from collections.abc import Callable, Container, Generator, Iterable, Iterator
from contextlib import closing
from functools import cached_property
from typing import TypeVar

from dql.dom.page import Page, ReadOptions
from dql.language.tree import Syntax
from dql.scan.dispatch import Dispatcher
from dql.scan.job import BatchResult, Job, Map, run_batch
from dql.scan.log import Gap, Log
from dql.sources.corpus import Corpus
from dql.values.diagnostics import Diagnostics

T = TypeVar("T")
Batches = Generator[BatchResult[T], None, None]


class Runner:
    """What cannot be read is left out, and kept in `log`."""

    def __init__(self, corpus: Corpus, read_options: ReadOptions, dispatcher: Dispatcher) -> None:
        self.corpus = corpus
        self.read_options = read_options
        self.dispatcher = dispatcher
        self.log = Log()

    def aside(self) -> Runner:
        """For a second look, whose errors and notes are no news."""
        return Runner(self.corpus, self.read_options, self.dispatcher)

    def run(self, job: Job[T], corpus: Corpus | None = None) -> Batches[T]:
        """`corpus` is a part of its own."""
        return self.logged(self.dispatcher.scan(job, self.corpus if corpus is None else corpus, self.read_options))

    def logged(self, results: Batches[T]) -> Batches[T]:
        log, diagnostics, read = self.log, Diagnostics(), 0
        known = {error.doc for error in log.errors}  # From an earlier job.
        try:
            with closing(results):
                for result in results:
                    log.errors += [error for error in result.errors if error.doc not in known]
                    read += len(result.names)
                    log.documents_read = max(read, log.documents_read or 0)
                    diagnostics.merge(result.diagnostics)
                    yield result
        finally:
            log.corpus_notes = log.corpus_notes or self.corpus.skipped.notes()
            log.notes += [note for note in log.corpus_notes + diagnostics.notes() if note not in log.notes]

    def map(
        self, function: Callable[[Page], T], names: Iterable[str] | None = None, syntax: Iterable[Syntax] = ()
    ) -> Iterator[tuple[str, T]]:
        """Run a picklable function on each page, on all cores. `syntax` is what it needs plugins for."""
        wanted = None if names is None else set(names)
        if wanted != set():
            corpus = None if wanted is None else self.corpus.with_errors().only(wanted)
            with closing(self.run(Map(function, tuple(syntax)), corpus)) as results:
                for result in results:
                    yield from zip(result.names, result.value, strict=True)

    def load(self, names: Iterable[str]) -> list[Page]:
        """Parse these in this process, in the set's order."""
        documents = list(self.corpus.only(wanted)) if (wanted := set(names)) else []
        [result] = self.logged(run_batch(Map(lambda page: page), self.read_options, b"", each) for each in [documents])
        return result.value

    def unreadable(self, name: str) -> Exception | None:
        return next((error for error in self.log.errors if error.doc == name), None)

    def failed_pages(self, besides: Container[str] = ()) -> tuple[Gap, ...]:
        """After a scan: the pages for which a crawl got only an error response or an empty body."""
        failed = self.corpus.skipped.attempts.failed
        return tuple((each.name, each.error or "") for each in failed if each.name not in besides)

    @cached_property
    def names(self) -> list[str]:
        return [document.name for document in self.corpus] if self.corpus.has_containers else self.corpus.names

    def sample(self, most: int) -> list[str]:
        """Names spread evenly over the set."""
        count = min(most, len(self.names))
        return [self.names[number * len(self.names) // count] for number in range(count)]
