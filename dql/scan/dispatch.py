"""Deals documents out to an executor in batches, and hands back what they gave in order."""

from __future__ import annotations

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from dql.dom.page import ReadOptions
from dql.language.errors import DocumentError, Error
from dql.scan.deadline import too_slow
from dql.scan.job import BatchResult, Job, Parcel, WorkerDied, run_batch, warm_up
from dql.scan.keeping import Keeping
from dql.sources.container import Container
from dql.sources.corpus import Corpus
from dql.sources.document import Document

if TYPE_CHECKING:
    from dql.scan.cluster import Cluster
    from dql.scan.pool import Task, WorkerPool

_SMALL_INPUT = 8 << 20  # Below this, starting workers takes longer than the scan.
_MANY_FILES = 20_000  # From here on, even looking at the files is worth the workers.
_FIRST_BATCH, _LARGEST_BATCH = 1 << 20, 8 << 20
_LARGEST_QUICK = 32 << 20  # Where few pages may need parsing, a batch must hold more to be worth its trip.
_LARGEST_CARRIED = 2 << 20  # For a batch out of containers, which carries its pages' bytes with it.
_IN_FLIGHT = 64 << 20  # With this many such bytes under way, the next batch waits.
_OVERHEAD = 2048  # What opening a document costs, as bytes parsed.

T = TypeVar("T")
Batch = list[Document | Parcel]


class Progress(NamedTuple):
    documents: int
    done: int  # In bytes, as is the total.
    total: int
    finished: bool


class Dispatcher:
    """Owns a session's workers, which stay alive between statements."""

    def __init__(
        self,
        jobs: int | None,
        *,
        cluster: str | None = None,
        isolates: bool = False,
        in_background: bool = False,
        on_progress: Callable[[Progress], None] | None = None,
        page_cache: int | None = 0,
    ) -> None:
        """`isolates` asks for workers even on a small input, unless there is to be one job."""
        self._jobs = jobs
        self._in_background = in_background
        self._pool: WorkerPool | None = None
        self._cluster: Cluster | None = None
        self.cluster_address = cluster
        self.is_cancelled = False
        self.isolates = isolates
        self.keeping = Keeping(page_cache)
        self.on_progress = on_progress

    def workers_for(self, corpus: Corpus) -> int:
        """How many workers a scan of these documents uses; 0 for none."""
        if self.cluster_address:
            return self._connected().size
        if self.isolates and not self._jobs:
            return allowed_cores()
        jobs = self._jobs or (allowed_cores() if self._is_worth_workers(corpus) else 1)
        return jobs if jobs > 1 else 0

    def _is_worth_workers(self, corpus: Corpus) -> bool:
        if len(corpus) < 2 and not corpus.has_containers:
            return False
        overhead = _OVERHEAD * len(corpus)
        return (
            bool(self._pool and len(corpus) > 8) or overhead >= _SMALL_INPUT or corpus.work + overhead >= _SMALL_INPUT
        )

    def prepare(self, corpus: Corpus, will_parse: bool) -> None:
        """Put the workers to use while this process loads DuckDB and plans."""
        has_many = len(corpus) >= _MANY_FILES
        if self.cluster_address or not (will_parse or has_many) or not (workers := self.workers_for(corpus)):
            return
        is_new = self._pool is None
        pool = self._executor(workers)
        if has_many:
            corpus.start_measuring(pool)
        for _ in range(workers if is_new and will_parse else 0):
            pool.submit(warm_up)

    def _executor(self, workers: int) -> Executor:
        if self.cluster_address:
            return self._connected()
        if not workers:
            return InProcess()
        from dql.scan.pool import WorkerPool

        self._pool = self._pool or WorkerPool(workers, self._in_background)
        return self._pool

    def _connected(self) -> Cluster:
        from dql.scan.cluster import Cluster

        self._cluster = self._cluster or Cluster(self.cluster_address or "")
        return self._cluster

    def cancel(self) -> None:
        """From another thread: the scan under way, and any later one, ends in an error."""
        self.is_cancelled = True
        self.close()

    def raise_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise Error("this was cancelled")

    def close(self) -> None:
        executors, self._pool, self._cluster = (self._pool, self._cluster), None, None
        self.keeping.forget()
        for executor in filter(None, executors):
            executor.shutdown()

    def scan(
        self, job: Job[T], corpus: Corpus, read_options: ReadOptions, may_stop_early: bool = False
    ) -> Generator[BatchResult[T], None, None]:
        workers, plugins = self.workers_for(corpus), b""
        executor = self._executor(workers)
        has_plugins = (registry := sys.modules.get("dql.objects.plugins")) and registry.REGISTERED
        if job.columns is not None and not has_plugins:
            corpus = corpus.carrying(job.columns)
        if workers and has_plugins:
            from dql.scan.plugins import Unserializable, serialized_plugins

            try:
                plugins = serialized_plugins(job.syntax)
            except Unserializable as problem:
                executor, workers = InProcess(), 0
                excuse = run_batch(job, read_options, b"", [])
                excuse.diagnostics.others.append(f"{problem}, so the scan ran in one process")
                yield excuse
        pool = self._pool if executor is self._pool else None
        # Beside workers, this process reads too few pages for them to be worth keeping.
        terms = self.keeping.terms(corpus, workers) if pool or not (self._pool or self._cluster) else None
        homes = dict(self.keeping.homes) if pool and terms else {}
        task = partial(run_batch, job, read_options._replace(in_worker=bool(pool)), plugins, terms=terms)
        largest = _LARGEST_QUICK if terms or (job.need and not may_stop_early) else _LARGEST_BATCH
        batches = _batches(corpus, max(workers, 1), largest, may_stop_early, executor is self._cluster, homes)
        running: deque[tuple[Batch, Future[BatchResult[T]]]] = deque()
        documents = done = 0
        try:
            self._report(0, 0, corpus.size)
            while True:
                self.raise_if_cancelled()
                while _has_room([batch for batch, _ in running], workers) and (batch := next(batches, None)):
                    submit = partial(pool.submit_to, homes.get(batch[0].name)) if pool else executor.submit
                    running.append((batch, submit(task, batch)))
                if not running:
                    return corpus.require_documents()
                batch, future = running[0]
                results = _collect(executor, task, batch, future, read_options.limits.seconds)
                running.popleft()
                for result in results:
                    documents += len(result.names) + len(result.errors)
                    corpus.skipped.merge(result.skipped)
                    if pool and terms:
                        self.keeping.note(result.names, result.kept, cast("Task", future).worker)
                done += sum(each.progress for each in batch)
                self._report(documents, done, corpus.size)
                yield from results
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


