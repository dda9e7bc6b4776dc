"""Plans selects, and runs plans: scans into DuckDB, and SQL over them."""

from __future__ import annotations

import sys
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from dql.database import Database, reported_at
from dql.execution.results import Provenance, Rows
from dql.execution.staging import StagedScan, Staging
from dql.language.syntax import Accessor, Expansion, Select
from dql.planner.plan import Embedding, Plan, Scan
from dql.planner.select import plan_select
from dql.scan import needs
from dql.scan.extraction import Extract, Extracted
from dql.scan.log import Gaps
from dql.scan.runner import Batches, Runner
from dql.util.text import plural
from dql.values.columns import column_types

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation as Relation

    from dql.execution.index_scan import IndexScan
    from dql.index.store import Store

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 1.0  # Seconds for which finished rows may wait for more.


class Executor:
    """One statement's, or that of assertions which share a scan. Errors and notes go to the runner's log."""

    def __init__(self, runner: Runner, database: Database, store: Store | None = None) -> None:
        self.runner = runner
        self._database = database
        self._store = store
        self._plugin_types: dict[Accessor, str] = {}

    def aside(self) -> Executor:
        return Executor(self.runner.aside(), self._database, self._store)

    def plan(self, select: Select, with_places: bool = False, embedding: Embedding | None = None) -> Plan:
        if any(isinstance(node, Expansion) for node in select.walk()):
            from dql.execution.expansion import expanded

            select = expanded(select, self.aside().select, self.runner.log.notes)
        if "dql.objects.plugins" in sys.modules:
            from dql.execution.plugin_types import observed_types

            self._plugin_types = self._plugin_types | observed_types(select, self.runner.aside())
        types = self._plugin_types | column_types(select, self.runner.corpus)
        return plan_select(select, self._database, self.runner.read_options.engine, types, with_places, embedding)

    def select(self, select: Select, with_places: bool = False) -> Rows:
        """Plans at once, and scans as the rows are read."""
        plan = self.plan(select, with_places)
        rows = Rows(plan.shape, log=self.runner.log)
        rows.provenance = Provenance(select, self.runner)
        rows.batches = self._batches(plan, rows, rows.provenance)
        return rows

    def together(self, plans: Sequence[Plan]) -> Iterator[Relation]:
        """Each plan's whole result, from one parse of each page."""
        with self.staged(plans) as stagings:
            for plan, staging in zip(plans, stagings, strict=True):
                yield _window(staging.run(), *plan.streaming or (None, 0))

    @contextmanager
    def staged(self, plans: Sequence[Plan]) -> Iterator[list[Staging]]:
        """The same, with each plan's SQL still to run."""
        stagings = [Staging(plan, self._database) for plan in plans]
        try:
            for _ in self.fill([scan for staging in stagings for scan in staging.scans]):
                for staging in stagings:
                    staging.spill()
            yield stagings
        finally:
            for staging in stagings:
                staging.drop()

    def describe(self, plan: Plan) -> list[str]:
        return self.describe_reading(plan.scans) + plan.describe()

    def describe_reading(self, scans: Sequence[Scan]) -> list[str]:
        whole = corpus = self.runner.corpus
        job, lines = Extract([scan.extraction for scan in scans]), []
        if indexed := self._index_scan(job):
            corpus = whole.at(indexed.to_parse)
            line = f"index answers {len(whole) - len(corpus):,} of {plural(len(whole), 'document')}"
            lines.append(line + f"; {indexed.not_indexed:,} new, changed or not indexed" * bool(indexed.not_indexed))
        workers = self.runner.dispatcher.workers_for(corpus)
        where = f"on {plural(workers, 'worker')}" if workers else "in this process"
        size = f"{plural(len(corpus), 'document')}, {corpus.size / 1e6:,.1f} MB"
        lines.append(f"parse {size}, with the {self.runner.read_options.engine} engine, {where}")
        return lines + ([f"  skip pages unless their bytes may hold {needs.spell(job.need)}"] if job.need else [])

    def _batches(self, plan: Plan, rows: Rows, provenance: Provenance) -> Iterator[Relation]:
        staging = Staging(plan, self._database)
        wanted, skip = plan.streaming or (None, 0)

        def due() -> Iterator[None]:
            deadline = time.monotonic() + _FIRST_WAIT
            for _ in filling:
                if not plan.streaming:
                    staging.spill()
                elif wanted is not None or staging.is_full or time.monotonic() > deadline:
                    yield
                    deadline = time.monotonic() + _LONGEST_WAIT
            rows.unmatched = [] if staging.scans[0].matches else staging.scans[0].first_names
            yield

        with closing(self.fill(staging.scans, may_stop_early=wanted is not None)) as filling, staging:
            for _ in due():
                batch = staging.run()
                if skip or wanted is not None:
                    found, batch = len(batch), _window(batch, wanted, skip)
                    skip, wanted = max(0, skip - found), None if wanted is None else wanted - len(batch)
                yield _without_places(batch, provenance) if plan.has_places else batch
                if wanted == 0:
                    return

    def fill(self, scans: Sequence[StagedScan], may_stop_early: bool = False) -> Generator[None, None, None]:
        """Pauses after each batch."""
        runner = self.runner
        try:
            with closing(
                runner.logged(self._scan(Extract([each.extraction for each in scans]), may_stop_early))
            ) as results:
                for result in results:
                    for scan, extracted in zip(scans, result.value, strict=True):
                        scan.add(result.names, extracted)
                    yield
        finally:
            log = runner.log
            unreadable = tuple((error.doc, error.cause) for error in log.errors)
            log.gaps = Gaps(
                unreadable,
                runner.failed_pages(set.intersection(*(scan.errors_read for scan in scans))),
                log.documents_read or 0,
            )

    def _scan(self, job: Extract, may_stop_early: bool) -> Batches[list[Extracted]]:
        runner, indexed = self.runner, self._index_scan(job)
        corpus = runner.corpus.judged() if any(each.is_judged for each in job.extractions) else runner.corpus
        corpus = corpus.with_errors() if any(each.reads_errors for each in job.extractions) else corpus
        if not indexed or len(indexed.to_parse) == len(corpus):
            yield from runner.dispatcher.scan(job, corpus, runner.read_options, may_stop_early)
        else:
            with closing(
                runner.dispatcher.scan(job, corpus.at(indexed.to_parse), runner.read_options, may_stop_early)
            ) as parsed:
                yield from indexed.merged(parsed if indexed.to_parse else ())

    def _index_scan(self, job: Extract) -> IndexScan | None:
        corpus, read_options = self.runner.corpus, self.runner.read_options
        if not self._store or not (files := self._store.find(corpus.real_folders, read_options)):
            return None
        from dql.execution.index_scan import IndexScan
        from dql.index.store import Damaged

        try:
            return IndexScan(job, read_options.engine, corpus, self._store.cover(files, corpus))
        except Damaged:
            return None


def _window(rows: Relation, limit: int | None, offset: int) -> Relation:
    if limit is None and not offset:
        return rows
    return rows.limit(len(rows) if limit is None else limit, offset).materialize()


def _without_places(batch: Relation, provenance: Provenance) -> Relation:
    from arro3.core import Table

    with reported_at(None):
        provenance.places.append(Table.from_arrow(batch.project('"#doc", "#ordinal"')))
        return batch.project('* EXCLUDE ("#doc", "#ordinal")')
