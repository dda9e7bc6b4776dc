"""Writes results, one after another, in one format."""

from __future__ import annotations

from typing import TextIO

from dql.execution.results import Rows, Stream, Tree
from dql.language.errors import Error
from dql.output import data
from dql.util.text import printable


class Writer:
    """`exact` leaves out what protects spreadsheets and terminals."""

    def __init__(self, file: TextIO, format_: str, exact: bool = False, is_named_file: bool = False) -> None:
        self._is_named_file = is_named_file
        self._file = file
        self._format = format_
        self._exact = exact
        self.written = 0
        if format_ == "parquet" and file.isatty():
            raise Error("Parquet is not for a terminal", None, "add -o FILE.parquet")

    def write(self, stream: Stream) -> str:
        """Returns a line that sums the result up, where the format has one."""
        if not isinstance(stream, Rows | Tree):
            return ""
        if self.written and self._format == "parquet":
            raise Error("a Parquet file holds one result", None, "keep the others with CREATE TABLE … AS SELECT")
        if self.written and self._format == "json" and self._is_named_file:
            raise Error("a JSON file holds one result", None, "write .jsonl, or keep the others with CREATE TABLE … AS")
        if self.written and self._format in ("table", "tree", "markdown"):
            self._file.write("\n")
        self.written += 1
        summary = self._write(stream)
        self._file.flush()
        return summary

    def _write(self, stream: Rows | Tree) -> str:
        if self._format in ("table", "tree") or isinstance(stream, Tree):
            from dql.output.screen import Screen
            from dql.output.table import write_table
            from dql.output.tree import write_tree

            screen = Screen(self._file)
            return (
                write_table(stream, screen)
                if self._format == "table" and isinstance(stream, Rows)
                else write_tree(stream, screen)
            )
        file: TextIO = _Harmless(self._file) if self._file.isatty() and not self._exact else self._file  # type: ignore[assignment]
        match self._format:
            case "parquet":
                data.write_parquet(stream, file.buffer)
            case "csv" | "tsv":
                data.write_delimited(stream, file, "," if self._format == "csv" else "\t", self._exact)
            case _:
                writers = {"json": data.write_json, "jsonl": data.write_jsonl, "markdown": data.write_markdown}
                writers.get(self._format, data.write_raw)(stream, file)
        return ""


class _Harmless:
    """Data formats are exact in files and pipes. On a terminal, a page's escape codes must not run."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self.flush = file.flush

    def write(self, text: str) -> int:
        return self._file.write("\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n")))
