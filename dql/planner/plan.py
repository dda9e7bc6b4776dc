"""A planned statement: named scans, and the SQL that DuckDB runs over them."""

from __future__ import annotations

from typing import NamedTuple

from dql.language.errors import Span
from dql.language.printer import unparse
from dql.scan.extraction import Extraction


class Scan(NamedTuple):
    """It gives two tables: NAME_documents (d, doc, n), with n matches each, and NAME_matches (d, doc, r, c0, …).

    d numbers the documents and r the matches, both in the order of the result.
    """

    name: str
    extraction: Extraction
    value_types: tuple[str, ...]
    counts_only: bool  # The SQL needs no matches.
    sql: str = ""  # In a larger query, the select that reads it.

    def judged(self, skip_errors: bool) -> Scan:
        reads_errors = self.extraction.reads_errors and not skip_errors
        return self._replace(extraction=self.extraction._replace(reads_errors=reads_errors, is_judged=True))

    def describe(self) -> list[str]:
        filters, selectors, values, *_ = self.extraction
        lines = [f"{'keep' if each.wanted else 'drop'} documents with {each.selectors}" for each in filters]
        lines.append(f"match {selectors}" if selectors else "one row a document")
        for number, (value, type_) in enumerate(zip(values, self.value_types, strict=True)):
            lines.append(f"read c{number} {type_} = {unparse(value)}")
        return [f"  {line}" for line in lines + ["send one count a document"] * self.counts_only]


class Shape(NamedTuple):
    """What a result's rows look like."""

    columns: tuple[str, ...]
    types: tuple[str, ...]
    implied_doc: bool = False  # The first column is a doc that the query did not ask for.
    count_column: int | None = None  # The column that counts matches, given one row a document.


class Embedding(NamedTuple):
    """How a select stands inside a larger query."""

    scan: str
    with_doc: bool  # Whether it may have its implied doc.
    number_sites: list[Span]


class Plan(NamedTuple):
    span: Span
    scans: tuple[Scan, ...]
    sql: str
    shape: Shape
    # Where `sql` can run on a few documents at a time, the LIMIT and OFFSET that it then leaves out.
    streaming: tuple[int | None, int] | None = None
    grouping: str = "corpus"  # "none", "document", "within" a document, or across the "corpus"
    has_places: bool = False  # After the shape's columns come those of `places.columns`.
    aggregates: tuple[Span, ...] = ()
    number_sites: tuple[Span, ...] = ()

    def describe(self) -> list[str]:
        lines = [line for scan in self.scans for line in scan.describe()]
        if self.streaming and self.streaming[0] is not None:
            lines.append(f"  stop after {self.streaming[0] + self.streaming[1]:,} rows")
        lines.append("sql, " + ("as batches arrive" if self.streaming else "once the scan is over"))
        return lines + [f"  {line}" for line in self.sql.split("\n")]
