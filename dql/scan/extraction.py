"""The job of a query: match each page, and read values into columns."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.css import Selectors
from dql.language.errors import QueryError
from dql.language.syntax import Accessor, Filter, PageValue
from dql.language.tree import Syntax
from dql.scan import needs
from dql.scan.job import Job
from dql.selectors.compile import compile_selectors
from dql.sources.document import Unreadable
from dql.values.columns import column_accessors
from dql.values.compile import compile_value
from dql.values.diagnostics import Diagnostics
from dql.values.reader import FALLIBLE, CompileContext

FIXED_TYPES = ("BIGINT", "DOUBLE", "BOOLEAN")
# Arrow carries these as they are. Lists, records and maps travel as JSON.
FLAT_TYPES = (*FIXED_TYPES, "VARCHAR", *FALLIBLE.values())

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str, skipkeys=True).encode


class Extraction(NamedTuple):
    """One statement's share of a scan."""

    filters: tuple[Filter, ...]
    selectors: Selectors | None
    values: tuple[PageValue, ...]
    plugin_types: Mapping[Accessor, str] = {}
    reads_errors: bool = False  # It takes a crawl's error responses for documents.
    is_judged: bool = False  # An assertion fails a page that never came, so it takes no empty row for one.

    @property
    def syntax(self) -> tuple[Syntax, ...]:
        return (*self.filters, *filter(None, [self.selectors]), *self.values)


class Extracted:
    """What one extraction got from a batch."""

    def __init__(self, extraction: Extraction) -> None:
        self.counts: list[int | None] = []  # For each readable document; None if WITH or WITHOUT dropped it.
        self.columns: list[list[Any]] = [[] for _ in extraction.values]
        self.size = 0  # Characters of text in the columns.
        self.errors_read: list[str] = []  # The error responses that have rows.


class Extract(Job[list[Extracted]]):
    """Several extractions share one parse of each page."""

    def __init__(self, extractions: Sequence[Extraction]) -> None:
        self.extractions = extractions
        self.syntax = tuple(node for each in extractions for node in each.syntax)
        self.columns = [each.arguments[0].text for each in column_accessors(self.syntax)]
        self.need = needs.if_worth_seeking(
            needs.any_of(needs.of_statement(each.filters, each.selectors, each.values) for each in extractions)
        )

    def start(self, engine: str, diagnostics: Diagnostics) -> None:
        self._engine, self._diagnostics = engine, diagnostics
        self._compiled = {engine: [_Extractor(each, CompileContext(engine, diagnostics)) for each in self.extractions]}

    def add(self, page: Page) -> tuple[str | None, list[tuple[int | None, list[list[Any]]]]]:
        if (dialect := page.tree.dialect) not in self._compiled:
            try:
                self._compiled[dialect] = [
                    _Extractor(each, CompileContext(dialect, self._diagnostics)) for each in self.extractions
                ]
            except QueryError as refusal:
                culprit = refusal.span.text if refusal.span else "the query"
                raise Unreadable(f"{culprit} cannot run on this kind of document: {refusal.message}") from None
        error = page.document.name if page.document.is_error_response else None
        return error, [extractor.extract(page) for extractor in self._compiled[dialect]]

    def finish(self, added: list[Any]) -> list[Extracted]:
        results = list(map(Extracted, self.extractions))
        for error, extracted in added:
            for result, (count, columns) in zip(results, extracted, strict=True):
                result.counts.append(count)
                result.errors_read += [error] * bool(error and count)
                for column, values in zip(result.columns, columns, strict=True):
                    column += values
        for extractor, result in zip(self._compiled[self._engine], results, strict=True):
            extractor.finish(result)
        return results


class _Extractor:
    def __init__(self, extraction: Extraction, context: CompileContext) -> None:
        self._extraction, dialect = extraction, context.dialect
        context = context._replace(in_scan=True, selectors=extraction.selectors, plugin_types=extraction.plugin_types)
        self._filters = [(compile_selectors(each.selectors, dialect), each.wanted) for each in extraction.filters]
        self._matcher = extraction.selectors and compile_selectors(extraction.selectors, dialect)
        self._readers = [compile_value(value, context) for value in extraction.values]

    def extract(self, page: Page) -> tuple[int | None, list[list[Any]]]:
        nodes = self._rows(page)
        page = self._matcher.reading(page) if self._matcher and nodes else page
        columns = [[read(page, node) for node in nodes or ()] for read, _ in self._readers]
        return None if nodes is None else len(nodes), columns

    def _rows(self, page: Page) -> Sequence[RawNode] | None:
        """None where the statement leaves the document out."""
        extraction, source, document = self._extraction, page.document, page.tree.document
        if source.error and not (extraction.reads_errors if source.is_error_response else not extraction.is_judged):
            return None
        for matcher, wanted in self._filters:
            if (matcher.first(page, document) is not None) != wanted:
                return None
        nodes = self._matcher.all(page, document) if self._matcher else [document]
        return None if source.error and extraction.is_judged and not nodes else nodes

    def finish(self, taken: Extracted) -> None:
        for column, reader in zip(taken.columns, self._readers, strict=True):
            if reader.type not in FLAT_TYPES:
                column[:] = [None if value is None else _to_json(value) for value in column]
            if reader.type not in FIXED_TYPES:
                taken.size += sum(map(len, filter(None, column)))


def _to_json(value: Any) -> str:
    return _encode(value).encode(errors="replace").decode()  # JSON can spell half a surrogate pair; Arrow cannot.
