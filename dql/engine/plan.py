"""A planned statement: what the scan reads from each document, and the SQL that DuckDB runs on it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from dql.language.css import Selectors
from dql.language.errors import Span
from dql.language.syntax import Accessor, Filter, PageValue
from dql.values.reader import FALLIBLE_NUMBER

FIXED_TYPES = ("BIGINT", "DOUBLE", "BOOLEAN")
# Arrow carries these as they are. Lists, records and maps travel as JSON.
FLAT_TYPES = (*FIXED_TYPES, "VARCHAR", FALLIBLE_NUMBER)


class Extraction(NamedTuple):
    """One statement's share of a scan."""

    filters: tuple[Filter, ...]
    selectors: Selectors | None
    values: tuple[PageValue, ...]
    plugin_types: Mapping[Accessor, str] = {}
    reads_errors: bool = False  # It takes a crawl's error responses for documents.
    is_judged: bool = False  # An assertion fails a page that never came, so it takes no empty row for one.


class Plan(NamedTuple):
    """`sql` reads two tables: `documents (d, doc, n)`, with n matches each, and `matches (d, doc, r, c0, …)`.

    d numbers the documents and r the matches, both in the order of the result.
    """

    span: Span
    extraction: Extraction
    value_types: tuple[str, ...]
    sql: str
    columns: tuple[str, ...]
    types: tuple[str, ...]
    implied_doc: bool
    counts_only: bool  # `sql` needs no `matches`.
    streams: bool  # `sql` can run on a few documents at a time. It then leaves LIMIT and OFFSET out.
    limit: int | None
    offset: int
    grouping: str  # "none", "document" or "corpus"
    has_keys: bool  # It groups by something besides the document.
    count_column: int | None  # The column that counts matches, if there is one row a document.
    aggregates: tuple[Span, ...]
    number_sites: tuple[Span, ...]

    def describe(self) -> list[str]:
        filters, selectors, values, *_ = self.extraction
        lines = [f"  {'keep' if each.wanted else 'drop'} documents with {each.selectors}" for each in filters]
        lines.append(f"  match {selectors}" if selectors else "  one row a document")
        for number, (value, type_) in enumerate(zip(values, self.value_types, strict=True)):
            written = f"::{value.accessors[0].name}" if value.span.text == "*" else value.span.one_line
            lines.append(f"  read c{number} {type_} = {written}")
        if self.counts_only:
            lines.append("  send one count a document")
        if self.streams and self.limit is not None:
            lines.append(f"  stop after {self.offset + self.limit:,} rows")
        lines.append("sql, " + ("as batches arrive" if self.streams else "once the scan is over"))
        return lines + [f"  {line}" for line in self.sql.split("\n")]
