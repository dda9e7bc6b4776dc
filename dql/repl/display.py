"""Results on the screen: the first rows at once, and the rest in a pager."""

from __future__ import annotations

import io
import sys
from collections import Counter
from collections.abc import Callable

import click

import dql
from dql.execution.results import Prose, Rows, Tree
from dql.interactive.finding import Finds
from dql.interactive.origin import Origin
from dql.output import messages
from dql.output.chart import counts_of, write_chart
from dql.output.files import whole_file
from dql.output.formats import FORMATS, format_of
from dql.output.screen import Screen, shown
from dql.output.table import write_grid, write_table
from dql.output.tree import write_tree
from dql.output.vertical import write_vertical
from dql.output.writer import Writer
from dql.util.text import plural, printable

MODES = ("vertical", *(name for name in FORMATS if name != "parquet"))
_SAMPLES = 5


class Draft(Screen):
    """Stands in for the terminal, and keeps what is printed."""

    def __init__(self) -> None:
        super().__init__(sys.stdout)
        self._width = super().width
        self.file = self._text = io.StringIO()
        self._text.isatty = sys.stdout.isatty  # type: ignore[method-assign]

    @property
    def width(self) -> int:
        return self._width

    @property
    def text(self) -> str:
        return self._text.getvalue()


class Display:
    def __init__(self, mode: str, exact: bool) -> None:
        self.mode = mode
        self.most_rows = 20
        self.screen = Screen(sys.stdout)
        self.whole: Callable[[Screen], object] | None = None  # Writes all of what was last shown in part.
        self._exact = exact

    def say(self, text: str) -> None:
        self.screen.print(self.screen.styled(text, "dim"))

    def rows(self, result: dql.Result) -> None:
        self.whole = lambda screen: self._write(result.stream(), screen)
        is_prose = isinstance(result.stream(0), Prose)
        is_cut = 0 < self.most_rows < len(result) and not is_prose
        self._write(result.stream(self.most_rows if is_cut else None), self.screen)
        if (stream := result.stream()).shape.count_column is not None and len(result) > 1 and self.mode in MODES[:2]:
            write_chart(Counter(counts_of(stream)), self.screen)
        if not is_prose:
            self.say(plural(len(result), "row") + f", the first {self.most_rows:,} shown; .more has them all" * is_cut)

    def tree(self, stream: Tree) -> None:
        summary = write_tree(stream, draft := Draft())
        lines = draft.text.splitlines(keepends=True)
        self.whole = lambda screen: screen.file.write(draft.text)
        self.screen.file.writelines(lines[: self.most_rows or None])
        if 0 < self.most_rows < len(lines):
            self.say(f"{plural(len(lines), 'line')}, the first {self.most_rows:,} shown; .more has them all")
        if summary:
            self.say(summary)

    def spread(self, result: dql.Result, origin: Origin) -> None:
        """A count for each document, as a chart and a few matches, numbered as the rows of their documents are."""
        self.whole = lambda screen: self._write(result.stream(), screen)
        counts = counts_of(result.stream())
        matching = [row for row, count in enumerate(counts, 1) if count]
        if matching:
            rows = sorted({matching[n * len(matching) // _SAMPLES] for n in range(_SAMPLES)})
            cells = [
                (row, seen.doc, counts[row - 1], seen.node, seen.text)
                for row, seen in zip(rows, origin.excerpts(rows), strict=True)
            ]
            grid: list[list[str | None]] = [[shown(cell, 4096) for cell in row] for row in cells]
            write_grid(
                ["#", "doc", "count", "first match", "text"], [True, False, True, False, False], grid, self.screen
            )
            write_chart(Counter(counts), self.screen)
        total = plural(sum(counts), "match", "matches")
        self.say(f"{total} in {len(matching):,} of {plural(len(counts), 'document')}")

    def finds(self, finds: Finds) -> None:
        """Not a table, as a value is there to be copied, and so must not be cut."""
        screen = self.screen
        for doc, line, where, values in finds.shown:
            screen.print(screen.styled(printable(doc), "bold") + printable(f":{line}" * bool(line) + f"  {where}"))
            for value in values:
                screen.print("    " + screen.styled(printable(value), "cyan"))
        total, having = sum(finds.counts.values()), sum(map(bool, finds.counts.values()))
        some = f", {len(finds.shown)} shown" * (len(finds.shown) < total)
        self.say(f"{plural(total, 'place')} in {having:,} of {plural(len(finds.counts), 'document')}{some}")

    def page(self) -> None:
        if not self.whole:
            raise dql.Error("there is nothing to page yet")
        self.whole(draft := Draft())
        click.echo_via_pager(draft.text.removesuffix("\n"))

    def format_for(self, path: str) -> str:
        return format_of(path) or ("table" if self.mode == "vertical" else self.mode)

    def save(self, stream: dql.Stream, path: str) -> None:
        with whole_file(path) as file:
            Writer(file, self.format_for(path), self._exact).write(stream)

    def _write(self, stream: Rows, screen: Screen) -> None:
        if self.mode in ("table", "tree") or isinstance(stream, Prose):
            write_table(stream, screen, numbered=True)
        elif self.mode == "vertical":
            write_vertical(stream, screen)
        else:
            Writer(screen.file, self.mode, self._exact).write(stream)
            for note in stream.notes:
                messages.note(note)
