"""Answers from the index what it can of a scan, and says which documents must still be parsed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from dql.index.pattern import Pattern
from dql.index.store import Coverage
from dql.language.css import Selectors
from dql.language.syntax import Hop, PageValue
from dql.scan.extraction import Extract, Extracted, Extraction
from dql.scan.job import BatchResult
from dql.sources.corpus import Corpus

Result = BatchResult[list[Extracted]]

_UNKNOWN = -1
_MOST_AT_ONCE = 200_000


class _Known(NamedTuple):
    """One extraction's answer for each document of the corpus."""

    counts: list[Any]  # As in Extracted, or _UNKNOWN.
    columns: list[list[Any]]  # With no WHERE, the values of each document's one row.


class IndexScan:
    def __init__(self, job: Extract, engine: str, corpus: Corpus, coverage: Coverage) -> None:
        self._job = job
        self._corpus = corpus
        self._size = len(corpus)

        @cache
        def count(selectors: Selectors) -> tuple[list[int], bool]:
            pattern = Pattern(selectors, engine)
            return coverage.count(pattern), pattern.is_exact

        self._count = count
        self._known = [self._answer(extraction) for extraction in job.extractions]
        self.not_indexed = len(coverage.missing)
        unknown = set(coverage.missing)
        for counts, _ in self._known:
            if _UNKNOWN in counts:
                unknown.update(place for place, count in enumerate(counts) if count == _UNKNOWN)
        self.to_parse = sorted(unknown)

    def _answer(self, extraction: Extraction) -> _Known:
        counts, columns = self._rows(extraction)
        for each in extraction.filters:
            found, is_exact = self._count(each.selectors)
            decided = zip(counts, found, strict=True)
            if each.wanted:
                counts = [None if not n else count if is_exact or count is None else _UNKNOWN for count, n in decided]
            else:
                counts = [count if not n or count is None else None if is_exact else _UNKNOWN for count, n in decided]
        return _Known(counts, columns)

    def _rows(self, extraction: Extraction) -> _Known:
        if extraction.selectors:
            found, is_exact = self._count(extraction.selectors)
            return _Known(found if is_exact and not extraction.values else [_UNKNOWN if n else 0 for n in found], [])
        hops = [_counting_hop(value) for value in extraction.values]
        if None in hops:
            return _Known([_UNKNOWN] * self._size, [])
        counts, columns = [1] * self._size, []
        for hop in filter(None, hops):
            found, is_exact = self._count(hop.selectors)
            columns.append(found if hop.quantifier == "count" else list(map(bool, found)))
            if not is_exact:
                counts = [_UNKNOWN if n else count for count, n in zip(counts, found, strict=True)]
        return _Known(counts, columns)

    def merged(self, parsed: Iterable[Result]) -> Iterator[Result]:
        """The results for `to_parse`, with the other documents put in their places."""
        done = 0
        for result in parsed:
            spliced = self._empty()
            spliced.errors, spliced.diagnostics = result.errors, result.diagnostics
            rows = [0] * len(result.value)
            for number, (name, place) in enumerate(zip(result.names, result.places, strict=True)):
                done = self._fill(spliced, done, place)
                spliced.names.append(name)
                for which, (into, taken) in enumerate(zip(spliced.value, result.value, strict=True)):
                    start, rows[which] = rows[which], rows[which] + (taken.counts[number] or 0)
                    into.counts.append(taken.counts[number])
                    for column, values in zip(into.columns, taken.columns, strict=True):
                        column += values[start : rows[which]]
            for into, taken in zip(spliced.value, result.value, strict=True):
                into.size, into.errors_read = taken.size, taken.errors_read
            yield spliced
        while done < self._size:
            done = self._fill(rest := self._empty(), done, min(self._size, done + _MOST_AT_ONCE))
            yield rest

    def _empty(self) -> Result:
        result = Result()
        result.value = list(map(Extracted, self._job.extractions))
        return result

    def _fill(self, result: Result, start: int, stop: int) -> int:
        """Add the known documents from `start` up to `stop`. Returns where the next are."""
        gaps = self.to_parse[bisect_left(self.to_parse, start) : bisect_left(self.to_parse, stop)]
        for first, last in zip([start, *(gap + 1 for gap in gaps)], [*gaps, stop], strict=True):
            result.names += self._corpus.names[first:last]
            for into, (counts, columns) in zip(result.value, self._known, strict=True):
                into.counts += counts[first:last]
                for column, values in zip(into.columns, columns, strict=False):
                    column += [
                        value for value, count in zip(values[first:last], counts[first:last], strict=True) if count
                    ]
        return max(start, stop)


def _counting_hop(value: PageValue) -> Hop | None:
    """The hop of a bare COUNT {s} or EXISTS {s}."""
    match value:
        case PageValue(
            hops=[Hop(axis="inside" | "page", quantifier="count" | "exists") as hop], accessors=(), fields=()
        ):
            return hop
    return None