def allowed_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/cpu.max") as limit:  # A container's share.
        quota, period = map(int, limit.read().split())
        cores = min(cores, -(-quota // period))
    return cores


class InProcess(Executor):
    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*arguments, **keywords))
        return future


def _has_room(running: list[Batch], workers: int) -> bool:
    carried = sum(len(each.data) for batch in running for each in batch if isinstance(each, Document) and each.data)
    return len(running) < max(3 * workers, 1) and carried < _IN_FLIGHT


def _batches(
    corpus: Corpus, workers: int, largest: int, may_stop_early: bool, is_remote: bool, homes: Mapping[str, int]
) -> Iterator[Batch]:
    """Batches grow, so that the first rows come soon, and then shrink, so that workers finish together.

    The documents of one batch have the same home, if any.
    """

    def for_cluster(container: Container, place: int) -> Iterator[Document | Parcel]:
        if parts := container.portable():
            yield from (Parcel(part, place, corpus.wanted) for part in parts)
            return
        for document in corpus.skipped.expand(container, place):
            yield document.carried()

    streamed = corpus.has_containers  # Then the end is not known until it comes.
    largest = _LARGEST_CARRIED if streamed else largest
    total = corpus.work + _OVERHEAD * len(corpus)
    first = 0 if may_stop_early else _FIRST_BATCH
    least = min(_FIRST_BATCH, total // workers // 8)
    batch: Batch = []
    weight = dealt = 0
    for each in corpus.dealt(for_cluster) if is_remote and not corpus.has_errors else corpus:
        if homes and batch and homes.get(each.name) != homes.get(batch[0].name):
            yield batch
            batch, dealt, weight = [], dealt + weight, 0
        batch.append(each)
        weight += each.work + _OVERHEAD
        fair = largest if streamed or may_stop_early else (total - dealt) // workers // 2
        if weight >= min(largest, max(first, dealt), fair if may_stop_early else max(fair, least)):
            yield batch
            batch, dealt, weight = [], dealt + weight, 0
    if batch:
        yield batch


def _collect(
    executor: Executor,
    task: Callable[[Batch], BatchResult[T]],
    batch: Batch,
    future: Future[BatchResult[T]],
    seconds: float,
) -> list[BatchResult[T]]:
    try:
        return [future.result()]
    except WorkerDied:
        pass
    # Run each document alone, so that only the one at fault is lost.
    results = []
    for each, retry in [(each, executor.submit(task, [each])) for each in batch]:
        try:
            results.append(retry.result())
        except WorkerDied as death:
            results.append(executor.submit(task, []).result())
            results[-1].errors.append(DocumentError(each.name, _cause_of(death.args[0], seconds)))
    return results


def _cause_of(status: int | None, seconds: float) -> str:
    if status is None:
        return "it crashed its worker"
    if -status == getattr(signal, "SIGPROF", None):
        return too_slow(seconds)
    how = (signal.strsignal(-status) or "a signal").lower() if status < 0 else f"exit status {status}"
    return f"it crashed its worker ({how})"
