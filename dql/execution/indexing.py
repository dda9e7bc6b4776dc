"""Builds and refreshes the index."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from dql.database import load_duckdb
from dql.dom.page import Page
from dql.index import store as stores
from dql.index.pack import PackBuilder
from dql.index.store import Coverage, Store
from dql.index.summary import Summary
from dql.language.css import Selectors
from dql.language.errors import DocumentError, Error
from dql.scan.job import Job
from dql.scan.runner import Runner
from dql.sources.corpus import Corpus
from dql.sources.measure import tick_after
from dql.values.diagnostics import Diagnostics

_MOST_SMALL_PACKS = 8
_LONGEST_TICK = 2.1  # Seconds. A time further ahead is a clock that is off.


class Indexed(NamedTuple):
    documents: int  # How many the index now has.
    parsed: int  # How many of those were new or changed.
    left_out: int  # Files that it cannot stand in for, such as archives, XML and those in `errors`.
    size: int  # In bytes.
    errors: list[DocumentError]


def refresh(runner: Runner, store: Store) -> Indexed:
    corpus, read_options = runner.corpus, runner.read_options
    runner.dispatcher.prepare(corpus, will_parse=False)
    load_duckdb()
    signatures = corpus.signatures
    parsed = 0
    try:
        shelf = stores.make_shelf(corpus.real_folders, corpus.origin.spelling)
        files = store.find(corpus.real_folders, read_options)
        worn = _worn(store.cover(files, corpus), shelf)
        files = [file for file in files if file not in worn]
        places = sorted(set(store.cover(files, corpus).missing).intersection(corpus.files()))
        if places:
            stale = corpus.at(places)
            _let_settle(stale)
            signature_of = {corpus.names[place]: signatures[place] for place in places}
            for builder in summarise(runner, stale, signature_of):
                files.append(store.write(builder, shelf, read_options))
                parsed += len(builder.signatures)
        for file in worn:
            stores.remove(file)
    except OSError as error:
        hint = "queries work without it; DQL_CACHE_DIR puts it somewhere else"
        raise Error(f"cannot write the index: {error}", None, hint) from None
    coverage = store.cover(files, corpus)
    size = stores.size_of([file for file, _, documents in coverage.documents() if documents])
    return Indexed(len(signatures) - len(coverage.missing), parsed, len(coverage.missing), size, runner.log.errors)


class _Summarise(Job[Summary]):
    def __init__(self, is_kept: bool, within: Selectors | None) -> None:
        self._is_kept, self._within = is_kept, within
        self.syntax = (within,) if within else ()

    def start(self, engine: str, diagnostics: Diagnostics) -> None:
        self._summary = Summary(engine if self._is_kept else None, self._within)

    def add(self, page: Page) -> None:
        self._summary.add(page)

    def finish(self, added: list[None]) -> Summary:
        return self._summary


def summarise(
    runner: Runner, corpus: Corpus, signature_of: dict[str, int] | None = None, within: Selectors | None = None
) -> Iterator[PackBuilder]:
    """With no signatures the packs are not for keeping, and take every kind of document."""
    builder = PackBuilder()
    with closing(runner.run(_Summarise(bool(signature_of), within), corpus)) as results:
        for result in results:
            builder.add(result.value, [signature_of[name] if signature_of else 0 for name in result.value.names])
            if builder.is_full:
                yield builder
                builder = PackBuilder()
    if builder.signatures:
        yield builder


def _worn(coverage: Coverage, shelf: Path) -> list[Path]:
    """This set's packs that are better built again: those mostly out of date, and a litter of small ones."""
    ours = [
        (file, len(pack.signatures), len(live)) for file, pack, live in coverage.documents() if file.parent == shelf
    ]
    small = [file for file, size, _ in ours if size * 20 < len(coverage.slots) and stores.size_of([file]) < 1 << 20]
    return [file for file, size, live in ours if live * 2 < size or (file in small and len(small) > _MOST_SMALL_PACKS)]


def _let_settle(corpus: Corpus) -> None:
    """A file written twice within one tick of its file system's clock keeps its signature, so wait that tick out."""
    latest = 0
    for document in corpus:
        with suppress(OSError):
            latest = max(latest, os.stat(document.path or "").st_ctime_ns)
    time.sleep(max(0, min(tick_after(latest) - time.time(), _LONGEST_TICK)))
