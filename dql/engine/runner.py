"""Runs plans over a corpus."""

from __future__ import annotations

import time
from collections.abc import Callable, Container, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, TypeVar

from dql.dom.page import Loading, Page
from dql.engine.database import Database
from dql.engine.dispatch import Dispatcher
from dql.engine.gaps import Gap, Gaps
from dql.engine.plan import Plan
from dql.engine.planner import plan_select
from dql.engine.scan import Harvest, Scan
from dql.engine.shipping import typing_extraction
from dql.engine.staging import Staging
from dql.engine.stream import Stream
from dql.index.store import Damaged, Store
from dql.language.errors import DocumentError, plural
from dql.language.syntax import Select
from dql.sources.corpus import Corpus
from dql.values.custom import UNKNOWN, common_type
from dql.values.remarks import Remarks

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation

    from dql.engine.shortcut import Shortcut

T = TypeVar("T")

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 1.0  # Seconds for which finished rows may wait for more.


class Runner:
    def __init__(
        self, corpus: Corpus, loading: Loading, database: Database, dispatcher: Dispatcher, store: Store | None = None
    ) -> None:
        self._store = store
        self.corpus = corpus
        self.loading = loading
        self.database = database
        self._dispatcher = dispatcher
        self._seen = Remarks()
        # Given some documents on which the selector matched nothing, as on all the others, says why.
        self.on_no_matches: Callable[[list[str]], str | None] | None = None

    def plan(self, select: Select) -> Plan:
        if typing := typing_extraction(select):
            for harvest in self._dispatcher.scan(Scan((typing,), self.loading), self.corpus):
                self._seen.merge(harvest.remarks)
        types = {
            accessor: common_type(seen).replace(UNKNOWN, "VARCHAR")
            for accessor, seen in self._seen.plugin_types.items()
        }
        return plan_select(select, self.database, self.loading.engine, types)

    def stream(self, plan: Plan) -> Stream:
        stream = Stream(plan.columns, plan.types)
        stream.implied_doc, stream.count_column = plan.implied_doc, plan.count_column
        stream.batches = self._streamed(plan, stream) if plan.streams else self._whole(plan, stream)
        return stream

    def together(self, plans: Sequence[Plan], report: Stream) -> Iterator[Relation]:
        """Each plan's whole result, from one parse of each page. Errors and notes go to `report`."""
        with self.staged(plans, report) as stagings:
            for plan, staging in zip(plans, stagings, strict=True):
                rows = staging.run()
                yield _window(rows, plan.offset, plan.limit) if plan.streams else rows

    @contextmanager
    def staged(self, plans: Sequence[Plan], report: Stream) -> Iterator[list[Staging]]:
        """The same, with each plan's SQL still to run."""
        stagings = [Staging(plan, self.database) for plan in plans]
        try:
            with closing(self._harvests(plans, report)) as harvests:
                for harvest in harvests:
                    for staging, taken in zip(stagings, harvest.yields, strict=True):
                        staging.add(harvest.names, taken)
                        if staging.is_full:
                            staging.store()
            yield stagings
        finally:
            for staging in stagings:
                staging.drop()

    def failed_pages(self, besides: Container[str] = ()) -> tuple[Gap, ...]:
        """After a scan: the pages for which a crawl got only an error response or an empty body."""
        failed = self.corpus.leftovers.attempts.failed
        return tuple((each.name, each.error or "") for each in failed if each.name not in besides)

    def inspect(self, names: set[str], look: Callable[[Page], T], plans: Sequence[Plan]) -> Iterator[tuple[str, T]]:
        """Run a function on some of the pages, with the plugins that these plans use."""
        if names:
            scan = Scan(tuple(plan.extraction for plan in plans), self.loading, inspect=look)
            for harvest in self._dispatcher.scan(scan, self._corpus_for(scan).only(names)):
                yield from harvest.findings

    def describe(self, plan: Plan) -> list[str]:
        corpus, lines = self.corpus, []
        if shortcut := self._shortcut(Scan((plan.extraction,), self.loading)):
            corpus = corpus.at(shortcut.to_parse)
            line = f"index answers {len(self.corpus) - len(corpus):,} of {plural(len(self.corpus), 'document')}"
            lines.append(line + f"; {shortcut.not_indexed:,} new, changed or not indexed" * bool(shortcut.not_indexed))
        workers = self._dispatcher.workers_for(corpus)
        where = f"on {plural(workers, 'worker')}" if workers else "in this process"
        size = f"{plural(len(corpus), 'document')}, {corpus.size / 1e6:,.1f} MB"
        return [*lines, f"parse {size}, with the {self.loading.engine} engine, {where}", *plan.describe()]

    def _whole(self, plan: Plan, report: Stream) -> Iterator[Relation]:
        yield from self.together([plan], report)

    def _streamed(self, plan: Plan, report: Stream) -> Iterator[Relation]:
        staging = Staging(plan, self.database)
        skip, wanted = plan.offset, plan.limit

        def due() -> Iterator[None]:
            deadline = time.monotonic() + _FIRST_WAIT
            for harvest in harvests:
                staging.add(harvest.names, harvest.yields[0])
                if wanted is not None or staging.is_full or time.monotonic() > deadline:
                    yield
                    deadline = time.monotonic() + _LONGEST_WAIT
            yield

        with closing(self._harvests([plan], report, may_stop_early=wanted is not None)) as harvests:
            for _ in due():
                rows = staging.run()
                if skip or wanted is not None:
                    found, rows = len(rows), _window(rows, skip, wanted)
                    skip, wanted = max(0, skip - found), None if wanted is None else wanted - len(rows)
                yield rows
                if wanted == 0:
                    return

    def _shortcut(self, scan: Scan) -> Shortcut | None:
        if not self._store or not (files := self._store.find(self.corpus.real_folders, self.loading)):
            return None
        from dql.engine.shortcut import Shortcut

        try:
            return Shortcut(scan, self.corpus, self._store.cover(files, self.corpus))
        except Damaged:
            return None

    def _corpus_for(self, scan: Scan) -> Corpus:
        corpus = self.corpus.judged() if any(each.is_judged for each in scan.extractions) else self.corpus
        return corpus.with_errors() if any(each.reads_errors for each in scan.extractions) else corpus

    def _scan(self, scan: Scan, may_stop_early: bool) -> Generator[Harvest, None, None]:
        corpus, shortcut = self._corpus_for(scan), self._shortcut(scan)
        if not shortcut or len(shortcut.to_parse) == len(corpus):
            yield from self._dispatcher.scan(scan, corpus, may_stop_early)
        elif not shortcut.to_parse:
            yield from shortcut.merged([])
        else:
            with closing(self._dispatcher.scan(scan, corpus.at(shortcut.to_parse), may_stop_early)) as parsed:
                yield from shortcut.merged(parsed)

    def _harvests(
        self, plans: Sequence[Plan], report: Stream, may_stop_early: bool = False
    ) -> Generator[Harvest, None, None]:
        scan = Scan(tuple(plan.extraction for plan in plans), self.loading)
        remarks, read, errors_read = Remarks(), 0, set[str]()
        unmatched: list[str] | None = [] if self.on_no_matches else None
        try:
            with closing(self._scan(scan, may_stop_early)) as harvests:
                for harvest in harvests:
                    report.errors += [DocumentError(*failure) for failure in harvest.failures]
                    report.documents_read = (report.documents_read or 0) + len(harvest.names)
                    remarks.merge(harvest.remarks)
                    read += len(harvest.names)
                    errors_read.update(harvest.yields[0].errors_read)
                    counts = harvest.yields[0].counts
                    if unmatched is not None and not any(counts):
                        unmatched += [name for name, count in zip(harvest.names, counts, strict=True) if count == 0]
                    else:
                        unmatched = None
                    yield harvest
            if unmatched and self.on_no_matches:
                remarks.others += filter(None, [self.on_no_matches(unmatched)])
        finally:
            unreadable = tuple((error.doc, error.cause) for error in report.errors)
            report.gaps = Gaps(unreadable, self.failed_pages(errors_read), read)
            report.notes += self.corpus.leftovers.notes() + remarks.notes()


def _window(rows: Relation, offset: int, limit: int | None) -> Relation:
    if limit is None and not offset:
        return rows
    return rows.limit(len(rows) if limit is None else limit, offset).materialize()
