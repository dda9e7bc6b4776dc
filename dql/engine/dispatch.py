"""Deals documents out to an executor in batches, and hands back what they gave in order."""

from __future__ import annotations

import signal
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, Executor, Future
from typing import NamedTuple

from dql.engine.deadline import too_slow
from dql.engine.plan import Extraction
from dql.engine.pool import InProcess, WorkerDied, WorkerPool, allowed_cores
from dql.engine.scan import Harvest, Scan, scan_batch
from dql.engine.shipping import Unshippable, packed_plugins
from dql.language.errors import Error
from dql.sources.corpus import Corpus
from dql.sources.document import Document

_SMALL_INPUT = 8 << 20  # Below this, starting workers takes longer than the scan.
_FIRST_BATCH, _LARGEST_BATCH = 1 << 20, 8 << 20
_LARGEST_CARRIED = 2 << 20  # For a batch out of containers, which carries its pages' bytes with it.
_IN_FLIGHT = 64 << 20  # With this many such bytes under way, the next batch waits.
_OVERHEAD = 2048  # What opening a document costs, as bytes parsed.


class Progress(NamedTuple):
    documents: int
    done: int  # In bytes, as is the total.
    total: int
    finished: bool


class Dispatcher:
    """Owns a session's workers, which stay alive between statements."""

    def __init__(self, jobs: int | None, in_background: bool = False) -> None:
        self._jobs = jobs
        self._in_background = in_background
        self.is_cancelled = False
        self.isolates = False  # Use workers even for a small input, unless told to use one job.
        self._pool: WorkerPool | None = None
        self.on_progress: Callable[[Progress], None] | None = None

    def workers_for(self, corpus: Corpus) -> int:
        """How many worker processes a scan of these documents uses; 0 for none."""
        if self.isolates and not self._jobs:
            return allowed_cores()
        alone = len(corpus) < 2 and not corpus.has_containers
        small = alone or corpus.work + _OVERHEAD * len(corpus) < _SMALL_INPUT
        jobs = self._jobs or (1 if small and not (self._pool and len(corpus) > 8) else allowed_cores())
        return jobs if jobs > 1 else 0

    def executor_for(self, corpus: Corpus) -> Executor:
        if not (workers := self.workers_for(corpus)):
            return InProcess()
        self._pool = self._pool or WorkerPool(workers, self._in_background)
        return self._pool

    def cancel(self) -> None:
        """From another thread: the scan under way, and any later one, ends in an error."""
        self.is_cancelled = True
        self.close()

    def raise_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise Error("this was cancelled")

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown()

    def scan(self, scan: Scan, corpus: Corpus, may_stop_early: bool = False) -> Generator[Harvest, None, None]:
        executor, workers = self.executor_for(corpus), self.workers_for(corpus)
        try:
            scan = scan._replace(
                plugins=packed_plugins([*scan.extractions, Extraction((), scan.selectors, ())]) if workers else b""
            )
        except Unshippable as problem:
            executor, workers = InProcess(), 0
            excuse = Harvest(scan)
            excuse.remarks.others.append(f"{problem}, so the scan ran in one process")
            yield excuse
        scan = scan._replace(loading=scan.loading._replace(in_worker=workers > 0))
        batches = _batches(corpus, max(workers, 1), may_stop_early)
        running: deque[tuple[list[Document], Future[Harvest]]] = deque()
        documents = done = 0
        try:
            self._report(0, 0, corpus.size)
            while True:
                self.raise_if_cancelled()
                while _has_room([batch for batch, _ in running], workers) and (batch := next(batches, None)):
                    running.append((batch, executor.submit(scan_batch, scan, batch)))
                if not running:
                    return
                batch, future = running[0]
                harvests = _collect(executor, scan, batch, future)
                running.popleft()
                documents += len(batch)
                done += sum(document.progress for document in batch)
                self._report(documents, done, corpus.size)
                yield from harvests
        except CancelledError:
            self.raise_if_cancelled()
            raise
        except KeyboardInterrupt:
            self.close()
            raise
        finally:
            for _, future in running:
                future.cancel()
            self._report(documents, done, corpus.size, finished=True)

    def _report(self, documents: int, done: int, total: int, finished: bool = False) -> None:
        if self.on_progress:
            self.on_progress(Progress(documents, done, total, finished))


def _has_room(running: list[list[Document]], workers: int) -> bool:
    carried = sum(len(document.data) for batch in running for document in batch if document.data)
    return len(running) < max(3 * workers, 1) and carried < _IN_FLIGHT


def _batches(corpus: Corpus, workers: int, may_stop_early: bool) -> Iterator[list[Document]]:
    """Batches grow, so that the first rows come soon, and then shrink, so that workers finish together."""
    streamed = corpus.has_containers  # Then the end is not known until it comes.
    largest = _LARGEST_CARRIED if streamed else _LARGEST_BATCH
    total = corpus.work + _OVERHEAD * len(corpus)
    first = 0 if may_stop_early else _FIRST_BATCH
    batch: list[Document] = []
    weight = dealt = 0
    for document in corpus:
        batch.append(document)
        weight += document.work + _OVERHEAD
        fair = largest if streamed or may_stop_early else (total - dealt) // workers // 2
        if weight >= min(largest, max(first, dealt), fair):
            yield batch
            batch, dealt, weight = [], dealt + weight, 0
    if batch:
        yield batch


def _collect(executor: Executor, scan: Scan, batch: list[Document], future: Future[Harvest]) -> list[Harvest]:
    try:
        return [future.result()]
    except WorkerDied:
        pass
    # Run each document alone, so that only the one at fault is lost.
    harvests = []
    for document, retry in [(document, executor.submit(scan_batch, scan, [document])) for document in batch]:
        try:
            harvests.append(retry.result())
        except WorkerDied as death:
            harvests.append(Harvest(scan))
            harvests[-1].failures.append((document.name, _cause_of(death.args[0], scan)))
    return harvests


def _cause_of(status: int, scan: Scan) -> str:
    if -status == getattr(signal, "SIGPROF", None):
        return too_slow(scan.loading.limits.seconds)
    how = (signal.strsignal(-status) or "a signal").lower() if status < 0 else f"exit status {status}"
    return f"it crashed its worker ({how})"
