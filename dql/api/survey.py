"""A corpus's names and merged structure, from the index."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from dql.database import load_duckdb, reported_at
from dql.dom.page import ReadOptions
from dql.execution.indexing import refresh, summarise
from dql.index import statistics
from dql.index.pack import Pack
from dql.index.pattern import Pattern
from dql.index.statistics import Outline, Part
from dql.index.store import Store
from dql.language.css import Selectors
from dql.language.errors import Error
from dql.language.parser import parse_selector
from dql.scan.dispatch import Dispatcher
from dql.scan.runner import Runner
from dql.selectors.compile import compile_selectors
from dql.sources.corpus import Corpus


class Survey:
    """It has workers of its own, at low priority, so it can load on one thread while queries run on another."""

    def __init__(
        self, corpus: Callable[[], Corpus], read_options: ReadOptions, jobs: int | None, keeps_index: bool
    ) -> None:
        self._corpus = corpus
        self._read_options = read_options
        self._keeps_index = keeps_index
        self._dispatcher = Dispatcher(jobs, in_background=True)
        self._store = Store()
        self._lock = threading.Lock()
        self._parts: list[Part] = []
        self.documents = 0
        self.names: dict[str, dict[str, float]] = statistics.names([])

    def load(self) -> None:
        """Build or refresh the index. What it cannot keep, such as an archive's pages, is summarised in memory."""
        with self._working():
            corpus = self._corpus()
            self._store.close()
            self._parts, missing = [], list(range(len(corpus)))
            if self._keeps_index:
                with suppress(Error):  # A full cache folder only makes the next time slower.
                    refresh(Runner(corpus, self._read_options, self._dispatcher), self._store)
                coverage = self._store.cover(self._store.find(corpus.real_folders, self._read_options), corpus)
                self._parts, missing = (
                    [(pack, docs) for _, pack, docs in coverage.documents() if docs],
                    coverage.missing,
                )
            self._parts += self._in_memory(corpus.at(missing), None) if missing else []
            self.names = statistics.names(self._parts)
            self.documents = sum(len(documents) for _, documents in self._parts)

    def outline(self, selector: str | None = None) -> list[Outline]:
        """The merged tree of whole pages, or of a selector's outermost matches."""
        selectors = parse_selector(selector) if selector else None
        if selectors:
            compile_selectors(selectors, self._read_options.engine)
        pattern = Pattern(selectors, self._read_options.engine) if selectors else None
        with self._working():
            if not pattern or (pattern.is_exact and not pattern.ids):
                return statistics.outline(self._parts, pattern)
            parts = self._in_memory(self._corpus(), selectors)
            try:
                return statistics.outline(parts)
            finally:
                for pack, _ in parts:
                    pack.connection.execute(f"DETACH {pack.database}")

    def close(self) -> None:
        self._dispatcher.cancel()
        if self._lock.acquire(blocking=False):  # Otherwise the thread at work does this as it leaves.
            self._store.close()
            self._lock.release()

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._lock:
            self._dispatcher.raise_if_cancelled()
            load_duckdb()
            try:
                with reported_at(None):
                    yield
            finally:
                self._dispatcher.close()
                if self._dispatcher.is_cancelled:
                    self._store.close()
            self._dispatcher.raise_if_cancelled()

    def _in_memory(self, corpus: Corpus, within: Selectors | None) -> list[Part]:
        parts, connection = [], self._store.connection
        for builder in summarise(Runner(corpus, self._read_options, self._dispatcher), corpus, within=within):
            name = f"memory_{os.urandom(8).hex()}"
            connection.execute(f"ATTACH ':memory:' AS {name}")
            builder.write(connection, name)
            parts.append((Pack(connection, name), list(range(len(builder.signatures)))))
        return parts
